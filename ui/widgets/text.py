"""Labels, and the one place where text is escaped for Qt."""

from html import escape
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from inspector.protocol.finding import Span
from inspector.values.characters import visible
from ui.look import theme


def tooltip(text: str) -> str:
    """Text for `setToolTip`, which would otherwise take tags in it as markup."""
    return f'<p style="white-space: pre-wrap">{escape(visible(text, keep=chr(10)))}</p>' if text else ""


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def menu_text(text: str) -> str:
    """Text for a button, tab or menu, where an ampersand would otherwise mark a shortcut."""
    return visible(text).replace("&", "&&")


def restyle(widget: QWidget, **properties: str | None) -> None:
    """Change the `role` or `tone` of a widget that may be on screen already."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


class Label(QLabel):
    """Plain text that wraps and can be copied. Roles: title, heading, muted, small, mono."""

    def __init__(
        self, text: str = "", role: str | None = None, *, tone: str | None = None, wrap: bool = True
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(visible(text, keep="\n"))

    def minimumSizeHint(self) -> QSize:
        # One long word from a log must not be able to widen the window.
        size = super().minimumSizeHint()
        return QSize(min(size.width(), 80), size.height()) if self.wordWrap() else size


class Section(Label):
    """The small capitals above a group."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, "section")

    def setText(self, text: str) -> None:
        super().setText(text.upper())


class _Paragraph(Label):
    """Rich text across a scrolling column. Qt would lay it out at several widths for size hints that go unused."""

    def sizeHint(self) -> QSize:
        return QSize(80, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Sentence(_Paragraph):
    """A label in which some stretches are bold."""

    def __init__(self, text: str, bold: list[Span]) -> None:
        super().__init__()
        text = clipped(text, 800)
        cuts = [0, *(at for span in bold for at in span), len(text)]
        pieces = [escape(text[start:end]) for start, end in pairwise(cuts)]
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setText("".join(f"<b>{piece}</b>" if at % 2 else piece for at, piece in enumerate(pieces)))
        self.setAccessibleName(visible(text))


class FactList(_Paragraph):
    """Names and their values in two columns. One label is far quicker to make than a grid of them."""

    def __init__(self, facts: dict[str, str]) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.set(facts)

    def set(self, facts: dict[str, str]) -> None:
        name = f'<td style="white-space: pre; padding: 0 12px 4px 0; color: {theme.current().muted}">'
        rows = (
            f"<tr>{name}{escape(clipped(k, 24))}</td><td>{escape(clipped(v, 600))}</td></tr>"
            for k, v in facts.items()
        )
        self.setText(f'<table cellspacing="0">{"".join(rows)}</table>')
        self.setAccessibleName(visible("; ".join(f"{key}: {value}" for key, value in facts.items())))


class ElidedLabel(Label):
    """One line that gives way with an ellipsis. Its tooltip has the whole."""

    def __init__(
        self,
        text: str = "",
        role: str | None = None,
        *,
        tone: str | None = None,
        elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    ) -> None:
        super().__init__(text, role, tone=tone, wrap=False)
        self._elide = elide
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self._elide, box.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
