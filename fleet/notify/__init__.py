"""One guarded sender, and one renderer per destination."""
