"""The one kernel that rolls every ball, real or imagined.

The ball is a point, and the tiles say where its centre may go. It moves in *legs*: straight runs under a constant
drag, each solved exactly up to the next thing that happens. It enters a tile only through that tile's edge, where it
is let in or turned back, so no speed carries it through a wall, and a wall that it never nears costs nothing.
"""
