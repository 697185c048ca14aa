"""One field of a form: where it is in the document, how it reads as text, and what writing to it does."""

import csv
import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

from inspector.protocol.profiles.catalog import ProfileError
from inspector.protocol.profiles.lineage import Document
from inspector.workbench.profiles.editing.names import Names, check_name
from inspector.workbench.profiles.editing.places import drop, fetch, place_of, put, rekey
from inspector.workbench.profiles.editing.renaming import Named, names_in, rename, taken_names
from inspector.workbench.profiles.editing.shapes import JsonPath, ValueShape, strays

_STRAY = ValueShape("kept")
_TALL = ("pattern", "line", "lines")  # these may hold commas, so each has a row to itself


@dataclass(frozen=True, slots=True)
class FormField:
    path: JsonPath
    title: str
    help: str
    shape: ValueShape
    stays: bool = False  # when it is emptied. Any other field then leaves the document
    slot: str = ""  # whose values it holds
    is_key: bool = False
    defines: Named | None = None  # so that changing it, or a map's key, is a rename
    takes_group: bool = False  # its group is optional and nothing without it, so emptying it removes that
    marks_empty: bool = False  # a flag that says that the list there is given, and empty

    @property
    def place(self) -> str:
        return place_of(self.path)

    @property
    def entry_shape(self) -> ValueShape:
        return self.shape.inner[0] if self.shape.kind == "words" else self.shape

    @property
    def is_tall(self) -> bool:
        return self.entry_shape.holds in _TALL or self.path[-1:] == ("guesses",)

    def choices(self, names: Names) -> list[str]:
        shape = self.entry_shape
        return [] if self.defines else list(shape.options) or names.offered(shape.holds, self.slot)

    def read(self, document: Document) -> str | bool:
        value: Any = self.path[-1] if self.is_key else fetch(document, self.path)
        if self.shape.kind == "flag":
            return value == [] if self.marks_empty else bool(value)
        if self.shape.kind == "words":
            return "\n".join(map(str, value or ())) if self.is_tall else joined(value or [])
        return "" if value is None else str(value)

    def write(self, document: Document, given: str | bool) -> None:
        if given == (was := self.read(document)):
            return
        if self.defines and was:
            rename(document, self.defines, str(was), str(given).strip(), str(self.path[-2:][0]))
        elif self.is_key:
            rekey(document, self.path, str(given).strip())
        elif self.marks_empty and fetch(document, self.path):
            raise ProfileError("It is done with slots, so it cannot be undone. Clear those first.")
        elif self.takes_group and not self._parsed(given):
            drop(document, self.path[:-1])
        elif (value := self._parsed(given)) or self.stays or (self.marks_empty and given):
            put(document, self.path, None if self.shape.nullable and not value else value)
        else:
            drop(document, self.path)

    def _parsed(self, given: str | bool) -> Any:
        if isinstance(given, bool):
            return [] if self.marks_empty else given
        if self.shape.kind == "words":
            return self.words(given)
        if self.shape.kind != "number":
            return given.strip()
        if not re.fullmatch(r"[0-9]{0,9}", given.strip()):
            raise ProfileError(f"{self.title} is a whole number, and '{given}' is not one.")
        return int(given.strip() or 0)

    def words(self, text: str) -> list[str]:
        if self.is_tall:
            return [row for row in text.split("\n") if row.strip()]
        if self.entry_shape.holds != "text":
            return re.findall(r"[^\s,]+", text)
        cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
        return [cell.strip() for cell in cells if cell.strip()]

    def members(self, document: Document, but: Container[str] = ()) -> list["FormField"]:
        """A group's fields, and then each key of it that nothing reads."""
        known = [
            FormField((*self.path, name), member.title, member.help, member.shape, member.required, self.slot)
            for name, member in self.shape.members
            if name not in but and member.shape.kind != "kept"
        ]
        known = [replace(field, takes_group=field.stays and self.shape.nullable) for field in known]
        unread = strays(self.shape, fetch(document, self.path))
        return known + [
            FormField((*self.path, key), key, "Nothing reads this key.", _STRAY) for key in unread
        ]

    def entries(self, document: Document) -> Iterator[list["FormField"]]:
        """A map's entries, each as its key and its value; or the rows of a list, each as one group."""
        held = fetch(document, self.path) or ()
        for step in held if self.shape.kind == "map" else range(len(held)):
            path = (*self.path, step)
            slot = str(step) if self.shape.inner[0].holds == "slot" else self.slot
            value = FormField(path, f"{self.title}: {step}", "", self.shape.inner[-1], True, slot)
            yield [replace(self.new_key(), path=path), value] if self.shape.kind == "map" else [value]

    def new_key(self) -> "FormField":
        return replace(self, title=f"{self.title}: name", shape=self.shape.inner[0], is_key=True)

    def add(self, document: Document, key: str = "") -> None:
        """At the end, so that no other entry moves."""
        held, blank = fetch(document, self.path), _blank(self.shape.inner[-1])
        if self.shape.kind == "rows":
            put(document, self.path, [*(held or ()), blank])
            return
        if self.defines:
            check_name(self.defines, key, taken_names(names_in(document), self.defines, str(self.path[-1])))
        if not key or key in (held or ()):
            raise ProfileError(f"'{key}' is already listed." if key else "Type a name first.")
        put(document, (*self.path, key), blank)

    def remove(self, document: Document) -> None:
        drop(document, self.path)


def joined(words: list[Any]) -> str:
    """With commas between them. One that holds a comma is quoted."""
    cells = []
    for word in words:
        csv.writer(out := io.StringIO(), lineterminator="").writerow([word])
        cells.append(out.getvalue())
    return ", ".join(cells)


def _blank(shape: ValueShape) -> Any:
    if shape.kind == "group":
        return {name: _blank(member.shape) for name, member in shape.members if member.required}
    if shape.kind == "text":
        return None if shape.nullable else next(iter(shape.options), "")
    return {} if shape.kind == "map" else []
