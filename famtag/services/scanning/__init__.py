"""Taking photos into the library."""
