"""An auditor's note on a finding."""

from inspector.audit.model import Chain
from ui.holds.desk import desk_of
from ui.shell.session import Session


def notes_on(session: Session, chain: Chain) -> dict[int, list[str]]:
    """By index into the chain's findings. `ledger_changed` follows once the ledger has been verified."""
    history = desk_of(session).history
    if history is None or not history.notes:
        return {}
    from inspector.signoff.holds.notes import notes_by_finding
    from inspector.signoff.holds.queue import holding_in

    return notes_by_finding(history, chain, holding_in(session.workspace) if session.workspace else None)
