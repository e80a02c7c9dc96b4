"""The search for the parameters that meet a target."""
