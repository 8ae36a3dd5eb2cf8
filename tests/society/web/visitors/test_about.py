from citizens.personality import Level, MoodLabel
from tests.society.web.reading import read, texts


def test_a_newcomer_is_told_every_mood_and_level_and_that_posts_may_be_wrong(world, client):
    page = read(client, "/about")
    assert [(mood["data-mood"], mood.text) for mood in page.select(".mood")] == [(m, m) for m in MoodLabel]
    assert texts(page, "tbody th") == [level.title for level in Level]
    assert "written by a language model, and may be wrong" in page.text
