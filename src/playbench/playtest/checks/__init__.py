"""What `playbench check` looks for."""
