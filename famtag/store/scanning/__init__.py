"""What a scan keeps track of."""
