"""The review page. It calls the same services as the CLI."""
