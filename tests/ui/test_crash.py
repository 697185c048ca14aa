from PySide6.QtWidgets import QMessageBox

from ui.crash import ErrorHook, log_path


def test_an_unexpected_error_saves_drafts_is_logged_and_shows_one_plain_dialog(window, monkeypatch):
    saved = []
    monkeypatch.setattr(window.screens["chains"], "save_work", lambda: saved.append(True))
    hook = ErrorHook(window)
    for _ in range(2):
        try:
            {}["<b>slot</b>"]
        except KeyError as error:
            hook(KeyError, error, error.__traceback__)
    (box,) = window.findChildren(QMessageBox)
    assert "KeyError: '<b>slot</b>'" in box.text()
    assert str(log_path()) in box.text()
    assert log_path().read_text().count("Traceback") == len(saved) == 2
    assert window.isVisible()
