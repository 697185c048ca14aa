"""From bytes to entries: decoding, containers, and one reader a format."""
