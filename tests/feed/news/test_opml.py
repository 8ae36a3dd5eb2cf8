import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed.news.opml import MAX_BYTES, MAX_OUTLINES, read_opml
from runtime.refusals import Refusal

CAFE = '<outline text="Café" xmlUrl="https://cafe.example/feed"/>'


def opml(outlines, encoding="utf-8", declared=None):
    head = f'<?xml version="1.0" encoding="{declared or encoding}"?>'
    return f'{head}<opml version="2.0"><head><title>Mine</title></head><body>{outlines}</body></opml>'.encode(
        encoding
    )


@pytest.mark.parametrize("name", ["opml_nested.opml", "opml_bare_ampersands.opml"])
def test_a_real_export_gives_its_expected_result(samples, name):
    facts = json.loads((samples / "feeds" / "expected.json").read_bytes())[name]
    feeds = read_opml((samples / "feeds" / name).read_bytes())
    assert (len(feeds), len({feed.url for feed in feeds})) == (facts["item_count"], facts["distinct_urls"])
    assert (feeds[0].title, feeds[0].url) == (facts["first_title"], facts["first_link"])


def test_enclosing_outlines_are_categories_and_a_repeated_feed_has_all_of_them():
    feeds = read_opml(
        opml(
            f'<outline text="Life"><outline text="Food">{CAFE}</outline></outline>'
            f'<outline title="Paris">{CAFE}</outline><outline text="Top" xmlUrl="https://top.example"/>'
        )
    )
    assert [(feed.title, feed.categories) for feed in feeds] == [
        ("Café", ["Life", "Food", "Paris"]),
        ("Top", []),
    ]


def test_an_ampersand_in_an_address_is_read_the_same_bare_or_escaped():
    [feed] = read_opml(
        opml('<outline text="A & B" xmlUrl="https://a.example/?x=1&region=eu&copy=2&amp;y=3"/>')
    )
    assert (feed.title, feed.url) == ("A & B", "https://a.example/?x=1&region=eu&copy=2&y=3")


def test_no_break_spaces_between_attributes_lose_no_feed():
    assert read_opml(opml(CAFE.replace(" ", "\xa0"))) == read_opml(opml(CAFE))


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [
        ("utf-8-sig", "utf-8"),
        ("utf-16", None),
        ("iso-8859-1", None),
        ("utf-16", "utf-8"),
        ("cp1252", "utf-8"),
    ],
)
def test_any_usual_encoding_is_read(encoding, declared):
    assert read_opml(opml(CAFE, encoding, declared))[0].title == "Café"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "not an OPML file"),
        (b"https://feeds.example/list.opml", "not an OPML file"),
        (b'<rss version="2.0"><channel/></rss>', "not an OPML file"),
        (b"\x89PNG\r\n\x1a\n\xff\0", "not an OPML file"),
        (opml(CAFE)[:-10], "cut off"),
        (opml("<![x[" + CAFE), "damaged|lists no feeds"),
        (opml('<outline text="Shopping"/>'), "lists no feeds"),
        (opml(CAFE * (MAX_OUTLINES + 1)), "more than 2,000"),
        (opml(CAFE).ljust(MAX_BYTES + 1), "larger than 2 MB"),
    ],
    ids=range(9),
)
def test_what_is_not_a_whole_list_of_feeds_is_refused(body, words):
    with pytest.raises(Refusal, match=words):
        read_opml(body)


@given(st.integers(0, 200), st.binary(max_size=12))
def test_a_damaged_file_is_read_or_refused_and_its_text_can_be_stored(place, noise):
    body = opml(f'<outline text="Food">{CAFE}</outline>')
    with suppress(Refusal):
        for feed in read_opml(body[:place] + noise + body[place:]):
            assert b"\0" not in "".join([feed.title, feed.url, *feed.categories]).encode()
