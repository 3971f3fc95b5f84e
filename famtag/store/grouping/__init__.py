"""What grouping reads and writes."""
