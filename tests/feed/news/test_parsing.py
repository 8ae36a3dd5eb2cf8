import json
from contextlib import suppress
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed.news.item import NewsItem
from feed.news.parsing import parse_news
from runtime.refusals import Refusal

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
JSON_FEED = {"version": "https://jsonfeed.org/version/1.1", "title": "Tides"}


def rss(*items, channel="<title>Tides</title><link>https://tides.example/</link>"):
    entries = "".join(f"<item>{item}</item>" for item in items)
    namespace = 'xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return f'<rss version="2.0" {namespace}><channel>{channel}{entries}</channel></rss>'.encode()


def atom(*entries, head="<title>Tides</title>"):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{head}{body}</feed>'.encode()


def dump(value):
    return json.dumps(value).encode()


def only(body, **options):
    (item,) = parse_news(body, **options)
    return item


RSS = rss(
    "<guid>urn:tide:1</guid><title>Ebb &amp; flow</title><link>https://tides.example/1</link>"
    "<description><![CDATA[<p>Café <b>shut</b>.</p><script>go()</script><p>Boats out.</p>]]></description>"
    "<pubDate>Mon, 02 Mar 2026 13:00:00 +0100</pubDate><category>sea</category><category>sea</category>"
)
ATOM = atom(
    '<id>urn:tide:1</id><title type="html">Ebb &amp;amp; &lt;i>flow&lt;/i></title><category term="sea"/>'
    '<link href="https://tides.example/1"/><updated>2026-03-02T12:00:00Z</updated><content type="xhtml">'
    '<div xmlns="http://www.w3.org/1999/xhtml">Café shut.<br/>Boats out.</div></content>'
)
ENTRY = {
    "id": "urn:tide:1",
    "title": "Ebb & flow",
    "url": "https://tides.example/1",
    "content_html": "<p>Caf&eacute; shut.<p>Boats out.",
    "date_published": "2026-03-02T07:00:00-05:00",
    "tags": ["sea"],
}
JSON = dump({**JSON_FEED, "items": [ENTRY]})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("body", [RSS, ATOM, JSON], ids=["rss", "atom", "json"])
def test_every_format_gives_the_same_item_however_it_was_saved(body, encoding):
    item = only(("\r\n" + body.decode()).encode(encoding), content_type="text/html")
    assert item == NewsItem(
        only(RSS).key, "Ebb & flow", "Café shut. Boats out.", "https://tides.example/1", NOON, ("sea",)
    )


def test_the_content_type_names_the_character_set():
    body = rss("<title>Прилив</title>").decode().encode("koi8-r")
    assert only(body, content_type="application/rss+xml; charset=koi8-r").title == "Прилив"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("The &lt;dialog&gt; element", "The <dialog> element"),
        ("<![CDATA[Vec<T> & friends]]>", "Vec<T> & friends"),
        ("It&amp;#8217;s here", "It’s here"),
        ("Salt & pepper&nbsp;pots", "Salt & pepper pots"),
        ("Smile &#55357;&#56832;&#99999999;", "Smile"),
        ("Nul\0 here", "Nul here"),
    ],
)
def test_a_title_reads_as_its_author_meant_it(written, title):
    assert only(rss(f"<title>{written}</title>")).title == title


@pytest.mark.parametrize("name", ["tags", "links", "content", "summary_detail", "published_parsed"])
def test_a_sites_own_elements_do_no_harm(name):
    own = f"<{name}>sea and sky</{name}>"
    assert only(rss(f"<title>Ebb</title>{own}", channel=own)).title == "Ebb"


def test_long_text_is_cut_after_a_word():
    item = only(rss(f"<title>{'tide ' * 100}</title><description>{'海' * 2000}</description>"))
    assert (item.title, item.summary) == ("tide " * 59 + "tide…", "海" * 999 + "…")


@pytest.mark.parametrize(
    "field",
    [
        *[
            "<link>javascript:go()</link>",
            "<link>http://[</link>",
            "<guid>17</guid>",
            "<guid>tag:a,2026:1</guid>",
        ],
        f"<link>https://tides.example/{'a' * 2000}</link>",
    ],
)
def test_only_a_web_address_becomes_a_link(field):
    assert only(rss(f"<title>Ebb</title>{field}"), url="https://tides.example/feed").link == ""


def test_a_permanent_guid_serves_as_the_link():
    assert (
        only(rss("<title>Ebb</title><guid>https://tides.example/1</guid>")).link == "https://tides.example/1"
    )


def test_a_relative_link_follows_the_feeds_address_and_the_key_does_not():
    body = atom(
        '<title>Ebb</title><link href="1"/>', head='<link rel="self" href="https://own.example/a/feed"/>'
    )
    fetched, saved = only(body, url="https://mirror.example/b/feed"), only(body)
    assert (fetched.link, saved.link) == ("https://mirror.example/b/1", "https://own.example/a/1")
    assert fetched.key == saved.key


