"""Reading pages through Django's test client."""

from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runtime import fragments

MARKUP = '"><script>alert(1)</script>'
HTMX = {"HX-Request": "true"}


def read(client, address, **options):
    response = client.get(address, **options)
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


def texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def queries_for(client, address):
    fragments.forget_all()
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)
