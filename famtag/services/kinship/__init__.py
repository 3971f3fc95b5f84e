"""Whether people look related: `verify` and `relatives`."""
