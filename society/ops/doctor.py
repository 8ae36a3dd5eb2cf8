"""What `wunderland doctor` looks at. It changes no status, since its settings may not be the server's."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.db import DatabaseError, connection

from citizens import damage
from citizens.inference import budgets, health
from citizens.inference.availability import Availability
from feed import polling
from feed.models import Source
from feed.provenance.anchoring import anchors_affordable
from runtime import commands, meaning
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.llm.cache import on_disk
from runtime.llm.choice import why_chosen
from runtime.models import Job, Network, Status
from runtime.solana import node
from runtime.solana.keys import in_sol
from society.models.tools import ToolServer

from . import scheduler, solana_status

_SETTINGS_FIX = "Settings are in the environment or the data folder's .env; restart after changing them."


class Finding(NamedTuple):
    part: str
    state: Literal["ok", "note", "problem"]
    detail: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    database = _database()
    yield database
    yield _broker()
    if database.state == "problem":
        return
    network = Network.current()
    yield from _models(network)
    yield _embeddings()
    yield _scheduler(network)
    yield from map(_set_aside, damage.listed())
    yield from _sources()
    yield from _chain(solana_status.report())
    yield from map(_tool_server, ToolServer.objects.filter(is_active=True).order_by("name"))


def _database() -> Finding:
    try:
        if not commands.is_migrated():
            return Finding(
                "database", "problem", "It is not set up for this version.", "Run `wunderland init`."
            )
        return Finding("database", "ok", f"{connection.display_name}, up to date.")
    except DatabaseError as error:
        fix = "Check DATABASE_URL, or restore the data folder from a backup."
        return Finding("database", "problem", str(error).strip().partition("\n")[0], fix)


def _broker() -> Finding:
    from celery import current_app
    from kombu.exceptions import OperationalError

    if not settings.REDIS_URL:
        return Finding("broker", "ok", "None is needed: `up` runs the jobs itself.")
    try:
        with current_app.connection_for_write(connect_timeout=5) as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        if "certificate verify failed" in str(error):
            fix = "Check the host in REDIS_URL, and for a private authority add ?ssl_ca_certs=FILE."
            return Finding("broker", "problem", "Its certificate could not be verified.", fix)
        return Finding("broker", "problem", "It cannot be reached.", "Start Redis, or correct REDIS_URL.")
    return Finding("broker", "ok", "It answers.")


def _models(network: Network) -> Iterator[Finding]:
    availability = Availability(network)
    if availability.names[0] == "none":
        yield Finding("model", "note", current.NO_MODEL, "Set WUNDERLAND_LLM for citizens to write.")
    else:
        yield from (_model(name, availability) for name in availability.names)
    if why := why_chosen(settings.WUNDERLAND_LLM):
        yield Finding("model choice", "note", why)


def _model(name: str, availability: Availability) -> Finding:
    try:
        model = current.named(name)
        if not model.url and not on_disk(name.partition(":")[2]):
            if (status := availability.status(name)).state == Status.State.FAILED:
                raise ModelError(status.detail)
            return Finding("model", "note", f"{name} is not downloaded yet.", "It is, when first needed.")
        model.prepare(lambda sentence: None)
        if spent := availability.shortfall(name, None):
            raise budgets.OverBudget(spent)
        health.try_out(model)
    except budgets.OverBudget as error:
        return Finding(
            "model", "problem", f"{name}: {error}", "Wait, or raise it in admin's Network settings."
        )
    except ModelError as error:
        fix = "Wait and try again, or check the server." if error.retry else _SETTINGS_FIX
        return Finding("model", "problem", f"{name}: {error}", fix)
    if (status := availability.status(name)).state == Status.State.FAILED:
        fix = "Press Test on admin's Status page, or restart the server if the settings have changed."
        detail = f"{name} answers here, but last failed for the server. {status.detail}"
        return Finding("model", "note", detail, fix)
    budget = budgets.in_a_line(model, availability.tariff(name), availability.network)
    return Finding("model", "ok", f"{name} answers. Budget: {budget}.")


def _embeddings() -> Finding:
    if not meaning.is_wanted():
        return Finding("embeddings", "ok", "Switched off: citizens go by keywords.")
    status = Status.objects.filter(part="embeddings").first()
    if status and status.state == Status.State.FAILED:
        fix = "Let the server reach the Hugging Face hub, or set WUNDERLAND_EMBEDDINGS=off."
        return Finding("embeddings", "problem", status.detail, fix)
    if status and status.state == Status.State.READY:
        return Finding("embeddings", "ok", "The server loaded the model when it last tried.")
    return Finding("embeddings", "note", "The server has not loaded the model yet.")


def _scheduler(network: Network) -> Finding:
    if failed := Job.objects.filter(state=Job.State.FAILED).count():
        return Finding(
            "scheduler", "problem", f"Failed jobs: {failed}.", "Read and retry them on admin's Status page."
        )
    if not scheduler.is_running():
        return Finding("scheduler", "note", "It is not running.", f"Start {scheduler.what_runs_it()}.")
    if network.paused:
        return Finding("scheduler", "note", "The network is paused.", "Resume it on admin's Status page.")
    return Finding("scheduler", "ok", "It is running.")


def _set_aside(citizen: damage.Aside) -> Finding:
    detail = f"@{citizen.handle} is set aside. {citizen.detail}"
    return Finding("citizens", "problem", detail, "Press Repair on admin's Status page.")


def _tool_server(server: ToolServer) -> Finding:
    """As the workers last found it. Asking here would start its program with other settings than theirs."""
    if server.last_error:
        fix = "Correct it in admin, under MCP servers, and list its tools again."
        return Finding("tools", "problem", f"{server.name}: {server.last_error}", fix)
    if server.listed_at is None:
        return Finding("tools", "note", f"{server.name} has not listed its tools yet.")
    return Finding("tools", "ok", f"{server.name} answered when it was last asked.")


def _sources() -> Iterator[Finding]:
    sources = list(Source.objects.filter(is_active=True).order_by("id"))
    if not settings.WUNDERLAND_NEWS:
        yield Finding("sources", "note", "WUNDERLAND_NEWS is off, so none was asked.")
    elif not sources:
        yield Finding("sources", "note", "There are none.", "Add one in admin, under Sources.")
    else:
        running = scheduler.is_running()
        # A running server has asked already, and a site such as arXiv minds being asked twice.
        unasked = [source for source in sources if not (running and source.last_polled_at)]
        faults = polling.faults_of(unasked)
        for source in sources:
            error = faults.get(source.pk, source.last_error)
            if error:
                fix = "Check its address, or switch it off in admin, under Sources."
                yield Finding("sources", "problem", f"{source.name}: {error}", fix)
            else:
                yield Finding("sources", "ok", f"{source.name} answers.")


def _chain(report: dict[str, Any]) -> Iterator[Finding]:
    if report["wrong_secret"]:
        yield Finding("signing", "problem", report["wrong_secret"])
    payments, anchoring = report["payments"], report["anchoring"]
    if not (payments or anchoring):
        yield Finding("chain", "ok", "None is set: posts are signed, and signals are paid in credits.")
        return
    try:
        yield Finding("chain", "ok", f"The node answers, and is on {node.cluster()}.")
        if anchoring:
            yield _fee_key(anchoring["address"])
    except node.NodeError as error:
        yield Finding("chain", "problem", str(error), "Check SOLANA_RPC_URL. Until then, work only waits.")
    if payments:
        counts = "Waiting: {waiting:,}. Released: {released:,}. Credited without a signal: {astray:,}."
        yield _work("payments", payments, f"{in_sol(payments['received'])} SOL received. {counts}")
    if anchoring:
        yield _work("anchoring", anchoring, "Anchors: {anchors:,}. Posts waiting: {unanchored:,}.")


def _fee_key(address: str) -> Finding:
    affordable = anchors_affordable(lamports := node.balance(address))
    detail = f"It has {in_sol(lamports)} SOL, enough for {affordable:,} anchors."
    if affordable >= solana_status.LOW_ANCHORS:
        return Finding("fee key", "ok", detail)
    return Finding("fee key", "note" if affordable else "problem", detail, f"Send SOL to {address}.")


def _work(part: str, report: dict[str, Any], figures: str) -> Finding:
    status: Status = report["status"]
    detail = figures.format_map(report)
    if status.detail:
        state: Literal["problem", "note"] = "problem" if status.state == Status.State.FAILED else "note"
        return Finding(part, state, f"{detail} Last fault: {status.detail}")
    if report["trouble"]:
        return Finding(
            part, "problem", report["trouble"], "It is tried again by itself; another node may do better."
        )
    return Finding(part, "ok", detail)
