"""Relations, and what proposals are made from."""
