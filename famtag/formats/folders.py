"""The list that `export folders` keeps in each folder, of the files that it made there."""

MARKER = ".famtag-folder.json"
