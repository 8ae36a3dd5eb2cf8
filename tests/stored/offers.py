"""What this version offers to programs, one line for each thing: `python -m tests.stored.offers`.

A line with `requires` is a demand on the caller instead: it may go, and nothing released may gain one.
Names that no caller sees, such as those of modules, schemas and the parts of a path, are left out.
"""

import ast
import inspect
import os
import re
import sys
import tempfile
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Unpack, get_args, get_origin

from django.apps import apps
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
from django.test import Client
from django.urls import get_resolver
from django.urls.resolvers import RoutePattern
from pydantic import BaseModel, TypeAdapter

import society

ROOT = Path(__file__).resolve().parents[2]
REQUIRES = " requires "
VALUES = {0: "no value", "+": "values", "*": "values"}
DOCUMENTED = (
    "runtime.clock:after ago now real_now seconds_until virtual",
    "runtime.transactions:write",
    "society.report:measure",
)


def broken(released, offered):
    """A sentence for each way in which a program written against `released` could fail on `offered`."""
    released, offered = set(released), set(offered)
    gone = [f"gone: {line}" for line in released - offered if REQUIRES not in line]
    demands = [line for line in offered - released if REQUIRES in line]
    return sorted(gone + [f"new: {line}" for line in demands if line.partition(REQUIRES)[0] in released])


def listed():
    """Call it in a process that has used `isolate`."""
    network = society.open_network(founders=False)
    parts = python(network), settings(network), commands(), routes(), api(), work(), migrations()
    return sorted({*(f"variable {name}" for name in variables()), *(line for part in parts for line in part)})


def isolate(home, **chosen):
    """Whatever the shell sets, this process has a folder of its own and reaches nothing."""
    for name in variables():
        os.environ.pop(name, None)
    quiet = {"WUNDERLAND_NEWS": "off", "WUNDERLAND_LLM": "none", "WUNDERLAND_EMBEDDINGS": "off"}
    os.environ.update(quiet | chosen, WUNDERLAND_HOME=str(home), DATABASE_URL="", REDIS_URL="")


def variables():
    """Those that the docs list and the source holds as a string."""
    docs = " ".join((ROOT / "docs" / page).read_text() for page in ("settings.md", "models.md"))
    named = set(re.findall(r"`([A-Z]+(?:_[A-Z]+)+)[`=]", docs))
    trees = [ast.parse(source) for source in _sources().values() if any(name in source for name in named)]
    return named & {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}


