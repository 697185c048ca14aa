"""The one selection that the timeline, matrix, plot and detail pane all follow."""

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.audit.model import Chain, Message
from inspector.views.replay import faulty_positions, opening_position

_PLAY_MS = 1100


class Focus(QObject):
    chain_changed = Signal()
    moved = Signal()  # the message, the slot or the state of the replay; also follows `chain_changed`

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chain: Chain | None = None
        self.at = 0
        self.slot: str | None = None
        self.replaying = False
        self.player = QTimer(self, interval=_PLAY_MS)
        self.player.timeout.connect(lambda: self.step(1, playing=True))

    @property
    def message(self) -> Message | None:
        return self.chain.messages[self.at] if self.chain and self.chain.messages else None

    @property
    def until(self) -> int | None:
        """In a replay, the last message that has been sent."""
        return self.at if self.replaying else None

    @property
    def last(self) -> int:
        return max(len(self.chain.messages) - 1, 0) if self.chain else 0

    def show(self, chain: Chain | None, at: int | None = None, *, same: bool = False) -> None:
        """`same` says that this is the chain already shown, grown or audited again, so the place is kept."""
        self.chain = chain
        if not same:
            self.player.stop()
            self.replaying, self.slot = False, None
            self.at = opening_position(chain) if chain else 0
        self.at = min(self.at if at is None else at, self.last)
        self.chain_changed.emit()
        self.moved.emit()

    def select(self, at: int, slot: str | None = None) -> None:
        if (at, slot) != (self.at, self.slot):
            self.at, self.slot = at, slot
            self.moved.emit()

    def step(self, by: int, playing: bool = False) -> None:
        self.replaying, self.slot = True, None
        self.at = min(max(self.at + by, 0), self.last)
        if not playing or self.at == self.last:
            self.player.stop()
        self.moved.emit()

    def rewind(self) -> None:
        self.step(-self.at)

    def play_or_pause(self) -> None:
        if self.player.isActive():
            self.step(0)
        else:
            self.player.start()
            self.step(0 if self.replaying and self.at < self.last else -self.at, playing=True)

    def end_replay(self) -> None:
        self.player.stop()
        self.replaying = False
        self.moved.emit()

    def to_finding(self, by: int) -> bool:
        """Go to the next (1) or previous (-1) message with a fault. False if there is none that way."""
        positions = faulty_positions(self.chain) if self.chain else []
        beyond = [at for at in positions[::by] if (at - self.at) * by > 0]
        if beyond:
            self.select(beyond[0])
        return bool(beyond)

    def to_end_finding(self, by: int) -> None:
        """Go to the first (1) or last (-1) message with a fault."""
        if self.chain and (positions := faulty_positions(self.chain)):
            self.select(positions[::by][0])
