"""Telling a log that has grown from one that was cut short, replaced or rewritten."""

from inspector.errors import InspectorError
from inspector.logs.sidecars import beside_log
from inspector.logs.sources import DAMAGE, Source
from inspector.workspace.cache import Stamp, stamp

_SAMPLE = 256


class Watch:
    """A source as it stood at one moment."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.stamp = stamp(source)
        self.sidecars = self._sidecars()
        self._ends = self._sample(self.stamp[0]) if self.stamp else b""

    def _sidecars(self) -> dict[str, Stamp | None]:
        try:
            return {kind: stamp(sidecar) for kind, sidecar in beside_log(self._source).items()}
        except DAMAGE:
            return {}

    def _sample(self, size: int) -> bytes:
        """The first and last bytes of the file's first `size`. Appending changes neither."""
        if self._source.member is not None:
            return b""
        try:
            with self._source.open() as stream:
                start = stream.read(min(size, _SAMPLE))
                stream.seek(max(0, size - _SAMPLE))
                return start + stream.read(min(size, _SAMPLE))
        except (InspectorError, *DAMAGE):
            return b""

    def differs(self) -> bool:
        return self.stamp != stamp(self._source) or self.sidecars != self._sidecars()

    def break_before(self, later: "Watch") -> str | None:
        """What happened between the two moments, if it was more than appending."""
        if self.stamp is None or later.stamp is None or self.stamp == later.stamp:
            return None
        if later.stamp[1] != self.stamp[1]:
            event = "was rotated: another file has taken its name"
        elif later.stamp[0] < self.stamp[0]:
            event = "was truncated"
        elif later.stamp[0] == self.stamp[0] or later._sample(self.stamp[0]) != self._ends:
            event = "was rewritten"
        else:
            return None
        return f"{self._source.name} {event}. The chains shown are those that it holds now."
