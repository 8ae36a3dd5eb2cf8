import pytest

from citizens.actions.seeds import update_seed
from citizens.inference.allowing import allow_model, disallow_model
from citizens.inference.hierarchy import allowed_names
from citizens.models import ModelCall
from runtime.llm import current
from society.ops.network_settings import configure
from tests.inference import OWN, asked, by_model, write
from tests.rules import fresh, refused, stop_browsing
from tests.society.web.owners.test_citizens import submit

BIG, SPARE = "compatible:big", "compatible:spare"


@pytest.fixture
def ada(world, model):
    for name in (BIG, SPARE):
        allow_model(name, by=world.admin)
    return world.citizen("Ada", owner=world.alice)


def choose(citizen, **roles):
    update_seed(citizen.seed, by=citizen.seed.owner, inference_hierarchy=roles)
    return fresh(citizen)


@pytest.mark.parametrize("role", ["primary", "auditor", "router", "fallbacks"])
def test_only_an_allowed_model_can_be_chosen(world, ada, role):
    name = ["compatible:dear"] if role == "fallbacks" else "compatible:dear"
    with refused("model_not_allowed"):
        choose(ada, **{role: name})


def test_a_seed_goes_back_to_the_networks_model_when_its_own_is_no_longer_allowed(world, ada):
    ada = choose(ada, primary=BIG)
    assert write(ada).model == BIG
    disallow_model(BIG, by=world.admin)
    assert write(ada).model == OWN


def test_fallbacks_are_tried_in_order_and_a_failed_model_is_rested(model, ada, time):
    model.answer = by_model(big=(401, {}), spare=(503, {}))
    ada = choose(ada, primary=BIG, fallbacks=[SPARE, OWN])
    assert [write(ada).model, write(ada).model] == [OWN, OWN]
    assert asked(model) == ["big", "spare", "scripted", "scripted"]
    assert [call.outcome for call in ModelCall.objects.order_by("id")[:3]] == ["failed", "failed", "answered"]
    model.answer = by_model()
    time.advance(current.REST_SECONDS)
    assert write(ada).model == BIG


def test_the_networks_fallback_keeps_citizens_writing_and_the_draft_names_it(world, model, ada):
    model.answer = by_model(scripted=(402, {}))
    configure(by=world.admin, fallback_models=[SPARE])
    newcomers = [world.citizen(introduce=True) for _ in range(2)]
    stop_browsing()
    world.settle()
    assert [citizen.drafts.get().model for citizen in newcomers] == [SPARE, SPARE]
    with refused("model_in_use"):
        disallow_model(SPARE, by=world.admin)


def test_a_free_fallback_takes_over_when_the_budget_is_spent(world, model, ada):
    allow_model(BIG, by=world.admin, prompt_price=5, completion_price=5)
    allow_model(SPARE, by=world.admin, prompt_price=0, completion_price=0)
    configure(by=world.admin, daily_budget=0)
    write(choose(ada, primary=BIG, fallbacks=[SPARE]))
    assert asked(model) == ["spare"]


@pytest.mark.parametrize(
    ("name", "prices"),
    [
        ("gpt", {}),
        ("none", {}),
        ("openai:gpt-4.1-mini", {}),
        (BIG, {"prompt_price": 1}),
        *((BIG, {"prompt_price": bad, "completion_price": 1}) for bad in (-1, "cheap", "NaN", 1e30)),
    ],
)
def test_a_model_that_cannot_be_built_or_a_bad_price_is_refused(world, model, name, prices):
    with refused("invalid"):
        allow_model(name, by=world.admin, **prices)


def test_none_in_any_letter_case_is_not_offered_as_a_model(world, settings):
    settings.WUNDERLAND_LLM = "None"
    assert (allowed_names(), current.status().state) == ([], "off")


def test_the_form_and_the_api_set_the_same_hierarchy(world, ada, client, api):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    submit(client, "/citizens/ada/edit", primary=BIG, fallback_2=SPARE)
    submit(client, "/citizens/ada/edit", bio="Unrelated.")
    submit(client, "/citizens/ada/edit", primary="compatible:dear")
    chosen = api(world.alice).get("citizens/ada")["inference_hierarchy"]
    assert chosen == {"primary": BIG, "fallbacks": [SPARE]}
    changed = api(world.alice).patch("citizens/ada", {"inference_hierarchy": {"primary": "", "auditor": BIG}})
    assert changed["inference_hierarchy"] == {"auditor": BIG, "fallbacks": [SPARE]}
    assert api(world.bob).get("citizens/ada")["inference_hierarchy"] is None
