import json
import logging

import pytest

from runtime import logs

SECRETS = {
    "OPENAI_API_KEY": "sk-an-api-key",
    "SOLANA_RPC_URL": "https://node.example/abcdef",
    "DATABASE_URL": "postgres://w:pass%20word-of-the-db@db/w",
}


@pytest.mark.parametrize("formatter", [logs.Plain(), logs.Json()], ids=["plain", "json"])
def test_no_secret_reaches_a_log_in_a_message_or_a_traceback(formatter, monkeypatch, settings, request):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    logs._secrets.cache_clear()
    request.addfinalizer(logs._secrets.cache_clear)
    secrets = [
        "sk-an-api-key",
        "https://node.example/abcdef",
        "pass word-of-the-db",
        settings.SECRET_KEY,
        f"wl_{'x' * 43}",
    ]
    text = f"{' '.join(secrets)} redis://:hunter2@cache Bearer hunter2 /password/reset/MQ/hunter2\nThe end"
    line = formatter.format(
        logging.LogRecord("a", 40, "", 0, "%s", (text,), (ValueError, ValueError(text), None))
    )
    assert not any(secret in line for secret in [*secrets, "hunter2"])
    assert line.count("The end") == 2 and "redis://[secret]@cache" in line
    if isinstance(formatter, logs.Json):
        assert "\n" not in line and json.loads(line)["level"] == "error"
