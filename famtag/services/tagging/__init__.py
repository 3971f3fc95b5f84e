"""Other programs' face tags: reading and following them, and writing XMP sidecars."""
