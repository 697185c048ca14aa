"""The Holds screen: the queue, one hold, and the decision on it."""
