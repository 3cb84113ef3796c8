"""Google's resource names, and the order in which people expect names."""

import re
from collections.abc import Mapping

_DIGITS = re.compile(rb"[0-9]+")
_REGION = re.compile(r"[a-z]{1,30}(-[a-z]{1,30})+[0-9]{1,3}")
_ZONE_SUFFIX = re.compile(r"(?<=\d)-[a-z0-9]+$")


def short_name(name: str) -> str:
    return name.rpartition("/")[2]


def name_part(name: str, collection: str) -> str:
    """The id that follows `collection` in a resource name, or an empty string."""
    return f"/{name}".partition(f"/{collection}/")[2].partition("/")[0]


def bucket_name(uri: str) -> str:
    return uri.removeprefix("gs://").partition("/")[0]


def region_of(location: str) -> str:
    return _ZONE_SUFFIX.sub("", location)


def is_region(location: str) -> bool:
    return _REGION.fullmatch(location) is not None


def in_project(name: str, project: str) -> str:
    """The same resource, named by `project` whatever id or number it was named by."""
    return name.replace(f"projects/{name_part(name, 'projects')}", f"projects/{project}", 1)


def with_project_id(name: str, ids_by_number: Mapping[str, str]) -> str:
    project = ids_by_number.get(name_part(name, "projects"))
    return in_project(name, project) if project else name


def natural_key(name: str) -> bytes:
    """Sorts gpu-2 before gpu-10. Bytes compare alike in every database, whatever its collation."""

    def by_length(match: re.Match[bytes]) -> bytes:
        digits = match[0].lstrip(b"0")
        return b"0%c%b" % (min(len(digits), 255), digits)

    return _DIGITS.sub(by_length, name.lower().encode())
