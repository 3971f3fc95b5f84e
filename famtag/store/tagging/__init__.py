"""What other programs' tags said."""