@pytest.mark.parametrize("identity", ["<guid>1</guid>", "<link>https://tides.example/1</link>"])
def test_an_edit_keeps_the_key(identity):
    before = only(rss(f"{identity}<title>Eb</title>"))
    assert before.key == only(rss(f"{identity}<title>Ebb</title>"), url="https://tides.example/feed").key


def test_short_ids_do_not_collide_across_feeds():
    channels = ["<title>Tides</title>", "<title>Winds</title>", "<link>https://a.example</link>", "", ""]
    feeds = [rss(f"<guid>1</guid><title>No. {n}</title>", channel=text) for n, text in enumerate(channels)]
    assert len({only(body).key for body in feeds}) == len(feeds)


def test_items_that_all_link_to_the_home_page_stay_distinct_and_in_order():
    items = parse_news(rss(*(f"<title>{name}</title><link>https://tides.example/</link>" for name in "BA")))
    assert [item.title for item in items] == ["B", "A"]
    assert items[0].key != items[1].key


@pytest.mark.parametrize(
    "feed",
    [
        lambda ns: rss(*(f"<guid>a</guid><title>News</title><link>/{n}</link>" for n in ns)),
        lambda ns: rss(*(f"<guid>https://tides.example/a</guid><title>{n}</title>" for n in ns)),
        lambda ns: rss(*(f"<link>https://tides.example/changes</link><title>{n}</title>" for n in ns)),
        lambda ns: atom(*(f'<id>urn:a</id><title>News</title><link href="/{n}"/>' for n in ns)),
        lambda ns: dump({**JSON_FEED, "items": [{"id": 0, "title": "News", "url": f"/{n}"} for n in ns]}),
    ],
)
def test_stories_that_share_an_id_or_a_link_are_each_news_once(feed):
    first, later = ([item.key for item in parse_news(feed(numbers))] for numbers in ("321", "432"))
    assert len({*first, *later}) == 4 and first[:2] == later[1:]


def test_revisions_of_one_entry_are_one_story():
    body = atom(*(f'<id>urn:tide:1</id><title>{title}</title><link href="/1"/>' for title in ("Ebb", "Eb")))
    assert {item.key for item in parse_news(body)} == {only(RSS).key}


def test_many_categories_are_fine_when_spread_over_items():
    item = "<title>Ebb</title>" + "".join(f"<category>{n}</category>" for n in range(40))
    assert [len(each.tags) for each in parse_news(rss(*[item] * 30))] == [10] * 30


def test_a_summary_comes_from_the_first_elements_of_deep_html():
    assert only(rss(f"<description>{escape('Ebb' + '<div>' * 9000 + 'flow')}</description>")).summary == "Ebb"


def test_colour_codes_leave_nothing_behind():
    assert only(dump({**JSON_FEED, "items": [{"title": "\x1b[32mEbb\x1b[0m"}]})).title == "Ebb"


def announcement(paper, kind):
    return (
        f'<guid isPermaLink="false">oai:arXiv.org:{paper}v2</guid><title>Bounds</title>'
        f"<description>arXiv:{paper}v2 Announce Type: {kind} \n"
        "Abstract: If $a&lt;b$ then $c&gt;d$.</description>"
        f"<arxiv:announce_type>{kind}</arxiv:announce_type>"
    )


@pytest.mark.parametrize("paper", ["2603.01234", "solv-int/9901001"])
def test_a_paper_has_one_key_in_every_version_and_at_every_source(paper):
    bodies = [
        atom(f"<id>http://arxiv.org/abs/{paper}v1</id><title>Bounds</title>"),
        rss(announcement(paper, "new")),
        dump({"total": 1, "data": [{"paperId": "ab", "title": "Bounds", "externalIds": {"ArXiv": paper}}]}),
    ]
    assert {only(body).key for body in bodies} == {f"arxiv:{paper}"}


def test_arxiv_announcements_keep_formulas_and_leave_out_replacements():
    kinds = ["replace", "cross", "replace-cross"]
    item = only(rss(*(announcement(f"2603.0000{n}", kind) for n, kind in enumerate(kinds))))
    assert (item.key, item.summary) == ("arxiv:2603.00001", "If $a<b$ then $c>d$.")


@pytest.mark.parametrize("url", [{}, {"url": None}, {"url": ""}])
def test_a_hacker_news_text_post_links_to_its_thread_in_both_apis(url):
    seconds, text = int(NOON.timestamp()), "It&#x27;s low.<p>Why?"
    hit = {"objectID": "7", "title": "Ask: <b> & co", "story_text": text, "created_at_i": seconds, **url}
    item = {
        "id": 7,
        "type": "story",
        "title": "Ask: &lt;b&gt; &amp; co",
        "text": text,
        "time": seconds,
        **url,
    }
    expected = NewsItem(
        "hn:7", "Ask: <b> & co", "It's low. Why?", "https://news.ycombinator.com/item?id=7", NOON
    )
    assert only(dump({"hits": [hit]})) == only(dump(item)) == expected


