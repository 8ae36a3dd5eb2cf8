"""What goes wrong before a command has begun ends in a sentence."""

import errno
from unittest.mock import Mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from wunderland_site import cli
from wunderland_site.home import secret_key


def test_an_empty_key_file_is_named_and_never_replaced(tmp_path):
    (path := tmp_path / "secret_key").write_text("\n")
    with pytest.raises(ImproperlyConfigured, match=f"{path} is empty"):
        secret_key(tmp_path)
    assert path.read_text() == "\n"


def test_a_folder_that_takes_no_key_is_named(tmp_path, monkeypatch):
    """Its mode alone would not stop root."""
    monkeypatch.setattr("os.open", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
    with pytest.raises(ImproperlyConfigured, match=f"{tmp_path}/secret_key: Read-only file system"):
        secret_key(tmp_path)


def test_ctrl_c_is_answered_with_a_sentence(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["wunderland", "init"])
    monkeypatch.setattr("society.roster.founding.initialize", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(SystemExit, match="130"):
        cli.main()
    assert "Stopped before it was done" in capsys.readouterr().err
