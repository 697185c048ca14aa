"""The Overview screen: what the open chains add up to."""
