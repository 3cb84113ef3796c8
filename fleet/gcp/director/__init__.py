"""Cluster Director: hypercomputecluster.googleapis.com."""
