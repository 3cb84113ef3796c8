"""Listings in, rows out. Only `kinds`, `polling`, `jobs` and `recording` reach Google."""
