"""What other programs' tags say, and what famtag wrote into sidecars."""
