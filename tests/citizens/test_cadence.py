from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from hypothesis import example, given
from hypothesis import strategies as st

from citizens.cadence import first_due, next_due
from tests.world import START


@pytest.mark.parametrize(
    ("cadence", "minutes"),
    [("60s", 1), ("30m", 30), (" 6 Hours ", 360), ("1d", 1440), ("0 9 * * *", 1440), ("*/15 * * * *", 15)],
)
def test_a_cadence_is_an_interval_or_a_cron_line(cadence, minutes):
    assert next_due(cadence, START) == START + timedelta(minutes=minutes)


@pytest.mark.parametrize(
    ("cadence", "hours"),
    [("1w", 168), ("2 weeks", 336), ("1h30m", 1.5), ("1 day, 2 hours and 30 mins", 26.5), ("1.5h", 1.5)],
)
def test_an_interval_may_have_weeks_fractions_and_several_units(cadence, hours):
    assert next_due(cadence, START) == START + timedelta(hours=hours)
    assert first_due(cadence, START) == START


def test_an_interval_starts_due_and_a_cron_line_waits_for_its_time():
    assert [first_due(cadence, START).hour for cadence in ("6h", "0 12 * * *")] == [9, 12]


@pytest.mark.parametrize(
    "cadence",
    ["", "0m", "367d", "52w3d", "1 month", "1h30", "soon", "0 0 30 2 *", "*/0 * * * *", "61 * * * *"],
)
def test_a_cadence_that_never_comes_is_refused(cadence):
    with pytest.raises(ValidationError):
        next_due(cadence, START)


@given(st.lists(st.text("0159*/,-#LWmhd²", min_size=1, max_size=4), min_size=1, max_size=6).map(" ".join))
@example("5\N{LATIN SMALL LETTER LONG S}")
def test_any_text_is_refused_or_gives_a_later_time(cadence):
    with suppress(ValidationError):
        assert next_due(cadence, START) > START
