import csv
import json
from collections import Counter

from society.lab.benchmark.sense import situations
from tests.scripted_model import scripted_model, varied_answer
from tests.server import command


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_two_models_answers_are_mixed_in_one_sheet_that_names_neither(tmp_path):
    out, count = tmp_path / "out", len(situations())
    assert count >= 60 and len({each["group"] for each in situations()}) == 5
    with scripted_model(lambda body: "=" * (body["model"] == "second") + varied_answer(body)) as server:
        for name in ("first", "second"):
            settings = {"WUNDERLAND_LLM": f"compatible:{name}", "WUNDERLAND_LLM_BASE_URL": server.url}
            done = command(tmp_path / "home", "benchmark", "sense", "--out", str(out), "--json", **settings)
            assert json.loads(done.stdout)["answered"] == count
    sheet, key = rows_of(out / "sheet.csv"), rows_of(out / "key.csv")
    assert Counter(row["model"] for row in key) == {"compatible:first": count, "compatible:second": count}
    assert len({row["model"] for row in key[:10]}) == 2 and "compatible" not in str(sheet)
    for row, known in zip(sheet, key, strict=True):
        assert row["answer"].startswith("'=") == (known["model"] == "compatible:second")
    assert not (tmp_path / "home" / "world.sqlite3").exists()
