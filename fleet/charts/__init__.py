"""Rows in, figures out. Colours are named by CSS variable."""
