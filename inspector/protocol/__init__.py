"""RW1 itself: lines, profiles, digests and the checks of one exchange."""
