"""Syntax colours for lines and for JSON, and Qt's count of characters."""

import re
from collections.abc import Sequence

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from ui.look import theme

# Later rules paint over earlier ones. Verdict colours are kept for verdicts.
LINE_RULES = (
    (r"(?<!\S)[^\s=]+=", "key"),
    (r"^\s*RW1\b", "key"),
    (r"^\s*(?:\S+ +)?(HO|RB|AQ|AN|ST|DN|UN|FL|CX)(?= |$)", "type"),
    (r"(?<= )(?:ask|out|why|need|val)=(\S+)", "code"),
    (r"(?<= )h=(\S+)", "digest"),
    (r" //(?: .*)?$|^\s*#.*", "note"),
)
JSON_RULES = ((r'("(?:[^"\\]|\\.)*+")\s*:|"(?:[^"\\]|\\.)*+"()', "code"),)


def to_units(text: str, at: int) -> int:
    """A position in Python's characters as one in Qt's, which are UTF-16 units."""
    return at if text.isascii() else len(text[:at].encode("utf-16-le", "surrogatepass")) // 2


def from_units(text: str, at: int) -> int:
    if text.isascii():
        return at
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * at].decode("utf-16-le", "surrogatepass"))


def raw_text(document: QTextDocument) -> str:
    """`toPlainText` would turn a no-break space into a space, and so hide the very fault being sought."""
    return document.toRawText().replace("\u2029", "\n")


class Colours(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, rules: Sequence[tuple[str, str]]) -> None:
        super().__init__(document)
        self._rules = [(re.compile(pattern), style) for pattern, style in rules]
        self._styles = _styles()

    def retheme(self) -> None:
        self._styles = _styles()
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        for pattern, style in self._rules:
            for found in pattern.finditer(text[:5000]):
                start, end = (to_units(text, at) for at in found.span(found.lastindex or 0))
                self.setFormat(start, end - start, self._styles[style])


def _styles() -> dict[str, QTextCharFormat]:
    now = theme.current()
    inks = {"key": now.muted, "note": now.muted, "type": now.accent, "code": now.accent}
    styles = {name: QTextCharFormat() for name in (*inks, "digest")}
    for name, style in styles.items():
        style.setForeground(QColor(inks.get(name) or theme.tone(name).ink))
    styles["type"].setFontWeight(QFont.Weight.Bold)
    styles["note"].setFontItalic(True)
    return styles
