"""Draw the pictures in docs/images from the samples: python -m tests.screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from ui.launch import save_screenshot
from ui.shell.session import Session
from ui.shell.window import Window

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def scenes(window):
    """Arranges the window for each picture in turn, and yields its name."""
    window.session.open_samples()
    yield "chains"
    window.table.run("to-compose")
    yield "compose"
    for name in ("holds", "reconcile", "overview", "profiles"):
        window.show_screen(name)
        yield name
    window.set_theme("dark")
    window.session.show_matching("finding:digest outcome:held")
    yield "digest"


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:  # none of the user's own settings, drafts or decisions
        home = Path(folder, "demo", "handover-inspector")  # Holds shows only the end of the ledger's path
        os.environ.update(HANDOVER_HOME=str(home), QT_QPA_PLATFORM="offscreen")
        app = QApplication([])
        window = Window(Session(), "light")
        window.resize(1440, 900)
        window.show()
        for name in scenes(window):
            save_screenshot(window, IMAGES / f"{name}.png")
            print(IMAGES / f"{name}.png")
        window.close()
        app.shutdown()


if __name__ == "__main__":
    main()
