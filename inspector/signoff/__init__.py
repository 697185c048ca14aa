"""Holds, the decisions that people sign on them, and the ledger that keeps those."""
