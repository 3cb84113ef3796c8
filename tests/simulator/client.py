"""A plain HTTP client for a simulator."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

DIRECTOR = "hypercomputecluster.googleapis.com/v1beta"
VERTEX = "aiplatform.googleapis.com/v1beta1"
LUSTRE = "lustre.googleapis.com/v1"


def connect(simulator, timeout=10):
    return closing(HTTPConnection(simulator.endpoint.removeprefix("http://"), timeout=timeout))


@contextmanager
def request(simulator, path, method="GET", body=None, timeout=10):
    with connect(simulator, timeout) as connection:
        connection.request(method, f"/{path}", body)
        yield connection.getresponse()


def get(simulator, path, **query):
    with request(simulator, f"{path}?{urlencode(query)}") as response:
        return json.load(response)


def list_all(simulator, path, **query):
    items = []
    while True:
        page = get(simulator, path, **query)
        assert "error" not in page, page
        items += page.get(path.rpartition("/")[2], [])
        if "nextPageToken" not in page:
            return items
        query["pageToken"] = page["nextPageToken"]


def last_segment(name):
    return name.rpartition("/")[2]
