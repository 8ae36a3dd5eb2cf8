import io
import json

import pytest
from django.core.management import CommandError, call_command

from feed.models import Stimulus
from runtime.models import Job
from tests.loopback import serve

FEED = b"""<rss version="2.0"><channel><title>Paper</title><link>https://paper.example</link>
<item><title>Second</title><link>/2</link></item><item><title>First</title><link>/1</link></item>
</channel></rss>"""


def ingest(place):
    out = io.StringIO()
    call_command("ingest", str(place), "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def refusal(place):
    """The message, having checked that it is one sentence and that nothing changed."""
    before = Stimulus.objects.count(), Job.objects.count()
    with pytest.raises(CommandError) as error:
        ingest(place)
    message = str(error.value)
    assert message.endswith(".") and ". " not in message and "\n" not in message
    assert (Stimulus.objects.count(), Job.objects.count()) == before
    return message


def test_every_sample_gives_its_expected_result_and_is_new_only_once(world, samples, subtests):
    folder = samples / "feeds"
    for name, facts in json.loads((folder / "expected.json").read_bytes()).items():
        with subtests.test(name):
            if reason := "OPML" if facts["format"] == "opml" else facts.get("error"):
                assert reason in refusal(folder / name)
                continue
            before, result = Stimulus.objects.count(), ingest(folder / name)
            assert result["items"] == len(result["titles"]) == facts["item_count"]
            assert result["titles"][0] == (facts["first_title"] or "")
            blank = name == "rss2_undeclared_encoding.xml"  # one of its items has no text at all
            assert result["new"] == Stimulus.objects.count() - before == facts["item_count"] - blank
            assert ingest(folder / name) == {**result, "new": 0}


def test_a_feed_is_the_same_news_from_a_file_and_from_its_address(world, tmp_path):
    (tmp_path / "paper.xml").write_bytes(FEED)
    assert ingest(tmp_path / "paper.xml") == {"items": 2, "new": 2, "titles": ["Second", "First"]}
    with serve({"/feed": FEED}) as server:
        assert ingest(f"{server.url}/feed")["new"] == 0
        assert "404" in refusal(f"{server.url}/missing")
    assert set(Stimulus.objects.values_list("source_name", flat=True)) == {"paper"}


def test_items_with_one_guid_and_different_links_are_each_news_once(world, tmp_path):
    (path := tmp_path / "paper.xml").write_bytes(FEED.replace(b"<item>", b"<item><guid>same</guid>"))
    assert [ingest(path)["new"] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "it is empty"),
        (b"Milk, eggs, bread", "not RSS, Atom"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not RSS, Atom"),
        (b"<!doctype html><html><body>Hello</body></html>", "web page"),
        (FEED[:150], "cut off"),
        (b'{"version": ', "damaged"),
        (
            b'<opml version="2.0"><body/></opml>',
            "OPML list of feeds, so import it in admin, at /admin/feed/source/import/",
        ),
    ],
)
def test_a_file_that_is_no_feed_gets_one_sentence(world, tmp_path, content, words):
    (tmp_path / "file").write_bytes(content)
    assert words in refusal(tmp_path / "file")


def test_a_file_over_ten_megabytes_gets_one_sentence(world, tmp_path):
    (tmp_path / "file").write_bytes(FEED.ljust(10 * 1024 * 1024 + 1))
    assert "10 MB" in refusal(tmp_path / "file")


def test_a_missing_file_or_a_folder_gets_one_sentence(world, tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.xml")
    assert "No such file" in refusal("~nobody-at-all/feed.xml")
    assert "directory" in refusal(tmp_path)
