"""The Google client, and one module per API: JSON in, domain values out."""
