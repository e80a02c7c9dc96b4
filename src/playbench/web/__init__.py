"""The server of `playbench serve`: routes and pages, thin over `tables`, `lab` and `simulator`."""
