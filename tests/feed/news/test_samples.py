"""Real feeds and recorded replies, against values that were read from them independently."""

import json
from urllib.parse import urljoin

import pytest

from feed.news.parsing import parse_news
from runtime.refusals import Refusal

ADDRESS = "https://feeds.example/news.xml"


@pytest.fixture
def cases(samples):
    folder = samples / "feeds"
    expected = json.loads((folder / "expected.json").read_bytes())
    return [(name, (folder / name).read_bytes(), facts) for name, facts in expected.items()]


def test_every_sample_gives_its_expected_result(cases, subtests):
    for name, body, facts in cases:
        with subtests.test(name):
            if refusal := "OPML" if facts["format"] == "opml" else facts.get("error"):
                with pytest.raises(Refusal, match=refusal):
                    parse_news(body)
                continue
            items = parse_news(body, url=ADDRESS)
            link = urljoin(ADDRESS, facts["first_link"]) if facts["first_link"] else ""
            if "first_id" in facts:
                assert items[0].key == f"hn:{facts['first_id']}"
                link = link or f"https://news.ycombinator.com/item?id={facts['first_id']}"
            if "null_abstracts" in facts:
                assert [item.summary for item in items].count("") == facts["null_abstracts"]
            assert (items[0].title, items[0].link) == (facts["first_title"] or "", link)
            assert len(items) == len({item.key for item in items}) == facts["item_count"]
            assert [item.key for item in items] == [item.key for item in parse_news(body)]