@pytest.mark.parametrize(
    "body",
    [
        *[
            rss(),
            atom(),
            dump({**JSON_FEED, "items": []}),
            dump({"hits": []}),
            b"null\n",
        ],
        dump({"total": 0, "offset": 0}),
        dump({"id": 7, "deleted": True}),
        dump({"id": 7, "type": "story", "title": "Gone", "dead": True}),
    ],
)
def test_a_valid_source_with_nothing_to_read_gives_no_items(body):
    assert parse_news(body) == []


REFUSED = {
    "it is empty": (b" \n", "not_a_feed"),
    "not RSS": (b"name,age\nAda,36\n", "not_a_feed"),
    "known news service": (dump({"total": 1, "data": [{"price": 3}]}), "not_a_feed"),
    "a web page": (b"<!doctype html><html><body><item>Hi</item></body></html>", "not_a_feed"),
    "OPML": (b'<opml version="2.0"><body><outline xmlUrl="https://a.example"/></body></opml>', "not_a_feed"),
    "cut off": (RSS[:-40], "not_a_feed"),
    "damaged at line 1": (JSON[:-40], "not_a_feed"),
    "UTF-8": ('{"title": "café"}'.encode("latin-1"), "not_a_feed"),
    "nested too deeply": (b"[" * 100_000, "not_a_feed"),
    "too deeply": (rss("<a>" * 1000 + "</a>" * 1000), "not_a_feed"),
    "entity": (b'<!DOCTYPE rss [\n<!ENTITY a "' + b"a" * 999 + b'">]>' + RSS, "not_a_feed"),
    "10 MB": (RSS + b" " * 10 * 2**20, "feed_too_large"),
    "5,000 items": (rss(*[""] * 5001), "feed_too_large"),
    "more than 5,000": (dump({"hits": [{}] * 5001}), "feed_too_large"),
    "500 categories": (rss("<category>a</category><![CDATA[<item>]]>" * 1001), "feed_too_large"),
    "categories": (rss(f"<itunes:keywords>{'a,' * 1001}</itunes:keywords>"), "feed_too_large"),
    "bad id": (atom("<id>http://arxiv.org/api/errors#id</id><summary>bad id</summary>"), "source_error"),
    "Unknown field": (dump({"error": "Unknown field"}), "source_error"),
    "Too Many Requests": (dump({"message": "Too Many Requests.", "code": "429"}), "source_error"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    body, code = REFUSED[cause]
    with pytest.raises(Refusal, match=cause) as caught:
        parse_news(body)
    assert caught.value.code == code


def assert_storable_or_refused(body):
    with suppress(Refusal):
        for item in parse_news(body, url="https://tides.example/feed"):
            limits = [(item.key, 64), (item.title, 300), (item.summary, 1000), (item.link, 2000)]
            for text, limit in limits + [(tag, 60) for tag in item.tags]:
                assert len(text) <= limit
                assert b"\0" not in text.encode()
            assert item.link == "" or item.link.lower().startswith(("http://", "https://"))
            assert item.published is None or item.published.tzinfo is UTC


AWKWARD = st.sampled_from(
    ["a\0b", "\ud800", "&#0;&#xD800;", "<![x", "x" * 3000, "0001-01-01T00:00+09:00", 10**30]
)
VALUES = st.recursive(
    AWKWARD | st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["ArXiv", "category"]), inner)
    ),
    max_leaves=3,
)
FIELDS = [
    *ENTRY,
    "objectID",
    "story_text",
    "created_at_i",
    "time",
    "text",
    "paperId",
    "abstract",
    "externalIds",
]


@given(st.fixed_dictionaries(dict.fromkeys([*FIELDS, "s2FieldsOfStudy", "publicationDate"], VALUES)))
def test_json_fields_of_any_type_give_storable_items(record):
    assert_storable_or_refused(dump({**JSON_FEED, "items": [record, 3], "home_page_url": record["text"]}))
    assert_storable_or_refused(dump({"hits": [record]}))
    assert_storable_or_refused(dump({"total": 1, "data": [record]}))
    assert_storable_or_refused(dump({**record, "id": 1, "type": "story"}))


@given(st.sampled_from([RSS, ATOM, JSON]), st.integers(0, 450), st.integers(0, 20), st.binary(max_size=8))
def test_a_damaged_feed_gives_storable_items_or_a_refusal(body, start, lost, noise):
    assert_storable_or_refused(body[:start] + noise + body[start + lost :])


@given(st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0xFFFC), min_size=1, max_size=80))
def test_a_plain_title_survives_unchanged(title):
    title += "海"  # feedparser takes some all-Latin-1 text for twice-encoded UTF-8, and repairs it
    assert only(atom(f"<title>{escape(title)}</title>")).title == title
    assert only(dump({**JSON_FEED, "items": [{"title": title}]})).title == title
