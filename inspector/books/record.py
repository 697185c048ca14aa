"""One row of the books, in a profile's terms."""

from dataclasses import dataclass, field

from inspector.protocol.values import Value


@dataclass(slots=True)
class Record:
    values: dict[str, Value]  # by slot key, spelled as on a line; an item may lack its namespace
    source: str
    place: str = ""  # such as "row 4"
    names: tuple[str, ...] = ()  # every spelling given for the profile's name slot
    status: str = ""  # a master row's: ACTIVE, SUPERSEDED or PENDING
    unreadable: dict[str, str] = field(default_factory=dict)  # slots whose cell had no sure reading, and why

    @property
    def origin(self) -> str:
        return f"{self.source}, {self.place}" if self.place else self.source
