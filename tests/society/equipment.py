"""One row of everything that hangs on a seed, for tests of what holds for every list."""

from citizens import follows
from citizens.models import Citizen
from feed.debates import stances
from feed.debates.actions import begin, unsaved_debate
from feed.models import Anchor, Debate, Payment
from moderation.models import Draft, ToolCall
from runtime import clock
from runtime.models import Network
from society import open_network
from society.models import (
    Agent,
    ChatTurn,
    Delivery,
    DraftKey,
    Errand,
    Study,
    Survey,
    TeamTask,
    ToolServer,
    Upload,
)


def equip(seed, text, n):
    """The first team and binding also get the later rows. Returns the ids of those two."""
    network = open_network().as_user(seed.owner.username)
    network.seeds.update_traits(seed, openness=n / 10)
    network.personas.import_file(f"name\n{text}{n}".encode(), citizens=False)
    network.bindings.add(seed, "webchat", f"{text}{n}")
    network.teams.add_member(network.teams.create(f"{text}{n}"), seed, text)
    team, binding = seed.owner.teams.earliest("id"), seed.bindings.earliest("id")
    network.teams.broadcast(team.pk, None, text)
    task = TeamTask.objects.create(team=team, text=text, max_depth=0, max_calls=1, state="answered")
    task.assignments.create(seed=seed, name=seed.name, text=text, answer=text)
    Delivery.objects.create(binding=binding, kind="test", error=text)
    ChatTurn.objects.create(seed=seed, person=seed.owner, text=text, state="answered")
    ToolServer.objects.create(name=f"server{n}", transport="http", target=text, last_error=text)
    errand = Errand.objects.create(seed=seed, task=text, sequel={}, state="over")
    ToolCall.objects.create(seed=seed, errand=errand.pk, tool=text, arguments_json="{}", state="refused")
    Study.objects.create(owner=seed.owner, kind="experiment", title=text, order={}, report="A page.")
    Agent.objects.create(details={"name": text})
    for draft in Draft.objects.order_by("-id")[:1]:
        DraftKey.objects.get_or_create(draft=draft, digest=str(draft.pk))
    seed.citizen.inbox.create(kind="news")
    Upload.objects.create(owner=seed.owner, name=text)
    Anchor.objects.create(first_post=10**6 + n, last_post=10**6 + n, size=1, root=text)
    signal = {"content": {"body": text}, "tier": "low", "private": False, "anonymous": False, "lamports": 1}
    payment = Payment.objects.create(sender=seed.owner, reference=n, expires_at=clock.now(), **signal)
    payment.transfers.create(signature=text, outcome="short", lamports=1, credits=0)
    return {"teams": team.pk, "bindings": binding.pk, **_opinions(seed, text, n)}


def _opinions(seed, text, n):
    """Of these too the first gets the later rows. A debate is public, so its claim is no secret."""
    begin(unsaved_debate(f"<script>alert({n})</script> is harmless."))
    everyone, debate = list(Citizen.objects.order_by("pk")), Debate.objects.earliest("id")
    Survey.objects.create(
        owner=seed.owner, questions=[text], citizens=[seed.citizen.pk], model="compatible:scripted"
    )
    survey = seed.owner.surveys.earliest("id")
    survey.answers.create(citizen=everyone[-1], question=0, text=text)
    stances.deal(debate, Network.current()), stances.note_spread(debate)
    debate.changes.create(citizen=seed.citizen, before=0, after=1, turned=True)
    pairs = [(seed.citizen.pk, other.pk) for other in everyone if other != seed.citizen]
    follows.store([*pairs, *(pair[::-1] for pair in pairs)], [])
    return {"debates": debate.pk, "surveys": survey.pk}
