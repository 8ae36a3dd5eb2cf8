"""An address is typed once, where its route is declared. Everything else uses the route's name."""

import re
from collections import Counter
from pathlib import Path

from django.conf import settings
from django.urls import URLResolver, get_resolver

from wunderland_site.asgi import sockets

TEMPLATES = Path(settings.TEMPLATES[0]["DIRS"][0])
# A slash that starts a value, or continues a variable or a tag. `"/>` closes an element.
TYPED_PATH = re.compile(r"""[=:]\s*["']/(?!>)|=/|(?:\}\}|%\})(?:/(?!>)|\.atom|\.json)""")


def routes(patterns, namespace=""):
    """Without the admin's, some of which Django leaves unnamed."""
    for each in patterns:
        if not isinstance(each, URLResolver):
            yield namespace, each
        elif each.namespace != "admin":
            yield from routes(each.url_patterns, each.namespace or namespace)


def test_every_route_has_a_name():
    every = [each for _, each in routes([*get_resolver().url_patterns, *sockets])]
    assert len(every) > 100
    assert [str(each.pattern) for each in every if not each.name] == []


def test_no_two_routes_share_a_name():
    distinct = {(space, each.name, str(each.pattern)) for space, each in routes(get_resolver().url_patterns)}
    counts = Counter((space, name) for space, name, _ in distinct)
    assert [name for name, count in counts.items() if count > 1] == []


def template_lines():
    files = [file for file in TEMPLATES.rglob("*") if file.is_file()]
    assert len(files) > 100
    for file in files:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            yield f"{file.relative_to(TEMPLATES)}:{number}", line


def test_no_template_holds_a_typed_path():
    assert [place for place, line in template_lines() if TYPED_PATH.search(line)] == []


def test_a_typed_path_is_recognised_in_each_of_its_forms():
    for typed in (
        '<a href="/world">',
        '<a href="{{ citizen.get_absolute_url }}/edit">',
        '<a href="{{ citizen.get_absolute_url }}.atom">',
        "<a href=\"{% url 'sign_in' %}?next=/world\">",
        '{% include "form.html" with action=url|add:"/edit" %}',
        "{% if near %}/here{% endif %}",
    ):
        assert TYPED_PATH.search(typed), typed


def test_every_page_that_a_template_names_exists():
    """Also in branches that no other test renders."""
    named = {name for _, line in template_lines() for name in re.findall(r"\{% url '(\w+)'", line)}
    assert named - {each.name for space, each in routes(get_resolver().url_patterns) if not space} == set()
