"""The security layers of one seed: those that its owner chose, and those that the admin requires."""

from collections.abc import Sequence

from citizens.models import Seed
from feed.classifier import Verdict, classify
from runtime.models import Network

from . import auditing, fixed_checks


def screen_input(seed: Seed, text: str) -> Verdict:
    """A clean verdict, if the layer is off for this seed."""
    return classify(text) if seed.security_under(Network.current()).input_classifier else Verdict()


def audit_output(seed: Seed, text: str, rules: Sequence[str] = ()) -> list[str]:
    """Why to hold what a seed wrote. May call a model, so never call this in a transaction."""
    return audit_on_record(seed, text, rules)[0]


def audit_on_record(seed: Seed, text: str, rules: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The reasons, and how each part of the audit went, for `Draft.layers`."""
    if not seed.security_under(Network.current()).output_audit:
        return [], {"fixed_checks": "off", "auditor": "off"}
    if faults := fixed_checks.faults(text, [seed.prompt]):
        # It is held anyway, and a secret should not be sent to one more provider.
        return faults, {"fixed_checks": "held", "auditor": "skipped"}
    flags = auditing.audit(seed, text, rules)
    if flags is None:
        return [], {"fixed_checks": "passed", "auditor": "none"}
    auditor = "passed" if not flags else "no_verdict" if flags[0].startswith(auditing.NO_VERDICT) else "held"
    return flags, {"fixed_checks": "passed", "auditor": auditor}
