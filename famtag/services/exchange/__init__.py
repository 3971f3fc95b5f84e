"""Trees, decisions and folders of photos, in and out."""
