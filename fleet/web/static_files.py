from whitenoise.storage import CompressedManifestStaticFilesStorage


class Storage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    """Hashed and compressed files, with the imports between Fleet's own modules hashed too."""

    patterns = (("js/*.js", ((r"""(?P<matched>from "(?P<url>\./.*?)";)""", 'from "%(url)s";'),)),)
