"""What the review page shows. These read within the snapshot that the page has opened; edits are the usual ones."""
