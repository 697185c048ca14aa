"""Words round a book's table that speak against its rows: a title above it, or a note on a row of its own."""

import re

from inspector.books.fields import REFUSAL
from inspector.books.record import Record
from inspector.books.sheets import Sheet
from inspector.values.sameness import item_key

# A title that gives a report's filter, or lists both kinds, does not say that each row was refused.
_MIXED = re.compile(
    r"\b(?:(?:ex|in)cl\w*|without|except|hide|all)\b|(?<!not )(?<!yet )\bapproved\b|[:=] ?(?:no|false)\b",
    re.I,
)


class SheetRemarks:
    def __init__(self, sheet: Sheet) -> None:
        notes = [str(cell) for _, row in sheet.rows if len(row) == 1 for cell in row.values()]
        self._titles = [title for title in sheet.titles if REFUSAL.search(title)]
        self._by_item = {
            item_key(word): text
            for text in (*self._titles, *filter(REFUSAL.search, notes))
            for word in re.findall(r"\w[\w/-]*", text)
            if not word.isalpha()
        }

    def add_doubts(self, records: list[Record]) -> None:
        """A remark that names items is about those. A title that names none is about every row."""
        if not (self._titles or self._by_item):
            return
        naming = [self._by_item.get(item_key(str(record.values.get("item", "")))) for record in records]
        title = next((t for t in self._titles if t not in naming and not _MIXED.search(t)), None)
        for record, remark in zip(records, naming, strict=True):
            if remark:
                record.doubts += (f"is named in the remark '{remark[:80]}'",)
            elif title:
                record.doubts += (f"stands under the title '{title[:80]}'",)
