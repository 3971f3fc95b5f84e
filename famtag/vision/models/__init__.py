"""A pack's files: downloaded, converted to ONNX, and kept in the cache."""
