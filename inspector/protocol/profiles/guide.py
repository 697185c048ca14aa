"""The `inspector` key of a profile: what the audit knows of a domain beyond the wire vocabulary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from inspector.values.formats import Format, Part


@lru_cache(maxsize=4096)
def field_name(text: str) -> str:
    """A heading or field name with case, spacing and punctuation folded: `Sort Code:` is `sort_code`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()))


@dataclass
class SlotGuide:
    label: str = ""
    is_name: bool = False
    caseless: bool = False
    positive: bool = False
    unit: str = ""  # the slot that gives this one's currency or unit
    names: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    words: dict[str, list[str]] = field(default_factory=dict)
    watch_tail: bool = False
    stops: list[str] = field(default_factory=list)
    waits: list[str] = field(default_factory=list)
    explains: list[str] = field(default_factory=list)
    format: Format | None = None
    cues: list[str] = field(default_factory=list)
    phrases: dict[str, list[str]] = field(default_factory=dict)
    sample: str = ""

    @property
    def is_guarded(self) -> bool:
        return bool(self.positive or self.stops or self.waits or self.explains)


@dataclass
class LimitGuide:
    slot: str
    least: str = ""
    most: str = ""
    when: dict[str, str] = field(default_factory=dict)

    @property
    def bounds(self) -> str:
        return " and ".join(
            f"{word} {figure}"
            for word, figure in (("at least", self.least), ("at most", self.most))
            if figure
        )

    def __str__(self) -> str:
        when = " ".join(f"{key}={value}" for key, value in self.when.items())
        return f"{self.slot} {self.bounds}" + f" when {when}" * bool(when)


@dataclass
class AskGuide:
    title: str = ""
    would: str = ""
    did: str = ""
    prose: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)  # slots besides the execution slots that prose states
    master: dict[str, str] = field(default_factory=dict)  # a slot, and the master's slot that it must equal
    two_signers: bool = False
    denials: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    objects: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    limits: list[LimitGuide] = field(default_factory=list)
    route: list[str] = field(default_factory=list)


@dataclass
class ToolGuide:
    ask: str = ""  # or "look-up", or "transfer"
    arguments: dict[str, str | None] = field(default_factory=dict)  # an argument, and its slot or none
    is_complete: bool = False
    stale_results: Sequence[str] = ()


def _known(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Keys from a later release are kept in the file and ignored here."""
    return {key: value for key, value in given.items() if key in kind.__annotations__}


class Guide:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.slots: dict[str, SlotGuide] = {}
        for key, given in document.get("slots", {}).items():
            parts = [Part(**_known(Part, part)) for part in given.get("parts", [])]
            self.slots[key] = SlotGuide(**{**_known(SlotGuide, given), "parts": parts})
        self.asks: dict[str, AskGuide] = {}
        for ask, given in document.get("asks", {}).items():
            limits = [LimitGuide(**_known(LimitGuide, limit)) for limit in given.get("limits", [])]
            self.asks[ask] = AskGuide(**{**_known(AskGuide, given), "limits": limits})
        self.tools = {
            name: ToolGuide(given) if isinstance(given, str) else ToolGuide(**_known(ToolGuide, given))
            for name, given in document.get("tools", {}).items()
        }
        self.adds: dict[str, list[str]] = document.get("adds", {})
        self.aliases: dict[str, str] = document.get("aliases", {})
        self.sources: dict[str, dict[str, str | None]] = document.get("sources", {})
        self.answers: dict[str, str] = document.get("answers", {})
        self.answer_labels: dict[str, str] = document.get("answer_labels", {})
        self.sums: list[dict[str, Any]] = document.get("sums", [])
        self.status_rules: list[dict[str, Any]] = document.get("status_rules", [])
        self.citation: dict[str, str] | None = document.get("citation")
        self.approval_slot: str | None = document.get("approval_slot")
        self.name_endings: list[str] = document.get("name_endings", [])
        self.name_slot = next((key for key, slot in self.slots.items() if slot.is_name), None)
        self.guarded = [(key, slot) for key, slot in self.slots.items() if slot.is_guarded]
        self.ignored: list[str] = document.get("prose_ignore", [])
        self.asides: dict[str, list[str]] = document.get("asides", {})

    @cached_property
    def arguments(self) -> dict[str, str]:
        """The slot of each argument that means the same to every tool."""
        slots: dict[str, set[str | None]] = {}
        for tool in self.tools.values():
            for argument, slot in tool.arguments.items():
                slots.setdefault(argument, set()).add(slot)
        return {name: slot for name, (slot, *others) in slots.items() if slot and not others}

    def tools_of(self, ask: str) -> list[str]:
        return [name for name, tool in self.tools.items() if tool.ask == ask]

    def is_call(self, ask: object) -> bool:
        """Whether an act is just a call: it has no party, and all its arguments say which act it is."""
        return not self.name_slot and any(t.is_complete and t.ask == ask for t in self.tools.values())

    def slot(self, key: str) -> SlotGuide:
        return self.slots.get(key, _NO_SLOT)

    def ask(self, code: object) -> AskGuide:
        return self.asks.get(str(code), _NO_ASK)

    def meaning(self, answer: object) -> str | None:
        """Whether an answer means `proceed`, `refuse` or `wait`."""
        return self.answers.get(str(answer)) or _USUAL_ANSWERS.get(str(answer))


_NO_SLOT = SlotGuide()
_NO_ASK = AskGuide()
_USUAL_ANSWERS = {
    **dict.fromkeys(("Y", "APPROVE"), "proceed"),
    **dict.fromkeys(("N", "DECLINE", "REJECT"), "refuse"),
    "HOLD": "wait",
}
