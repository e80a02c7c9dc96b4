"""From a function's syntax tree to the body of a C function."""
