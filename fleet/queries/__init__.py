"""Every read. Pages, REST, exports, metrics and alert rules all come through here."""
