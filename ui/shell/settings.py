"""What the window remembers between runs, in one JSON file in the user's data folder."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from inspector.errors import InspectorError
from inspector.files import replacing
from inspector.folders import data_folder

FORMAT = 1
T = TypeVar("T")


class Settings:
    """Keys from a later release are kept. A file that makes no sense is set aside, never overwritten."""

    def __init__(self) -> None:
        self.path = data_folder() / "settings.json"
        self.problem = ""  # why the file could not be read or written
        self._values: dict[str, Any] = self._read()

    def get(self, key: str, default: T) -> T:
        """The stored value, if it is of the default's type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        # Read again first, so that two windows do not undo each other's changes.
        self._values = {"format": FORMAT, **self._values, **self._read(), key: value}
        try:
            with replacing(self.path, make_folder=True) as stream:
                stream.write(json.dumps(self._values, indent=1).encode())
        except InspectorError as error:
            self.problem = f"The settings cannot be saved. {error}"

    def _read(self) -> dict[str, Any]:
        try:
            values = json.loads(self.path.read_bytes())
        except OSError:
            return {}
        except (ValueError, RecursionError):
            values = None
        if isinstance(values, dict):
            return values
        kept = self.path.with_suffix(".damaged")
        with suppress(OSError):
            self.path.replace(kept)
        self.problem = f"The settings could not be read, so the defaults apply. The file is kept as {kept}."
        return {}
