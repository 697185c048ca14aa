"""The last resort for an error that nothing else caught."""

import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QMessageBox

from inspector import __version__
from inspector.errors import InspectorError
from inspector.folders import data_folder
from ui.shell.window import TITLE, Window
from ui.widgets.controls import show_error

_LOG_LIMIT = 1_000_000


def log_path() -> Path:
    return data_folder() / "errors.log"


class ErrorHook:
    """For `sys.excepthook`: saves drafts, writes the log and tells the user. The window carries on."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.count = 0

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._window.close()
            return
        self.count += 1
        text = str(error) if isinstance(error, InspectorError) else self._record(error)
        # An error in painting comes again with each repaint, and must not pile up dialogs.
        if not any(box.isVisible() for box in self._window.findChildren(QMessageBox)):
            show_error(self._window, TITLE, text)

    def _record(self, error: BaseException) -> str:
        details = "".join(traceback.format_exception(error))
        saved = "Your drafts are saved"
        for screen in self._window.screens.values():
            try:
                screen.save_work()
            except Exception:
                details += traceback.format_exc()
                saved = "A draft could not be saved, so copy it before closing. The logs are untouched"
        if sys.stderr:
            print(details, file=sys.stderr)
        path, where = log_path(), ""
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LOG_LIMIT:
                path.replace(path.with_suffix(".old"))
            with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} version {__version__}\n{details}\n")
            where = f"\n\nThe details are in {path}."
        return (
            f"Something unexpected went wrong, and that step did not finish. {saved}, and signed decisions "
            f"are safe in the ledger.\n\n{type(error).__name__}: {str(error)[:300]}{where}"
        )
