"""How Qt's own controls look. A widget chooses a look with its `role` and `tone` properties.

Labels: display, title, heading, section, muted, small, mono. Frames: canvas, pane, card, bar, footer.
Buttons: primary, flat, link.
"""

from inspector.folders import bundled
from ui.look.colours import Theme


def stylesheet(t: Theme, points: float, mono: str) -> str:
    tick = (bundled("resources") / "icons" / f"tick-{t.name}.svg").as_posix()
    toned = "".join(
        f'QLabel[tone="{name}"] {{ color: {tone.ink}; }}'
        f'QFrame[role="card"][tone="{name}"] {{ background: {tone.wash}; border-color: {tone.wash}; }}'
        for name, tone in t.tones.items()
    )
    return f"""
QLabel[role="display"] {{ font-size: {points * 1.8}pt; font-weight: 700; }}
QLabel[role="title"] {{ font-size: {points * 1.25}pt; font-weight: 700; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="section"] {{
    font-size: {points * 0.84}pt; font-weight: 600; color: {t.muted}; margin-top: 6px; qproperty-indent: 0;
}}
QLabel[role="muted"] {{ color: {t.muted}; }}
QLabel[role="small"] {{ color: {t.muted}; font-size: {points * 0.88}pt; }}
QLabel[role="mono"] {{ font-family: "{mono}"; font-size: {points * 0.92}pt; }}
QFrame[role="canvas"] {{ background: {t.canvas}; }}
QFrame[role="pane"] {{ background: {t.surface}; }}
QFrame[role="card"] {{ background: {t.surface}; border: 1px solid {t.rule}; border-radius: 8px; }}
QFrame[role="bar"] {{ background: {t.surface}; border-bottom: 1px solid {t.rule}; }}
QFrame[role="footer"] {{ border-top: 1px solid {t.rule}; }}
{toned}
QPushButton, QToolButton {{
    background: {t.surface}; color: {t.text}; border: 1px solid {t.outline}; border-radius: 6px;
    padding: 5px 11px;
}}
QToolButton {{ padding: 4px; }}
QToolButton::menu-indicator, QPushButton::menu-indicator {{ image: none; width: 0; }}
QPushButton:hover, QToolButton:hover {{ background: {t.sunken}; }}
QPushButton:checked, QToolButton:checked, QPushButton:pressed, QToolButton:pressed {{
    background: {t.selection}; color: {t.accent}; border-color: {t.accent};
}}
QPushButton[role="primary"] {{ background: {t.accent}; color: {t.on_accent}; border-color: {t.accent}; }}
QPushButton[role="flat"], QToolButton[role="flat"] {{ background: transparent; border-color: transparent; }}
QPushButton[role="flat"]:hover, QToolButton[role="flat"]:hover {{ background: {t.sunken}; }}
QPushButton[role="flat"]:checked, QToolButton[role="flat"]:checked {{ background: {t.selection}; }}
QPushButton[role="link"] {{
    background: transparent; border-color: transparent; color: {t.accent}; padding: 1px 3px; text-align: left;
}}
QPushButton[role="link"]:hover {{ text-decoration: underline; }}
QPushButton:focus, QToolButton:focus, QPushButton[role]:focus, QToolButton[role]:focus {{
    border-color: {t.accent}; outline: none;
}}
QPushButton[role="primary"]:focus {{ border: 2px solid {t.text}; padding: 4px 10px; }}
QPushButton:disabled, QPushButton[role="primary"]:disabled {{
    background: {t.sunken}; color: {t.muted}; border-color: {t.rule};
}}
QLineEdit, QPlainTextEdit, QTextEdit {{
    background: {t.surface}; border: 1px solid {t.outline}; border-radius: 6px; padding: 4px 6px;
}}
QLineEdit:focus, QPlainTextEdit:focus, QTextEdit:focus {{ border-color: {t.accent}; }}
QLineEdit[tone="bad"] {{ border-color: {t.tones["bad"].ink}; }}
QAbstractItemView QLineEdit {{ border-radius: 0; padding: 0 4px; }}
QTextEdit[role="raw"] {{ background: {t.sunken}; border-color: {t.rule}; padding: 0; }}
QTextEdit[role="raw"]:focus {{ border-color: {t.accent}; }}
QAbstractSpinBox {{ min-height: 24px; }}
QComboBox {{
    background: {t.surface}; border: 1px solid {t.outline}; border-radius: 6px; padding: 4px 4px 4px 9px;
    combobox-popup: 0;
}}
QComboBox:focus {{ border-color: {t.accent}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox::down-arrow {{
    width: 0; height: 0; border-top: 5px solid {t.muted};
    border-left: 4px solid {t.surface}; border-right: 4px solid {t.surface};
}}
QComboBox QAbstractItemView, QListView[role="popup"] {{ border: 1px solid {t.outline}; }}
QAbstractItemView QComboBox {{ border-radius: 0; padding: 0 4px; }}
QScrollArea {{ border: none; background: transparent; }}
QListView, QTableView, QTreeView {{
    background: {t.surface}; border: none; gridline-color: {t.rule};
    selection-background-color: {t.selection}; selection-color: {t.text};
}}
QListView::item, QTreeView::item {{ padding: 4px 6px; }}
QTableView::item {{ padding: 0 6px; border-bottom: 1px solid {t.rule}; }}
QListView::item:selected, QTableView::item:selected, QTreeView::item:selected {{
    background: {t.selection}; color: {t.text};
}}
QHeaderView {{ background: {t.surface}; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {t.surface}; color: {t.muted}; border: none; border-bottom: 1px solid {t.rule};
    padding: 5px 9px; font-weight: 600;
}}
QHeaderView[role="labels"]::section {{ color: {t.text}; font-weight: 400; padding: 0 9px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {t.rule}; }}
QTabBar::tab {{
    background: transparent; color: {t.muted}; padding: 7px 11px; border-bottom: 2px solid transparent;
}}
QTabBar::tab:selected {{ color: {t.accent}; border-bottom-color: {t.accent}; }}
QCheckBox::indicator, QAbstractItemView::indicator {{
    width: 12px; height: 12px; border: 1px solid {t.muted}; border-radius: 2px;
}}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {t.accent}; border-color: {t.accent}; image: url("{tick}");
}}
QCheckBox::indicator:checked:disabled {{ background: {t.muted}; border-color: {t.muted}; }}
QSplitter::handle {{ background: {t.rule}; }}
QSplitter[role="gap"]::handle {{ background: transparent; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {t.outline}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QAbstractScrollArea::corner {{ background: transparent; }}
QProgressBar {{ background: {t.rule}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}
QMenuBar {{ background: {t.surface}; padding: 2px 0 0 6px; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {t.selection}; color: {t.text}; }}
QMenu {{ background: {t.surface}; border: 1px solid {t.outline}; padding: 4px; }}
QMenu::item {{ padding: 5px 22px 5px 12px; border-radius: 4px; }}
QMenu::separator {{ height: 1px; background: {t.rule}; margin: 4px 6px; }}
QStatusBar {{ background: {t.surface}; color: {t.muted}; border-top: 1px solid {t.rule}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {t.surface}; color: {t.text}; border: 1px solid {t.outline}; padding: 4px; }}
"""
