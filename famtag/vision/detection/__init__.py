"""Finding faces in a picture: the two detectors, and where to point them."""