def _sources():
    paths = [path for package in ROOT.glob("*/__init__.py") for path in package.parent.rglob("*.py")]
    return {".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text() for path in paths}


def python(network):
    for name in society.__all__:
        yield (subject := f"python society.{name}")
        value = getattr(society, name)
        if inspect.isfunction(value) or value is society.Refusal:
            yield from _call(subject, value)
        elif value is not society.Network:
            yield from _record(subject, value)
    yield from (f"python society.Refusal has {name}" for name in vars(society.Refusal("code", "message")))
    yield from _methods("python network", network)
    for module, names in (each.split(":") for each in DOCUMENTED):
        for name in names.split():
            if value := getattr(import_module(module), name, None):
                yield from _call(f"python {module}.{name}", value)
    yield from _keys("python society.report.measure gives ", import_module("society.report").measure())
    for module, name in ("wunderland_site.asgi", "application"), ("wunderland_site.celery", "app"):
        if hasattr(import_module(module), name):
            yield f"python {module}.{name}"


def _methods(subject, owner):
    for name in dir(owner):
        if not name.startswith("_"):
            value = getattr(owner, name)
            yield from (_call if callable(value) else _methods)(f"{subject}.{name}", value)


def _call(subject, function, *, by_position=True):
    yield subject
    for place, given in enumerate(inspect.signature(function).parameters.values()):
        if given.kind is given.VAR_KEYWORD:
            yield f"{subject} takes **"
            if get_origin(given.annotation) is Unpack:
                (keywords,) = get_args(given.annotation)
                yield from (f"{subject} takes {name}=" for name in keywords.__annotations__)
                yield from (f"{subject}{REQUIRES}{name}" for name in keywords.__required_keys__)
        elif given.kind is given.VAR_POSITIONAL:
            yield f"{subject} takes *"
        else:
            if given.kind is not given.POSITIONAL_ONLY:
                yield f"{subject} takes {given.name}="
            if given.kind is not given.KEYWORD_ONLY and by_position:
                yield f"{subject} takes {given.name} at {place}"
            if given.default is given.empty:
                yield f"{subject}{REQUIRES}{given.name}"


def _record(subject, record):
    schema = TypeAdapter(record).json_schema(mode="serialization", by_alias=False)
    yield from _fields(f"{subject} has", schema, schema)
    for name, value in inspect.getmembers(record):
        if isinstance(value, property) and not name.startswith("_") and not hasattr(BaseModel, name):
            yield f"{subject} has .{name}"


def _keys(prefix, data):
    for key, value in data.items():
        yield f"{prefix}{key}"
        if isinstance(value, dict):
            yield from _keys(f"{prefix}{key}.", value)


def _fields(lead, schema, document, path="", *, sent=False, within=()):
    """Each field of a JSON schema with its type. Of what a caller sends, also its choices and demands."""

    def inside(schema, path, within=within):
        return _fields(lead, schema, document, path, sent=sent, within=within)

    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from (
            [f"{lead} {path}: object"] if reference in within else inside(target, path, (*within, reference))
        )
        return
    options = [option for word in ("anyOf", "oneOf", "allOf") for option in schema.get(word, ())]
    for option in options:
        yield from inside(option, path)
    subject = f"{lead} {path or '.'}: {schema.get('type', 'any')}"
    if not options and (sent or schema.get("type") != "null"):
        yield subject
    if sent:
        yield from (f"{subject} = {choice}" for choice in schema.get("enum", ()))
        yield from (f"{subject}{REQUIRES}{name}" for name in schema.get("required", ()))
    for name, field in schema.get("properties", {}).items():
        yield from inside(field, f"{path}.{name}")
    for word, step in ("items", "[]"), ("additionalProperties", ".*"):
        if isinstance(schema.get(word), dict) and schema[word]:
            yield from inside(schema[word], path + step)


def settings(network):
    for name, value in network.settings().model_dump().items():
        try:
            network.configure(**{name: value})
        except society.Refusal:
            continue
        yield f"setting {name}"


def commands():
    djangos = BaseCommand().create_parser("", "")._option_string_actions
    for name, app in get_commands().items():
        if app not in _own_apps().values() and name != "changepassword":
            continue
        yield (subject := f"command {name}")
        actions = load_command_class(app, name).create_parser("", name)._actions
        places = [action for action in actions if not action.option_strings]
        for action in actions:
            words = action.option_strings or [f"argument {places.index(action) + 1}"]
            for word in set(words) - set(djangos):
                yield f"{subject} takes {word}"
                yield f"{subject} takes {word} with {VALUES.get(action.nargs, 'a value')}"
                yield from (f"{subject} takes {word} = {choice}" for choice in action.choices or ())
                if action.required:
                    yield f"{subject}{REQUIRES}{word}"


def _own_apps():
    return {app.label: app.name for app in apps.get_app_configs() if Path(app.path).parent == ROOT}


def routes():
    yield from (f"route /{path}" for path in _paths(get_resolver().url_patterns))
    sockets = import_module("wunderland_site.asgi").application.application_mapping["websocket"]
    while not hasattr(sockets, "routes"):
        sockets = sockets.inner
    yield from (f"socket /{path}" for path in _paths(sockets.routes))


def _paths(patterns, prefix=""):
    for each in patterns:
        if isinstance(each.pattern, RoutePattern):  # the regular expressions catch what is left over
            path = prefix + re.sub(r"<.*?>", "{}", str(each.pattern))
            yield from _paths(each.url_patterns, path) if hasattr(each, "url_patterns") else [path]


def api():
    document = Client(headers={"Host": "localhost"}).get("/api/v1/openapi.json").json()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield (subject := f"api {method.upper()} {re.sub(r'{.*?}', '{}', path)}")
            yield f"{subject} is called {operation['operationId']}"
            if {} not in operation.get("security", [{}]):
                yield f"{subject}{REQUIRES}a token"
            for given in operation.get("parameters", ()):
                if given["in"] != "path":
                    lead = f"{subject} takes {given['in']}"
                    yield from _fields(lead, given["schema"], document, given["name"], sent=True)
                    if given.get("required"):
                        yield f"{subject}{REQUIRES}{given['name']}"
            body = operation.get("requestBody", {})
            if body.get("required"):
                yield f"{subject}{REQUIRES}a body"
            for kind, content in body.get("content", {}).items():
                yield from _fields(
                    f"{subject} takes {kind.split('/')[1]}", content["schema"], document, sent=True
                )
            for status, response in operation["responses"].items():
                yield (lead := "api refusal" if status == "default" else f"{subject} gives {status}")
                for content in response.get("content", {}).values():
                    yield from _fields(lead, content.get("schema", {}), document)


def work():
    for name, job in import_module("runtime.jobs").handlers.items():
        yield from _call(f"job {name}", job.function, by_position=False)
        yield f"job {name} is on the queue {job.queue}"
    celery = import_module("wunderland_site.celery").app
    for module, source in _sources().items():
        if "@shared_task" in source:  # some are loaded only in a cluster
            import_module(module)
    for name, task in celery.tasks.items():
        if not name.startswith("celery."):
            yield from _call(f"task {name}", task.run)


def migrations():
    for (app, name), migration in MigrationLoader(None).disk_migrations.items():
        if app in _own_apps():
            source = Path(inspect.getfile(type(migration))).read_text()
            yield f"migration {app}.{name} {sha256(source.encode()).hexdigest()[:16]}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        isolate(folder)
        sys.stdout.writelines(f"{line}\n" for line in listed())
