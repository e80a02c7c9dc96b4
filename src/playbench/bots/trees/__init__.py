"""Decision trees over the questions that a game declares, written by hand or learned."""
