"""From parsed arguments to a running window, or to a picture of one."""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QEventLoop, QTimer, qInstallMessageHandler
from PySide6.QtGui import QIcon, QImageWriter
from PySide6.QtWidgets import QApplication

from inspector.errors import InspectorError
from inspector.files import discard_unfinished, on_termination, writing
from inspector.folders import bundled
from inspector.workspace.options import Options
from ui.crash import ErrorHook
from ui.holds.desk import desk_of
from ui.shell.session import Session
from ui.shell.window import TITLE, Window

_QUIET = 0.4  # seconds without work, after which the screens' own short timers have all fired


def run(given: Namespace) -> int:
    app = QApplication(["handover-inspector"])
    if app.platformName() == "offscreen":
        qInstallMessageHandler(_unless_about_size_hints)
    app.setApplicationName(TITLE)
    app.setDesktopFileName("handover-inspector")
    app.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "handover-inspector.svg")))
    options = Options(
        profile=given.profile,
        records=tuple(given.record),
        masters=tuple(given.master),
        statements=tuple(given.statement),
        documents=given.documents,
        as_of=given.as_of,
    )
    window = Window(Session(options, given.ledger), given.theme)
    sys.excepthook = hook = ErrorHook(window)
    if given.size:
        window.resize(*given.size)
    window.show()
    _end_on_signals(window)
    try:
        if not given.screenshot:
            QTimer.singleShot(0, window, lambda: _begin(window, given))
            return app.exec()
        _begin(window, given)
        save_screenshot(
            window, given.screenshot, [*given.paths, *given.record, *given.master, *given.statement]
        )
        if window.session.failure:
            raise InspectorError(window.session.failure)
        return 2 if hook.count else 0
    finally:
        # Widgets must go before the application does, and threads before either.
        sys.excepthook = sys.__excepthook__
        window.session.shut_down()
        window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _end_on_signals(window: Window) -> None:
    """Nobody is there to ask: drafts are kept, and unfinished files are removed."""
    owner = os.getpid()

    def end(number: int, _frame: object) -> None:
        try:
            if os.getpid() == owner:  # not a forked worker
                discard_unfinished()
                window.save_work()
                window.session.shut_down()
        finally:
            os._exit(128 + number)

    on_termination(end)
    signal.signal(signal.SIGINT, end)
    pulse = QTimer(window, interval=250)  # Python sees a signal only while it runs
    pulse.timeout.connect(lambda: None)
    pulse.start()


def _unless_about_size_hints(_kind: object, _context: object, text: str) -> None:
    """With no window manager to tell, Qt complains each time that the window's least size changes."""
    if "propagateSizeHints" not in text:
        print(text, file=sys.stderr)


def _begin(window: Window, given: Namespace) -> None:
    session = window.session
    if given.demo:
        session.open_samples()
    elif given.paths:
        session.open(given.paths)
    else:  # with logs to load, Holds does this once they are in
        desk_of(session)
    if given.screen:
        window.show_screen(given.screen)
    if given.follow and not given.screenshot:
        session.follow(True)
    if given.filter:
        session.set_filter(given.filter)


def settle(window: Window) -> None:
    """Run the window until its work is done."""
    last_busy = time.monotonic()
    while time.monotonic() - last_busy < _QUIET:
        loop, started = QEventLoop(), time.monotonic()
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if window.session.jobs.busy or time.monotonic() - started > 0.1:
            last_busy = time.monotonic()


def save_screenshot(window: Window, path: Path, inputs: Iterable[Path] = ()) -> None:
    settle(window)
    picture = QBuffer()
    if not QImageWriter(picture, os.fsencode(path.suffix[1:].lower() or "png")).write(
        window.grab().toImage()
    ):
        raise InspectorError(f"{path}: the picture cannot be saved under this ending. Name a .png file.")
    with writing(path, inputs) as out:
        out.write(picture.data().data())
