"""From entries to chains, from a chain to findings, and from findings to sentences."""
