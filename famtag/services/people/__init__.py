"""Listing and showing people, faces and photos, and what the user says about them."""
