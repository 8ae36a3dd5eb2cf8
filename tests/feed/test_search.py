import pytest
from django.db import connection

from feed import search
from feed.actions.news import ingest
from feed.actions.posts import set_hidden
from feed.actions.signals import charge
from feed.models import Stimulus
from feed.news.item import NewsItem
from feed.queries import stimuli
from feed.queries.posts import feed
from feed.search import indexes

TEXTS = {
    "plus": "I write C++ and C++17 daily.",
    "sharp": "Is C# any better?",
    "plain": "Plan c is vitamin C, or see x#notes.",
    "chinese": "我认为人工智能会改变世界。",
    "tokyo": "東京都でコーヒーを飲みました。",
    "kyoto": "東京と京都。都会のAIはいいね",
    "korean": "인공지능은 세상을 바꾼다",
    "thai": "ฉันชอบกินข้าวผัด",
    "hindi": "यह किताब अच्छी है",
    "europe": "Die Straße, ΟΔΟΣ, Привет; Acme™ cuts CO₂ ❤️truly",
}
FOUND = {
    "C++": "plus",
    "ｃ＋＋ 17": "plus",
    "c#": "sharp",
    "C": "plain",
    "notes": "plain",
    "F#": "",
    "人工智能": "chinese",
    "智能 世界": "chinese",
    "界": "chinese",
    "能智": "",
    "東京": "kyoto tokyo",
    "東京都": "tokyo",
    "都都": "",
    "コーヒー": "tokyo",
    "ｺｰﾋｰ": "tokyo",
    "コービー": "",
    "ai": "kyoto",
    "인공지능": "korean",
    "ข้าว": "thai",
    "किताब": "hindi",
    "कुतुब": "",
    "STRASSE οδος ПРИВЕТ": "europe",
    "acme co2 truly": "europe",
}


def signal(world, text, **details):
    return charge(world.alice, Stimulus(kind=Stimulus.Kind.SIGNAL, body=text, **details))


def test_search_finds_words_with_signs_and_in_scripts_without_spaces(world):
    names = {world.post(world.citizen(), text): name for name, text in TEXTS.items()}
    assert {query: " ".join(names[post] for post in feed(query=query).items) for query in FOUND} == FOUND


def test_news_and_signals_are_found_by_their_words_unless_private(world):
    ingest([NewsItem("1", "Harbours silt up", "Dredgers wait.")], source_name="Coastal Wire")
    news, asked = Stimulus.objects.get(), signal(world, "Who owns the harbour?")
    signal(world, "Keep the harbour merger quiet.", private=True)
    for query, found in {"harbour": [asked, news], "dredger coastal": [news], "merger": [], "?": []}.items():
        assert stimuli.listing(query=query).items == found, query
    assert stimuli.listing(kind="news", query="harbour").items == [news]
    assert not search.matching(Stimulus.objects.all(), "merger")


def test_matches_older_than_the_quick_search_reaches_are_found(world, monkeypatch):
    monkeypatch.setattr(indexes, "NEWEST_MATCHES", 3)
    monkeypatch.setattr(indexes, "NEWEST_ROWS", 3)
    posts = [world.post(world.citizen(), f"Kiln {number} is hot.") for number in range(6)]
    seen, page = [], None
    while page is None or page.next:
        page = feed(query="kiln", limit=2, cursor=page and page.next)
        seen += page.items
    assert seen == posts[::-1]


def test_rows_stored_in_bulk_are_found_after_a_rebuild(world, monkeypatch):
    monkeypatch.setattr(indexes, "BATCH", 2)
    news = Stimulus.objects.bulk_create(Stimulus(kind="news", title=f"潮汐发电 {n}") for n in range(5))
    search.rebuild()
    assert stimuli.listing(query="发电").items == news[::-1]


@pytest.mark.sqlite_only
def test_a_purge_leaves_no_erased_word_in_the_index(world):
    def stored():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT block FROM feed_post_search_data UNION ALL SELECT term FROM feed_post_search_idx"
            )
            return b"".join(block for (block,) in cursor.fetchall())

    erased, kept = world.post(world.citizen(), "Only qzxjkv here."), world.post(world.citizen(), "Kilns.")
    set_hidden(erased, True, erase=True)
    assert b"qzxjkv" in stored()
    search.purge()
    assert b"qzxjkv" not in stored()
    assert feed(query="kiln").items == [kept]
