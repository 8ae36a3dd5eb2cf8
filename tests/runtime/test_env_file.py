import os
import runpy
import subprocess
import sys

import pytest

import wunderland_site.settings
from runtime import env_file


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return env_file.read(tmp_path / ".env")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_it_reads_the_same_however_it_was_saved(read, caplog, encoding, end):
    text = end.join(["OPENAI_API_KEY = sk-1", " ", "# Café", "WUNDERLAND_LLM=none # for now", "A=Zoë"])
    assert read(text, encoding) == {"OPENAI_API_KEY": "sk-1", "WUNDERLAND_LLM": "none", "A": "Zoë"}
    assert not caplog.text


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("  export A=b  ", "b"),
        ("A\xa0=\xa0b", "b"),
        ('A="b # c" # d', "b # c"),
        ("A='b\"c'", 'b"c'),
        ("A=b#c=d", "b#c=d"),
        ("A=pa${ss}word", "pa${ss}word"),
        (r"A=C:\new\key.json", r"C:\new\key.json"),
        ('A="b\nc"', "b\nc"),
        ('A="Wunderland" <a@example.org>', '"Wunderland" <a@example.org>'),
        ("A= # none", ""),
        ("A=b\nA=c", "c"),
    ],
)
def test_a_value_reads_as_it_was_meant(read, line, value):
    assert read(line) == {"A": value}


@pytest.mark.parametrize(
    "line",
    ["hunter2", "KEY: hunter2", "set KEY=hunter2", '$env:KEY="hunter2"', 'KEY="hunter2', "K=hunter2\0"],
)
def test_a_line_that_is_no_setting_is_named_by_its_number_alone(read, caplog, line):
    assert read(f"A=1\n\n\n{line}\nB=2\n") == {"A": "1", "B": "2"}
    assert "line 4: left out" in caplog.text and "hunter2" not in caplog.text


def test_an_open_quote_names_every_line_that_it_swallows(read, caplog):
    assert read('A="1\nB=2\nC="3"\nD=4') == {"D": "4"}
    assert "lines 1 to 3" in caplog.text


def test_no_file_and_an_empty_one_hold_no_settings(read, tmp_path, caplog):
    assert env_file.read(tmp_path / "absent") == read("") == {} and not caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_setting_is_rewritten_however_it_is_spelt(encoding):
    data = "A = old\r\n# Mine\r\n export B='old'\r\nC=kept\r\n".encode(encoding)
    changes = {"A": None, "B": "new", "D": "absent"}
    assert env_file.rewritten(data, changes) == b"# A = old\n# Mine\nB=new\nC=kept\n"


def test_the_settings_take_the_file_after_the_environment_and_print_no_key(tmp_path):
    text = "\ufeffWUNDERLAND_LLM_API_KEY = sk-1\nWUNDERLAND_LLM=other\nsk-2\n"
    (tmp_path / ".env").write_text(text, "utf-8")
    code = "from wunderland_site.settings import *; print(WUNDERLAND_LLM_API_KEY, WUNDERLAND_LLM)"
    variables = os.environ | {"WUNDERLAND_HOME": str(tmp_path), "WUNDERLAND_LLM": "none"}
    variables.pop("WUNDERLAND_LLM_API_KEY", None)
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
    assert done.stdout == "sk-1 none\n"
    assert "line 3: left out" in done.stderr and "sk-" not in done.stderr


@pytest.fixture
def settings_from(tmp_path, monkeypatch):
    def load(text):
        (tmp_path / ".env").write_text(text)
        monkeypatch.setattr(os, "environ", variables := {"WUNDERLAND_HOME": str(tmp_path)})
        monkeypatch.setattr("environ.Env.ENVIRON", variables)
        return runpy.run_path(wunderland_site.settings.__file__, run_name="wunderland_site.other")

    return load


@pytest.mark.parametrize(
    ("written", "meant"), [("$2b$x7-k", "$2b$x7-k"), ("$x7k", "$x7k"), ("$GROQ_KEY", "sk-1"), ("$UNSET", "")]
)
def test_a_leading_dollar_is_part_of_a_key_unless_it_names_a_variable(settings_from, written, meant):
    found = settings_from(f"GROQ_KEY=sk-1\nWUNDERLAND_LLM_API_KEY={written}")
    assert found["WUNDERLAND_LLM_API_KEY"] == meant


def test_a_world_sealed_while_such_a_secret_key_read_as_empty_still_opens(settings_from, tmp_path):
    assert settings_from("WUNDERLAND_SECRET_KEY=$x7-k")["SECRET_KEY"] == "$x7-k"
    (tmp_path / "secret_key").write_text("generated")
    assert settings_from("WUNDERLAND_SECRET_KEY=$x7-k")["SECRET_KEY"] == "generated"
