"""The fast path: a rule as arrays, and numba functions that deal and play many boards at once."""
