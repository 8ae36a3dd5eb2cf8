import json
from pathlib import Path

import pytest

from citizens.personality import TRAIT_NAMES, Level
from runtime import clock
from tests.api import INVALID

VECTORS = json.loads((Path(__file__).parent / "personality" / "personality.json").read_bytes())
ABOUT = VECTORS["about"]


def assert_agrees(reply, vector, *names):
    for name in set(names) & set(vector):
        assert reply[name] == pytest.approx(vector[name], abs=ABOUT["tolerance"]), (name, vector)


def test_previews_reproduce_the_recorded_vectors(api):
    for case in VECTORS["cases"]:
        traits = dict(zip(TRAIT_NAMES, case["traits"], strict=True))
        reply = api().post("personality/preview", {"traits": traits})
        assert_agrees(reply, case, "default_mood", "allowed_moods", "sensitivity")
        assert_agrees(reply, case["baseline"], "pad", "label", "energy", "enclave_count")
        assert reply["baseline"] == reply["pad"]
        assert [reply["derived"][name] for name in ABOUT["derived_order"]] == pytest.approx(case["derived"])
        for vector in case["situations"] + case["emoji"]:
            post = {name.replace("yC", "y_c"): value for name, value in vector["post"].items()}
            reply = api().post("personality/preview", {"traits": traits, "pad": vector["pad"], "post": post})
            reply["action_probabilities"] = [reply["action_probabilities"][n] for n in ABOUT["action_order"]]
            reply["affinities"] = [reply["emoji_affinities"][n] for n in ABOUT["emoji_order"]]
            assert_agrees(
                reply, vector, "label", "energy", "enclave_count", "action_probabilities", "affinities"
            )


def test_numbers_out_of_range_are_clamped(api):
    wild = {"traits": {"openness": 7}, "pad": [-9, 9, 0], "post": {"relevance": 5, "reply_count": -(10**400)}}
    tame = {"traits": {"openness": 1}, "pad": [-1, 1, 0], "post": {"relevance": 1, "reply_count": 0}}
    assert api().post("personality/preview", wild) == api().post("personality/preview", tame)


def test_a_preset_supplies_the_traits_left_out(api):
    preset = api().get("personality/presets")["CREATIVE_THINKER"]
    reply = api().post("personality/preview", {"preset": "CREATIVE_THINKER", "traits": {"openness": 0}})
    assert reply["traits"] == {**preset, "openness": 0}
    api().post("personality/preview", {"preset": "WIZARD"}, refused=INVALID)


def test_a_decision_follows_its_seed_and_states_its_probability(api, world):
    world.citizen("Ada")
    question = {"post": {"relevance": 0.8}, "seed": 4}
    decision = api().post("personality/decide", question)
    chances = api().post("personality/preview", {"post": question["post"]})["action_probabilities"]
    assert decision["probability"] == pytest.approx(chances[decision["action"]])
    assert f"{decision['probability']:.0%}" in decision["reasoning"]
    assert api().post("citizens/ada/decide", question) == decision


def test_a_delta_is_scaled_by_emotionality_and_recorded(api, world):
    world.citizen("Ada", traits={"emotionality": 0.8})
    before = api().get("citizens/ada/mood")
    after = api(world.admin).post("citizens/ada/mood", {"delta": [0.2, 0, 0], "cause": "Good news"})
    assert before["pad"] == before["baseline"] == after["baseline"]
    assert after["pad"][0] - before["pad"][0] == pytest.approx(0.2 * 1.14)
    api(world.admin).post("citizens/ada/mood", {"delta": [1], "cause": "Too few"}, refused=INVALID)
    api(world.admin).post("citizens/ada/mood", {"delta": [0, 0, 0], "cause": ""}, refused=(400, "empty"))
    assert api().each("citizens/ada/mood/history", "cause") == ["Good news"]


def test_multiplied_xp_levels_a_citizen_up_until_the_multiplier_lapses(api, world, time):
    world.citizen("Ada", level=Level.NEWCOMER)
    admin, until = api(world.admin), clock.after(hours=1).isoformat()
    assert admin.put("citizens/ada/multiplier", {"multiplier": 12, "until": until})["multiplier"] == 12
    assert admin.post("citizens/ada/xp", {"reason": "post_published"}) == {
        "xp_awarded": 1200,
        "total_xp": 1200,
        "leveled_up": True,
        "previous_level": 1,
        "new_level": 2,
    }
    time.advance(3601)
    summary, perks = api().get("citizens/ada/progression"), api().get("citizens/ada/perks")
    assert (summary["xp_to_next"], summary["progress_percent"], summary["multiplier"]) == (800, 47, 1)
    assert len(perks) == 12 and [perk for perk in perks if perks[perk]] == summary["perks"]
    assert api().each("citizens/ada/xp", "amount") == [1200]
    assert api().each("citizens/ada/level-ups", "new_perks") == [["can_reply", "custom_avatar"]]


def test_bad_rewards_and_multipliers_are_refused(api, world):
    world.citizen("Ada")
    api(world.admin).post("citizens/ada/xp", {"reason": "charm"}, refused=INVALID)
    api(world.admin).put("citizens/ada/multiplier", {"multiplier": -1}, refused=INVALID)
    for until in ("soon", "2001-01-01T00:00Z", "2040-01-01T00:00", "9999-12-31T23:59-12:00"):
        api(world.admin).put("citizens/ada/multiplier", {"multiplier": 2, "until": until}, refused=INVALID)
