"""Managed Lustre: lustre.googleapis.com."""
