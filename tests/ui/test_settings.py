import json

import pytest

from inspector.folders import data_folder
from tests.scripted import paid
from tests.ui.conftest import PATIENCE
from ui.holds import screen as holds
from ui.profiles import watcher
from ui.shell.session import Session
from ui.shell.settings import FORMAT, Settings
from ui.shell.window import SCREENS, Window
from ui.sources import books, opening


def test_values_outlive_the_run_in_a_versioned_file():
    Settings().set("theme", "dark")
    assert Settings().get("theme", "system") == "dark"
    assert json.loads(Settings().path.read_text())["format"] == FORMAT


def test_two_windows_keep_each_others_changes():
    one, other = Settings(), Settings()
    one.set("theme", "dark")
    other.set("order", "Title")
    assert Settings().get("theme", "") == "dark"


def test_a_value_of_the_wrong_type_gives_the_default():
    Settings().set("recent", 7)
    assert Settings().get("recent", []) == []


def test_a_damaged_file_is_set_aside_and_reported():
    Settings().set("theme", "dark")
    path = Settings().path
    path.write_text('{"filters": {"mine": "amt>5"')
    settings = Settings()
    settings.set("theme", "light")
    assert "settings.damaged" in settings.problem
    assert "amt>5" in path.with_suffix(".damaged").read_text()


ODD = ["\ud800", "a\0b", "n" * 5000, 10**30]
KEYS = ["theme", "geometry", "order", "draft", "recent", "filters", "overview.by", "export.folder"]


@pytest.mark.parametrize("odd", ODD, ids=lambda odd: ascii(odd)[:12])
@pytest.mark.parametrize(
    "shape", [lambda x: x, lambda x: [x, [x]], lambda x: {str(x): x}], ids=["bare", "list", "object"]
)
def test_no_stored_value_stops_the_window(odd, shape, qtbot):
    keys = (*KEYS, watcher._FILES, holds._DRAFTS, books.MATCHINGS)
    data_folder().mkdir(parents=True)
    (data_folder() / "settings.json").write_text(json.dumps(dict.fromkeys(keys, shape(odd))))
    window = Window(session := Session())
    try:
        opening.last_folder(session)
        window._list_recent()
        session.open_text("\n".join(paid()), "Pasted")
        qtbot.waitUntil(lambda: not session.jobs.busy, timeout=PATIENCE)
        for name in SCREENS:
            window.show_screen(name)
        qtbot.waitUntil(lambda: not session.jobs.busy, timeout=PATIENCE)
        assert len(session.summaries) == 1 and window.close()
    finally:
        session.shut_down()
        window.deleteLater()
