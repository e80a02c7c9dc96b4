"""Stand-ins for built-ins, the standard library and a few of Playbench's own functions.

They are written in Python, and are translated like any other code, but only where a program uses them.
"""

from playbench.compiler.library import built_ins, containers, functional, maths, toolkit

__all__ = ["built_ins", "containers", "decorators", "functional", "maths", "toolkit"]
