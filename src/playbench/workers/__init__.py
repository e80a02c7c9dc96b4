"""Playing batches of games in worker processes, on this machine or a cluster."""
