"""Choosing the logs, and the books and profile that they are judged with."""
