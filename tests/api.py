"""A client for the JSON API: `api(user).get("me")`, or `api()` for a visitor.

A call returns the parsed body. It must succeed, unless `refused=(status, code)` says how it must not.
"""

import json
from functools import partialmethod

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.tokens import create_token

FORBIDDEN = (403, "forbidden")
NOT_FOUND = (404, "not_found")
INVALID = (400, "invalid")


class Caller:
    def __init__(self, token=None):
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"} if token else {}
        )

    def call(self, method, route, body=None, *, status=None, refused=None, headers=None):
        data = b"" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        self.last = self.client.generic(method, f"/api/v1/{route}", data, "application/json", headers=headers)
        reply = self.last.json() if self.last.content else None
        if refused:
            assert (self.last.status_code, reply.get("code")) == refused, reply
            assert set(reply) == {"code", "message"}
            assert reply["message"].endswith("."), reply
            assert ("Retry-After" in self.last) == (self.last.status_code == 429)
        else:
            assert self.last.status_code == (status or 200), reply
        return reply

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    create = partialmethod(call, "POST", status=201)
    put = partialmethod(call, "PUT")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def each(self, route, field="id"):
        return [item[field] for item in self.get(route)["items"]]

    def queries(self, route):
        with CaptureQueriesContext(connection) as made:
            self.get(route)
        return len(made)


@pytest.fixture
def api(world):
    callers = {None: Caller()}

    def caller(user=None):
        if user not in callers:
            callers[user] = Caller(create_token(user))
        return callers[user]

    return caller
