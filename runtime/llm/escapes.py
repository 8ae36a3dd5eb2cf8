"""Prose that a model wrote as if it stood in a JSON string."""

import json
import re

CODE = r"```(?s:.*?)```|`[^`\n]+`"
_BREAK = r"(?:(?:\\r)?\\n)"
_ESCAPES = re.compile(
    rf"""
    # Code, a string within the text, and a path mean their backslashes.
    {CODE} | (?<=[^\\])"(?:\\.|[^"\\\n]){{0,2000}}" | (?<=[(=\s])'[^'\n]{{0,200}}'(?!\w)
    | (?<![^\s(])(?:[A-Za-z]:|\.\.?|~|%\w+%|\\)\\\S*
    | (?P<lines> (?<=[.!?…。！？]){_BREAK}++(?![a-z]) | (?<=[.!?…][ ]){_BREAK}++(?=[A-Z])
        | (?<=[^\W\d]{{2}}[.!?:,]){_BREAK}++
        | (?<=[^\s\\]){_BREAK}{{2,}}+ | (?<=[^\s\\]){_BREAK}(?=[A-Z][a-z]*[ ,'’]|-[ ]) )
    | (?P<letters> (?<=[^\W\d])(?:\\u[0-9a-fA-F]{{4}})+ | \\u[dD][89abAB][0-9a-fA-F]{{2}}\\u[0-9a-fA-F]{{4}}
        | \\u[0-9a-fA-F]{{4}}(?=[^\W\d]) )
    | \\"(?P<quoted>\w[^"\\\n]*)\\"
    """,
    re.X,
)


def unescaped(text: str) -> str:
    return _ESCAPES.sub(_meant, text).encode(errors="ignore").decode() if "\\" in text else text


def _meant(found: re.Match[str]) -> str:
    if found["lines"]:
        return "\n" * found[0].count("n")
    if found["letters"]:
        return str(json.loads(f'"{found[0]}"'))
    return f'"{found["quoted"]}"' if found["quoted"] else found[0]
