"""Translates Python to C, and runs it. `docs/compiler.md` describes the design."""
