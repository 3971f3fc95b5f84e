"""Decisions in bulk, for imports and exports."""
