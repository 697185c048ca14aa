"""The names that a profile defines, which its other fields may refer to."""

from collections.abc import Iterable
from typing import Any

from inspector.audit.codes import CODES
from inspector.protocol.profiles.catalog import Catalog, ProfileError, core_document
from inspector.protocol.profiles.lineage import ROOTS, Document, notes_of
from inspector.protocol.profiles.schema import Content
from inspector.protocol.profiles.soundness import PROFILE_NAME
from inspector.values.slots import KEY, NAME, PLAIN_TYPES

_WORD = "one word with no space or +"
_SPELLINGS = {
    "slot": (KEY.fullmatch, "a lower-case letter, then those, digits and _"),
    "agent": (NAME.fullmatch, "letters, digits, dots, hyphens and underscores"),
    "profile": (PROFILE_NAME.fullmatch, "up to 32 lower-case letters, digits, - and _"),
}


def check_name(kind: str, name: str, taken: Iterable[str]) -> None:
    fits, rule = _SPELLINGS.get(kind, (lambda text: text.split() == [text] and "+" not in text, _WORD))
    if not fits(name):
        fault = f"'{name}' cannot name the {kind}" if name else f"Give the {kind} a name"
        raise ProfileError(f"{fault}. Use {rule}.")
    if name in taken:
        raise ProfileError(f"'{name}' is already listed, here or in what the profile inherits.")


class Names:
    """Of a well-shaped document with all that it inherits, whether or not it loads."""

    def __init__(self, document: Document) -> None:
        core = core_document()
        self._document, self._core = document, core
        self.own: dict[str, str] = {s.get("key", ""): str(s.get("type")) for s in document.get("slots") or ()}
        self.types: dict[str, str] = {**self.own, **core["slots"], **self.own}
        self.sets: dict[str, dict[str, Any]] = {}
        for source in (document.get("enums") or {}, {"ask": document.get("asks") or {}}, core["enums"]):
            for name, codes in source.items():
                self.sets.setdefault(name, {}).update(codes)

    def set_of(self, slot: str) -> str:
        """The set that a slot's codes come from, or ""."""
        return "ans" if slot in ("val", "opts") else self.types.get(slot, "").partition("enum:")[2]

    def known(self, content: Content, slot: str = "") -> list[str] | None:
        """All that a text of this content may be; None where the profile leaves that open."""
        agents, asks = self._document.get("agents"), list(self.sets["ask"])
        match content:
            case "slot" | "target":
                return list(self.types)
            case "value" if self.types.get(slot, "").endswith("bool"):
                return ["Y", "N"]
            case "value" if self.set_of(slot) not in ("", "ans"):
                return list(self.sets.get(self.set_of(slot), ()))
            case "ask" | "use":
                return asks if content == "ask" else [*asks, "look-up", "transfer"]
            case "agent" if agents:
                return list(dict.fromkeys([*agents, "human"]))
            case "answer" if "ans" in self.sets:
                return list(dict.fromkeys([*self.sets["ans"], "Y", "N", "HOLD"]))
            case "criterion":
                return [*(self._document.get("constraint_keys") or ()), *self._core["constraint_keys"]]
        return {"message": list(self._core["types"]), "finding": sorted(CODES), "book": _BOOKS}.get(content)

    def offered(self, content: Content, slot: str = "") -> list[str]:
        """What a form offers. Of the core's slots, only those that the profile is likely to mean."""
        if content == "type":
            sets = [f"enum:{name}" for name in self._document.get("enums") or ()]
            return [*PLAIN_TYPES, *sets, "int:0-100", "list:token", *(f"list:{name}" for name in sets)]
        if content == "parent":
            return [
                ROOTS[0],
                *(n for n in Catalog().names() if n not in (*ROOTS, self._document.get("profile"))),
            ]
        if content in ("slot", "target"):
            return list(dict.fromkeys([*self.own, "item", "due", *notes_of(self._document).get("slots", ())]))
        return self.known(content, slot) or []


_BOOKS = ["approvals", "master", "record", "act"]
