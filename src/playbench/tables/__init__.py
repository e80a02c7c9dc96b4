"""Live play, with no HTTP. `host.Host` puts the pieces together."""
