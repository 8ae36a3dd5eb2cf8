"""A tool's JSON Schema in the form that every provider takes: one object, with its properties in sight.

Anthropic and OpenAI fail the whole request for a choice of schemas at the top level, and Ollama shows a model
no type for a `$ref`. The result may allow more than the original, which is what checks the arguments.
"""

import json
from typing import Any
from urllib.parse import unquote

MOST_INLINED = 20_000
"""Characters. Past this, or past DEEPEST, a reference stays one."""
DEEPEST = 30
_NOT_AT_THE_TOP = {"oneOf", "anyOf", "allOf", "not", "enum", "const"}
_DEFINITIONS = ("$defs", "definitions")

Schema = dict[str, Any]


def as_one_object(schema: Schema) -> Schema:
    whole = _inlined(schema)
    properties, required = _merged(whole, 0)
    plain = {key: value for key, value in whole.items() if key not in _NOT_AT_THE_TOP}
    plain |= {"type": "object", "properties": properties} | ({"required": required} if required else {})
    needs = [_merged(each, 1)[1] for key in ("oneOf", "anyOf") for each in _listed(whole, key)]
    if all(needs) and len(ways := dict.fromkeys(map(" and ".join, needs))) > 1:
        plain["description"] = f"{plain.get('description', '')} Give {'; or '.join(ways)}.".strip()
    return plain


def _listed(schema: Schema, key: str, kind: type = dict) -> list[Any]:
    listed = schema.get(key)
    return [each for each in listed if isinstance(each, kind)] if isinstance(listed, list) else []


def _merged(schema: Schema, depth: int) -> tuple[Schema, list[str]]:
    """The properties of all its branches, and those that are required whichever is taken."""
    own = schema.get("properties")
    properties = dict(own) if isinstance(own, dict) else {}
    required = _listed(schema, "required", str)
    for key in ("allOf", "oneOf", "anyOf") if depth < DEEPEST else ():
        branches = [_merged(each, depth + 1) for each in _listed(schema, key)]
        forms: dict[str, list[Any]] = {}
        for offered, needed in branches:
            for name, form in offered.items():
                if form not in forms.setdefault(name, []):
                    forms[name].append(form)
            required += [n for n in needed if key == "allOf" or all(n in other for _, other in branches)]
        for name, found in forms.items():
            joined = found[0] if len(found) == 1 else {"allOf" if key == "allOf" else "anyOf": found}
            properties.setdefault(name, joined)
    # Ollama cannot read `true`, the schema of anything.
    return {name: {} if form is True else form for name, form in properties.items()}, [
        *dict.fromkeys(required)
    ]


def _inlined(root: Schema) -> Schema:
    room = MOST_INLINED

    def expand(node: Any, within: tuple[str, ...], depth: int) -> Any:
        nonlocal room
        if depth > DEEPEST or not isinstance(node, dict | list):
            return node
        if isinstance(node, list):
            return [expand(each, within, depth + 1) for each in node]
        reference = node.get("$ref", "")
        target = _target(root, reference) if room > 0 and reference not in within else None
        if target is not None and (room := room - len(json.dumps(target))) > 0:
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return expand(target | beside, (*within, reference), depth + 1)
        return {key: expand(value, within, depth + 1) for key, value in node.items()}

    whole: Schema = expand({key: value for key, value in root.items() if key not in _DEFINITIONS}, (), 0)
    still_needed = '"$ref"' in json.dumps(whole)
    return whole | {key: root[key] for key in _DEFINITIONS if key in root and still_needed}


def _target(root: Any, reference: object) -> Schema | None:
    if not (isinstance(reference, str) and reference.startswith("#/")):
        return None
    try:
        for step in unquote(reference[2:]).split("/"):
            root = root[int(step) if isinstance(root, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        return None
    return root if isinstance(root, dict) else None
