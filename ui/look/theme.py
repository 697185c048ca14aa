"""Applying a theme. Widgets ask `current()` when they paint, so they follow a change."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from inspector.views.palette import Tone
from ui.look.colours import DARK, LIGHT, Theme
from ui.look.stylesheet import stylesheet

MODES = ("system", "light", "dark")


@cache
def current() -> Theme:
    return DARK if QGuiApplication.palette().base().color().lightness() < 128 else LIGHT


def tone(name: str) -> Tone:
    return current().tones[name]


def apply_theme(mode: str) -> None:
    """Dress the whole application. `mode` is one of MODES."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = mode == "dark" or (mode == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    theme = DARK if dark else LIGHT
    if not app.styleSheet():
        app.setStyle("Fusion")
        base = app.font()
        if QFontDatabase.hasFamily("Inter"):
            base.setFamily("Inter")
        base.setPointSizeF(max(base.pointSizeF(), 9.75))
        # A fifth quicker to draw, and no ligature hides a character. Scripts that need shaping still get it.
        base.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
        app.setFont(base)
        font.cache_clear()
        mono.cache_clear()
    sheet = stylesheet(theme, app.font().pointSizeF(), _mono_family())
    if sheet != app.styleSheet():
        app.setPalette(_palette(theme))
        current.cache_clear()
        app.setStyleSheet(sheet)


@cache
def font(scale: float = 1.0, *, bold: bool = False) -> QFont:
    """Shared by all who paint, so copy it before changing it."""
    made = QGuiApplication.font()
    made.setPointSizeF(made.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


@cache
def mono(scale: float = 0.92) -> QFont:
    made = QFont(font(scale))
    made.setFamily(_mono_family())
    return made


@cache
def _mono_family() -> str:
    liked = ("JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas", "DejaVu Sans Mono")
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return next(filter(QFontDatabase.hasFamily, liked), system)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.surface))
    for colour, roles in (
        (theme.surface, (role.Window, role.Base, role.Button, role.ToolTipBase)),
        (theme.sunken, (role.AlternateBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.outline, (role.Mid, role.Dark)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.outline).darker(115))
    return palette
