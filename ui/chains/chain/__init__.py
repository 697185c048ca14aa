"""One chain: its headline, timeline, hops, values and findings."""
