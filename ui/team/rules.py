"""The policy's rules as a form."""

from PySide6.QtWidgets import QCheckBox

from inspector.errors import InspectorError
from inspector.signoff.ledger.policy import ANY_UNIT, BOOK_NAMES, Policy, TwoSigners
from inspector.values.characters import visible
from inspector.values.spelling import SpellingError, read_money
from ui.widgets.controls import field
from ui.widgets.layout import Pane, row
from ui.widgets.text import Label

_OTHERS = "others"


class RulesForm(Pane):
    def __init__(self) -> None:
        self.over = field("Thresholds", f"GBP 5000; {_OTHERS} 10000")
        self.marked = QCheckBox("Two sign every high-risk act, such as a change of bank details")
        self.books = {kind: QCheckBox(f"A go-ahead needs {name} loaded") for kind, name in BOOK_NAMES.items()}
        over = row(Label("Two sign any sum over", wrap=False), self.over)
        super().__init__(over, self.marked, row(*self.books.values(), None), margin=0, spacing=4)

    def show_policy(self, policy: Policy | None) -> None:
        """With none, the rules that hold until there is one."""
        rules = policy.two_signers if policy else TwoSigners()
        over = rules.over.items()
        self.setEnabled(policy is not None)
        self.over.setText(
            "; ".join(f"{_OTHERS if unit == ANY_UNIT else unit} {figure}" for unit, figure in over)
        )
        self.marked.setChecked(rules.marked_asks)
        for kind, box in self.books.items():
            box.setChecked(policy is not None and kind in policy.books)

    def applied_to(self, policy: Policy) -> Policy:
        """Raises InspectorError for a threshold that cannot be read."""
        over = dict(map(_threshold, filter(str.strip, self.over.text().split(";"))))
        rules = {**policy.two_signers.model_dump(), "over": over, "marked_asks": self.marked.isChecked()}
        return policy.with_fields(
            two_signers=rules, books=[kind for kind, box in self.books.items() if box.isChecked()]
        )


def _threshold(text: str) -> tuple[str, str]:
    unit, _, figure = text.strip().partition(" ")
    try:
        return ANY_UNIT if unit.casefold() == _OTHERS else unit.upper(), read_money(figure)
    except SpellingError:
        raise InspectorError(
            visible(f"'{text.strip()}' is not a currency and a sum, such as GBP 5000.")
        ) from None
