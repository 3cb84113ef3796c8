"""One module per kind of destination, each with a `KIND`."""
