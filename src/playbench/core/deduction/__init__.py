"""Sampling the pasts that agree with all that a seat has seen, for `Redealer`."""
