"""What a lab that studies rule learning runs, beside the game itself."""
