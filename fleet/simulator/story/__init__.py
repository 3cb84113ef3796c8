"""The fleet that the demo shows, told around one moment: the anchor."""
