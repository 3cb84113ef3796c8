"""Pages: one module of function views for each."""
