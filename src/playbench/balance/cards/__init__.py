"""What each card or option is worth: restricted play, the comparison with its peers, and the cell that mends it."""
