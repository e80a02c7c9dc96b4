"""Live play, with no HTTP. `service.TableService` puts the pieces together."""
