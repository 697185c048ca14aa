"""One row of the reconciliation: what each source says, and where."""

from collections.abc import Iterator

from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.signoff.period.study import PeriodStudy
from inspector.views.marks import differing
from inspector.views.reconciled import LOOKS, Testimony, action, row_title, testimonies
from ui.widgets.badge import Badge
from ui.widgets.layout import LayoutPart, Pane, clear, column, row
from ui.widgets.marked import MarkedText
from ui.widgets.text import Label, Section

_MOST = 12


class RowDetail(Pane):
    def __init__(self) -> None:
        self._parts = column(spacing=5)
        super().__init__(self._parts, None, margin=14)

    def show_row(self, study: PeriodStudy | None, shown: ReconciledRow | None) -> None:
        clear(self._parts)
        if study and shown:
            self._parts.addWidget(Pane(*_parts(study, shown), spacing=5, margin=0))
        elif study:
            self._parts.addWidget(Label("No row is in this list. Clear the filter to see them all.", "muted"))


def _parts(study: PeriodStudy, shown: ReconciledRow) -> Iterator[LayoutPart]:
    look, said = LOOKS[shown.state], testimonies(shown)
    yield row(Badge(*look.sign), None)
    yield Label(row_title(shown), "title")
    yield Label(
        " ".join(filter(None, (shown.why, action(shown)))) or "It ran once, with the approved values."
    )
    for review in filter(None, (study.reviews.of_row(shown), study.reviews.sample_mark(shown))):
        yield Label(str(review), tone=review.tone)
    for each in said[:_MOST]:
        yield Section(each.heading)
        yield _values(each, said[0])
        yield Label(each.origin, "muted")
    if said[_MOST:]:
        yield Label(f"And {len(said) - _MOST:,} more.", "muted")


def _values(own: Testimony, first: Testimony) -> MarkedText:
    """With whatever differs from the first source marked."""
    text = f"{own.sum} to {own.account}" if own.account else own.sum
    marks = [(start, end, "bad") for start, end in differing(first.sum, own.sum)]
    if own.account and len(own.account) == len(first.account):
        at = len(text) - len(own.account)
        marks += [(at + start, at + end, "bad") for start, end in differing(first.account, own.account)]
    return MarkedText(own.heading, text, marks, tallest=80)
