"""The index of audited chains: load, query, follow and count."""
