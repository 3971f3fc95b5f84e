"""Keeping the library's faces grouped, and asking who a face may be."""
