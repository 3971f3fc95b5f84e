"""Other programs' files: bytes to dataclasses and back."""
