"""From a name, path or class to a checked `Job`. Nothing here starts a process."""
