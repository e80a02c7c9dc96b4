"""What runs in the simulator's child processes, beside the designer's code."""
