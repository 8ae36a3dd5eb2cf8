"""What the settings and the compose file ask of PostgreSQL, Redis, Caddy and Daphne."""

import os
import runpy
import subprocess
import tomllib
from importlib.metadata import version

import celery
import pytest
import yaml
from django.db.utils import ConnectionHandler
from packaging.requirements import Requirement
from packaging.version import Version

from society.ops import doctor
from tests import certificates
from tests.deployment import ROOT
from tests.services import free_port, redis_server


@pytest.fixture
def settings_with(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(ROOT / "wunderland_site/settings.py"), run_name="wunderland_site.afresh")

    return read


@pytest.mark.parametrize(("query", "idle"), [("", "15"), ("?options=-c%20tcp_keepalives_idle%3D40", "40")])
def test_keepalives_need_no_start_up_parameter_that_pgbouncer_refuses(
    postgres, settings_with, django_db_blocker, query, idle
):
    database = ConnectionHandler(settings_with(DATABASE_URL=postgres.url + query)["DATABASES"])["default"]
    assert ("options" in database.get_connection_params()) == bool(query)
    with django_db_blocker.unblock(), database.cursor() as cursor:
        assert cursor.execute("SHOW tcp_keepalives_idle").fetchone() == (idle,)
    database.close()


def test_the_brokers_certificate_is_verified(tmp_path, settings, settings_with, monkeypatch):
    pem, port = certificates.for_localhost(tmp_path), free_port()

    def finding(host, query=""):
        settings.REDIS_URL = f"rediss://{host}:{port}/0{query}"
        app = celery.Celery(set_as_current=False, fixups=[])
        app.config_from_object(settings_with(REDIS_URL=settings.REDIS_URL), namespace="CELERY")
        monkeypatch.setattr(celery, "current_app", app)
        return doctor._broker().detail

    tls = ["--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    with redis_server(*tls):
        assert finding("localhost") == "Its certificate could not be verified."
        assert finding("localhost", f"?ssl_ca_certs={pem}") == "It answers."
        assert finding("127.0.0.1", f"?ssl_ca_certs={pem}") == "Its certificate could not be verified."


@pytest.mark.parametrize("ending", ["", "/"])
def test_caddy_is_given_an_address_with_no_path(tmp_path, ending):
    (caddy := tmp_path / "caddy").write_text('#!/bin/sh\necho "$@"')
    caddy.chmod(0o755)
    proxy = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["proxy"]
    variables = dict.fromkeys(proxy["environment"], f"https://w.example{ending}")
    words = [word.replace("$$", "$") for word in proxy["command"]]
    said = subprocess.check_output(words, env=variables | {"PATH": f"{tmp_path}:{os.defpath}"}, text=True)
    assert said == "reverse-proxy --from https://w.example --to web:8000\n"


def test_daphne_is_held_to_the_minor_version_whose_internals_are_overridden():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [allowed] = [each.specifier for each in map(Requirement, listed) if each.name == "daphne"]
    tested = Version(version("daphne"))
    assert tested in allowed and f"{tested.major}.{tested.minor + 1}" not in allowed
