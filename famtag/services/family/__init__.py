"""Relations: proposing, confirming and drawing them."""
