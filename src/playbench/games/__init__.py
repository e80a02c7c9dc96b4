"""The bundled games, a module each. They use only what `playbench` exports, as any game does."""
