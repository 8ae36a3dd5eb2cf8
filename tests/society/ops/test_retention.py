"""What an old world keeps."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from citizens.actions import ledger
from citizens.models import ModelCall, XpEntry
from feed.models import Stimulus
from runtime import clock
from runtime.models import Network
from society.life import wishes
from society.life.queries import reached_by
from society.models import Wish
from society.ops.network_settings import configure
from society.ops.retention import tidy
from tests.rules import KEEN, stop_browsing

DAY = 86_400


def daily_sums():
    sums = Counter()
    for entry in XpEntry.objects.all():
        key = entry.citizen_id, entry.reason, entry.at.date()
        sums.update({(*key, "amount"): entry.amount, (*key, "times"): entry.times})
    return sums


@pytest.mark.parametrize(("batch", "most_for_a_day"), [(5000, 4), (17, 4), (3, 30)])
def test_old_xp_is_merged_by_day_and_no_sum_changes(world, time, monkeypatch, batch, most_for_a_day):
    monkeypatch.setattr(ledger, "BATCH", batch)
    citizens, rng, start = [world.citizen(), world.citizen()], Random(1), clock.now().replace(hour=0)
    XpEntry.objects.all().delete()
    XpEntry.objects.bulk_create(
        XpEntry(
            citizen=rng.choice(citizens),
            reason=rng.choice(["like_received", "view_received"]),
            amount=rng.randrange(50),
            times=rng.randint(1, 3),
            at=start + timedelta(days=number / 30),
        )
        for number in range(120)
    )
    before = daily_sums()
    for days in (1.5, 3.5):
        while ledger.merge_days(start + timedelta(days=days)):
            pass
    *old, recent = Counter(entry.at.date() for entry in XpEntry.objects.order_by("id")).values()
    assert daily_sums() == before
    assert max(old) <= most_for_a_day and sum(old) < 90 and recent == 30


@pytest.mark.parametrize(
    ("ledger_days", "age", "entries", "calls"), [(7, 6, 2, 1), (7, 29, 1, 1), (7, 31, 1, 0), (0, 400, 2, 1)]
)
def test_ledgers_keep_their_detail_for_as_long_as_is_set(world, time, ledger_days, age, entries, calls):
    configure(by=world.admin, ledger_days=ledger_days)
    author, day = world.citizen(), clock.real_now().date() - timedelta(days=age)
    world.post(author), world.post(author)
    ModelCall.objects.create(day=day, prompt_tokens=9, completion_tokens=1, estimated=False)
    time.advance(age * DAY)
    tidy()
    assert (author.xp_entries.filter(reason="post_published").count(), ModelCall.objects.count()) == (
        entries,
        calls,
    )


def test_after_a_year_a_post_is_explained_as_on_its_first_day(world, model, time, api, client):
    author, news = (
        world.citizen(traits=KEEN),
        Stimulus.objects.create(kind="news", title="Tides", routed_at=clock.now()),
    )
    stop_browsing()
    wishes.consider(
        author, wishes.Impulse(Wish.Occasion.NEWS, 1, threshold=-1), Network.current(), stimulus=news
    )
    world.settle()
    post, staff = news.responses.get(), api(world.admin)

    def explained():
        page = client.get(f"{post.get_absolute_url()}/why", headers={"HX-Request": "true"}).content.decode()
        return (
            staff.get(f"posts/{post.pk}/why"),
            page[page.index("<dl") : page.index("</dl>")],
            reached_by(news),
        )

    before = explained()
    time.advance(365 * DAY)
    tidy()
    assert not Wish.objects.exists()
    assert explained() == before
    assert before[0]["prompt"] and before[0]["urge"] and "Urge to write" in before[1] and before[2]
