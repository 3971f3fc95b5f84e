"""The pages, which only read. Each module has its `routes`."""
