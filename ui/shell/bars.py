"""The strips around the screens: navigation and notices above, status below."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QProgressBar, QSizePolicy, QStatusBar, QWidget

from inspector.protocol.finding import counted
from inspector.values.times import plain_time
from ui.look import theme
from ui.shell.session import Session
from ui.widgets.badge import Badge, badge_size, paint_badge
from ui.widgets.controls import button, glyph_button
from ui.widgets.layout import Card, row
from ui.widgets.text import ElidedLabel, Label, restyle

if TYPE_CHECKING:
    from inspector.workspace.workspace import Progress


class Tab(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.count = 0
        self.setText(title)
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_count(self, count: int) -> None:
        self.count = count
        self.setAccessibleName(f"{self.text()}, {count:,} waiting" if count else self.text())
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        badge = int(badge_size(f"{self.count:,}", "").width()) + 4 if self.count else 0
        return QSize(
            self.fontMetrics().horizontalAdvance(self.text()) + 28 + badge, self.fontMetrics().height() + 15
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.current(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        fill = (
            colours.selection
            if self.isChecked()
            else colours.sunken
            if self.underMouse()
            else colours.surface
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.hasFocus() else fill))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(box, 6, 6)
            painter.setFont(theme.font(bold=self.isChecked()))
            painter.setPen(QColor(colours.accent if self.isChecked() else colours.text))
            painter.drawText(box.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())
            if self.count:
                size = badge_size(f"{self.count:,}", "")
                at = QPointF(box.right() - size.width() - 8, box.center().y() - size.height() / 2)
                paint_badge(painter, at, f"{self.count:,}", "bad", "")


class NavigationBar(QFrame):
    def __init__(self, session: Session, names: list[str], *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._session = session
        self._counted_by_holds = False
        self.tabs = {name: Tab(name.title()) for name in names}
        for name, tab in self.tabs.items():
            tab.clicked.connect(lambda _=False, name=name: session.screen_requested.emit(name))
        layout = row(row(*self.tabs.values(), spacing=2), None, *buttons)
        layout.setContentsMargins(10, 5, 12, 7)
        self.setLayout(layout)
        session.summaries_changed.connect(self._count_waiting)
        session.hold_count_changed.connect(self._count_holds)

    def _count_waiting(self) -> None:
        if not self._counted_by_holds:
            self.tabs["holds"].set_count(self._session.summaries.total("c.waiting"))

    def _count_holds(self, count: int) -> None:
        self._counted_by_holds = True
        self.tabs["holds"].set_count(count)


class Banner(Card):
    """The latest notice. Good news fades by itself."""

    def __init__(self, session: Session) -> None:
        self.label = Label()
        layout = row(self.label, glyph_button("cross", "Dismiss this notice", self.hide))
        layout.setStretch(0, 1)
        super().__init__(layout)
        self.body.setContentsMargins(14, 3, 10, 3)
        self.setStyleSheet('QFrame[role="card"] { border-radius: 0; }')
        self._timer = QTimer(self, singleShot=True, interval=8000)
        self._timer.timeout.connect(self.hide)
        self.hide()
        session.announced.connect(self._announce)

    def _announce(self, text: str, tone: str) -> None:
        self.label.setText(text)
        restyle(self, tone=tone)
        restyle(self.label, tone=tone)
        self._timer.stop()
        if tone not in ("bad", "warn"):
            self._timer.start()
        self.show()


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._notes: dict[str, ElidedLabel] = {}
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 10, 0)
        self.about = ElidedLabel("Nothing is open", "muted")
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(160)
        self.cancel = button("Cancel", session.cancel_work, "link")
        self.doing = ElidedLabel()
        self.unread = button("", role="link")
        self.state = Badge()
        strip = QWidget()
        strip.setLayout(
            row(self.about, self.doing, self.progress, self.cancel, self.unread, self.state, None, spacing=14)
        )
        self.addWidget(strip, 1)
        for signal in (session.summaries_changed, session.following_changed, session.jobs.doing_changed):
            signal.connect(self._describe)
        session.opened.connect(self.progress.reset)
        session.progressed.connect(self._progress)
        session.status_changed.connect(self._note)
        self._describe()

    def _progress(self, progress: Progress) -> None:
        self.progress.setValue(int(progress.fraction * 1000))

    def _describe(self) -> None:
        session, workspace = self._session, self._session.workspace
        doing = next(reversed(session.jobs.doing.values()), "")
        self.doing.setText(f"{doing}…")
        self.doing.setVisible(bool(doing))
        self.progress.setMaximum(0 if doing else 1000)  # with no maximum, it only moves
        self.progress.setVisible(session.is_working)
        self.cancel.setVisible(session.is_working)
        unread = len(workspace.unread) if workspace else 0
        skipped = len(workspace.skipped) if workspace else 0
        counts = ((unread, f"{unread:,} not read"), (skipped, f"{counted(skipped, 'other file')} skipped"))
        self.unread.setText(", ".join(words for count, words in counts if count))
        self.unread.setVisible(bool(unread or skipped))
        if workspace and session.summaries and not session.loading and not workspace.complete:
            self.state.set("Partly loaded", "warn", "alert")
        elif session.behind:
            self.state.set("Catching up", "warn", "alert")
        else:
            self.state.set("Following" if session.following else "", "info", "play")
        if workspace is None:
            self.about.setText("Nothing is open")
            return
        parts = [
            session.name,
            counted(len(session.summaries), "chain"),
            counted(workspace.messages, "message"),
        ]
        if not session.loading and session.summaries:
            names = sorted(name for (name,) in session.summaries.rows("SELECT DISTINCT profile FROM chosen"))
            parts.append(f"{'Profiles' if names[1:] else 'Profile'}: {', '.join(names)}")
            parts.append(f"Books: {books}" if (books := _books(session)) else "")
            if session.options.as_of is not None:
                parts.append(f"Judged as of {plain_time(session.options.as_of)}")
            elif workspace.clock is not None:
                parts.append(f"Judged as of {plain_time(workspace.clock)} (end of log)")
            else:
                parts.append("No times in the log, so deadlines are not checked")
        self.about.setText("  ·  ".join(filter(None, parts)))

    def _note(self, key: str, text: str, tone: str) -> None:
        if key not in self._notes:
            self._notes[key] = ElidedLabel()
            self.addPermanentWidget(self._notes[key])
        self._notes[key].setText(text)
        self._notes[key].setVisible(bool(text))
        restyle(self._notes[key], tone=tone)


def _books(session: Session) -> str:
    return ", ".join(path.name for path in (*session.options.records, *session.options.masters))
