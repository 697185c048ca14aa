"""The one kind of error that is meant for a user's eyes."""


class InspectorError(Exception):
    """Something the user can put right. The text names the file, the place and the cause."""
