"""GEDCOM: reading 5.5 to 7.0, and writing 5.5.1."""
