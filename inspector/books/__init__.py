"""Approval records and supplier masters."""
