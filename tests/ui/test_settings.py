import json

from ui.settings import FORMAT, Settings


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
