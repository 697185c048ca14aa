"""What is being composed, kept across restarts, and made from a message of an audited chain."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

from inspector.audit.model import Chain, Message
from inspector.values.slots import spell
from inspector.values.times import iso_time, require_time
from inspector.workbench.compose.editing import read_record
from inspector.workbench.compose.exchange import Knowledge
from inspector.workbench.keeping import KeptRows

_CONTEXT = 200  # messages before the one opened, in a chain too long to bring whole


@dataclass(slots=True)
class Draft:
    """All of it is text: what the user typed, and where it came from."""

    name: str = "Draft"
    text: str = ""
    profile: str = ""  # empty: each line's own p=
    record: str = ""
    criteria: str = ""
    clock: str = ""
    chain: str = ""  # the id of the chain that it is a copy of
    log: str = ""  # that chain's, since another log may use the same id

    def knowledge(self) -> Knowledge:
        criteria = tuple(self.criteria.replace("+", " ").split()) or None
        return Knowledge(read_record(self.record), criteria, require_time(self.clock) if self.clock else None)


def draft_from(chain: Chain, message: Message) -> tuple[Draft, int]:
    """A copy of the chain, and the row that holds the message. What is not a delivered line is a comment."""
    rows: list[str] = []
    row = 0
    for other in chain.messages[max(0, message.at - _CONTEXT) : message.at + _CONTEXT]:
        text = other.entry.text
        if other is message:
            row = len(rows)
        if other.line is not None and (other.entry.delivered or other is message):
            rows.append(" ".join(text.splitlines()))
        else:
            label = "refused: " if other.line is not None else ""
            rows.extend(f"# {label}{part}" for part in text.splitlines() or [""])
    record = {key: spell(chain.baseline[key]) for key in chain.baseline if key in chain.from_record}
    words = " ".join(f"{key}={value}" for key, value in record.items())
    title = f"{Path(chain.origin(message).source).name}, line {message.entry.line}"
    clock = iso_time(message.entry.time) if message.entry.time is not None else ""
    profile = "" if chain.profile.is_core else chain.profile.name
    return Draft(title, "\n".join(rows), profile, words, "", clock, chain.id, chain.source), row


class DraftFile:
    def __init__(self, path: Path) -> None:
        self._rows = KeptRows(path, lambda row: all(isinstance(value, str) for value in row.values()))

    def load(self) -> list[Draft]:
        return [
            Draft(**{f.name: row[f.name] for f in fields(Draft) if f.name in row}) for row in self._rows.found
        ]

    def save(self, drafts: list[Draft]) -> None:
        self._rows.keep(list(map(asdict, drafts)))
