"""Translates Python to C, and runs it. `docs/developing/compiler.md` describes the design."""
