"""What the window asks of a screen."""

from PySide6.QtWidgets import QWidget

from ui.shell.actions import Action
from ui.shell.session import Session


class Screen(QWidget):
    """Built when first shown, perhaps long after logs were opened, so it starts from the session."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session

    def commands(self) -> list[Action]:
        """Asked once. They are in the menus and the palette, and their keys work, while this screen shows."""
        return []

    def activate(self) -> None:
        """The screen has come to the front."""

    def export(self) -> None:
        """What Export… does here: by default, a report on the chains that the filter matches."""
        from ui.shell.export import export_report

        export_report(self.session, self.session.matching, self)

    def save_work(self) -> None:
        """Put drafts on disk. Called on closing and after an unexpected error."""

    def may_close(self) -> bool:
        """False keeps the window open, as when the user cancels a question about unsaved work."""
        return True
