"""Compiled speed for functions without annotations.

A few plain games show what kind of thing each of their expressions usually is. The functions are then rewritten to
test for that kind and take a quick way if the test holds, or the way as written if not. So a wrong guess costs
time, and can change nothing else.

A *kind* is "int", "float", "list" or the name of a compiled class; or `ANY`. It is *sure* where no test is needed.
"""
