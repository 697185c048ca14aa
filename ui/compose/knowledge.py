"""What the sender holds and the lines do not: the record, the withheld criteria and the time."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from inspector.workbench.compose.drafts import Draft
from ui.compose.colours import raw_text
from ui.look import theme
from ui.widgets.layout import column
from ui.widgets.text import Label


class KnowledgePane(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.record = QPlainTextEdit(placeholderText="key=value words, as approved", tabChangesFocus=True)
        self.record.setFont(theme.mono())
        self.record.setFixedHeight(84)
        self.criteria = QLineEdit(placeholderText="such as len:200w fmt:md")
        self.clock = QLineEdit(placeholderText="such as 2026-10-02T14:05Z")
        self.refusal = Label(tone="bad")
        layout = column(self.refusal, spacing=3)
        for name, entry in (
            ("Record", self.record),
            ("Withheld criteria, for tier 4", self.criteria),
            ("Judge deadlines at", self.clock),
        ):
            entry.setAccessibleName(name)
            entry.textChanged.connect(self._tell)
            layout.addWidget(Label(name))
            layout.addWidget(entry)
        self.setLayout(layout)

    def show_draft(self, draft: Draft) -> None:
        self.blockSignals(True)
        self.record.setPlainText(draft.record)
        self.criteria.setText(draft.criteria)
        self.clock.setText(draft.clock)
        self.blockSignals(False)

    def fill(self, draft: Draft) -> None:
        draft.record = raw_text(self.record.document())
        draft.criteria, draft.clock = self.criteria.text(), self.clock.text().strip()

    def refuse(self, reason: str) -> None:
        self.refusal.setText(reason)
        self.refusal.setVisible(bool(reason))

    def _tell(self) -> None:
        self.changed.emit()
