"""Looking after a library."""
