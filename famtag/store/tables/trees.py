"""What an imported tree says of its people, beyond what `person` and `relation` hold."""
