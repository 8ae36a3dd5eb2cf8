from bs4 import BeautifulSoup

from citizens.models import XpEntry


def test_a_long_list_is_counted_a_little_past_its_page_and_can_be_read_to_its_end(world, client, monkeypatch):
    monkeypatch.setattr("runtime.admin.lists.COUNTED", 210)
    ada = world.citizen()
    XpEntry.objects.all().delete()
    XpEntry.objects.bulk_create(
        XpEntry(citizen=ada, amount=1, reason="common" if number else "rare") for number in range(301)
    )
    client.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")

    def shown(query):
        page = BeautifulSoup(client.get(f"/admin/citizens/xpentry/?{query}").content, "html.parser")
        count = page.select_one(".paginator").text.partition("XP")[0].split()[-1]
        return (
            count,
            len(page.select("#result_list tbody tr")),
            "rare" in page.find(id="changelist-filter").text,
        )

    assert shown("") == ("210+", 50, False)
    assert shown("p=7") == ("301", 1, False)
    assert shown("reason=rare") == ("1", 1, True)
