"""Restoring, checking and erasing."""
