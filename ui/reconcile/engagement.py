"""The forms that name an engagement and design its sample."""

import secrets
from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QSpinBox, QWidget

from inspector.errors import InspectorError
from inspector.folders import ENGAGEMENT, is_engagement
from inspector.values.slots import readable
from inspector.values.spelling import SpellingError, read_date, read_money
from inspector.workspace.engagement import Engagement, SampleDesign
from ui.reconcile.periods import periods_of
from ui.shell.session import Session
from ui.widgets.controls import button, field
from ui.widgets.layout import column, row
from ui.widgets.text import Label


class _Form(QDialog):
    """It stays open, with the reason, for as long as `use` raises."""

    def __init__(
        self, parent: QWidget, title: str, advice: str, fields: dict[str, QWidget], verb: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form, self.problem = QFormLayout(), Label(tone="bad")
        for name, widget in fields.items():
            widget.setAccessibleName(name)
            form.addRow(name, widget)
        proceed = button(verb, self.accept, "primary")
        buttons = row(None, button("Cancel", self.reject), proceed)
        self.setLayout(column(Label(advice, "muted"), form, self.problem, buttons, spacing=10, margin=16))
        proceed.setDefault(True)
        self.resize(520, self.sizeHint().height())

    def use(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.use()
        except InspectorError as error:
            self.problem.setText(str(error))
        else:
            super().accept()


def _read(text: str, reader: Callable[[str], str]) -> str | None:
    try:
        return reader(text.strip()) if text.strip() else None
    except SpellingError as error:
        raise InspectorError(f"'{text}' {error}.") from None


def _day(text: str) -> date | None:
    return date.fromisoformat(day) if (day := _read(text, read_date)) else None


class EngagementDialog(_Form):
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, now = session, session.engagement or Engagement(path=Path())
        self.title, self.preparer = field("", "Such as November close"), field("", "Your name")
        self.start, self.end = field("", "Such as 1 Nov 2026"), field("", "Such as 30 Nov 2026")
        for edit, value in (
            (self.title, now.title),
            (self.preparer, now.preparer),
            (self.start, now.start),
            (self.end, now.end),
        ):
            edit.setText(readable("date", f"{value:%Y%m%d}") if isinstance(value, date) else value or "")
        advice = (
            "An engagement is one small file that names the period, and the logs, books and statements now open. "
            "Keep it in a folder with them, and the folder can be handed over."
        )
        if session.ledger is None:
            advice += " Your reviews and the close stay in your own ledger, so hand over the report with it."
        fields: dict[str, QWidget] = {
            "Title": self.title,
            "Prepared by": self.preparer,
            "First day": self.start,
            "Last day": self.end,
        }
        super().__init__(
            parent, "Engagement", advice, fields, "Save" if session.keeps_engagement else "Save as…"
        )

    def use(self) -> None:
        session, start, end = self._session, _day(self.start.text()), _day(self.end.text())
        if start and end and end < start:
            raise InspectorError("The period ends before it starts.")
        if not (session.workspace and session.workspace.paths):
            raise InspectorError("An engagement names files. Save the pasted text as a log, and open that.")
        path = (
            session.engagement.path if session.engagement and session.keeps_engagement else self._ask_where()
        )
        details = {"title": self.title.text().strip(), "preparer": self.preparer.text().strip()}
        sample = session.engagement.sample if session.engagement else None
        earlier = (
            session.engagement
            if session.engagement and session.keeps_engagement
            else Engagement(path=path, sample=sample)
        )
        periods_of(session)
        session.engage(earlier.changed(**details, start=start, end=end))

    def _ask_where(self) -> Path:
        stem = "-".join(self.title.text().lower().split()) or "period"
        folder = Path.home() if self._session.engagement else self._session.recent()[0][0].parent
        name, _ = QFileDialog.getSaveFileName(
            self, "Save the engagement", str(folder / f"{stem}{ENGAGEMENT}"), f"Engagement (*{ENGAGEMENT})"
        )
        if not name:
            raise InspectorError("It is not saved yet.")
        if is_engagement(name):
            return Path(name)
        if (path := Path(name.removesuffix(".json") + ENGAGEMENT)).exists():
            raise InspectorError(f"{path} is there already. Choose it by its whole name to replace it.")
        return path


class SampleDialog(_Form):
    def __init__(
        self,
        parent: QWidget,
        earlier: SampleDesign | None,
        currencies: list[str],
        draw: Callable[[SampleDesign], object],
    ) -> None:
        self._draw, now = draw, earlier or SampleDesign(size=25, seed=secrets.randbelow(1_000_000))
        self.method, self.currency = QComboBox(), QComboBox()
        self.method.addItem("At random", "random")
        self.method.addItem("Weighted by value", "weighted")
        for currency in (None, *currencies):
            self.currency.addItem(currency or "Any", currency)
        self.method.setCurrentIndex(self.method.findData(now.method))
        self.currency.setCurrentIndex(max(self.currency.findData(now.currency), 0))
        self.count = QSpinBox(minimum=1, maximum=10_000, value=now.size)
        self.seed = QSpinBox(maximum=2**31 - 1, value=now.seed % 2**31)
        self.over = field("", "No threshold")
        self.over.setText(now.over or "")
        fields: dict[str, QWidget] = {
            "Draw": self.method, "How many": self.count, "Currency": self.currency, "And all over": self.over, "Seed": self.seed,
        }  # fmt: skip
        advice = (
            "From all that ran or left the bank in the period. The same seed draws the same sample again."
        )
        super().__init__(parent, "Draw a sample", advice, fields, "Draw")

    def use(self) -> None:
        if (over := _read(self.over.text(), read_money)) and over.startswith("-"):
            raise InspectorError("The threshold cannot be below zero.")
        method, currency = self.method.currentData(), self.currency.currentData()
        self._draw(
            SampleDesign(
                method=method, size=self.count.value(), seed=self.seed.value(), over=over, currency=currency
            )
        )
