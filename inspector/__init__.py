"""The engine and terminal of Handover Inspector. Nothing here imports Qt."""

__version__ = "0.1.0"
