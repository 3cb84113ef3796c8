import csv
import html
import io
import json
import re

from django.test import Client

from fleet.store.models import User


class Visitor(Client):
    def api(self, path, /, **query):
        response = self.get(f"/api/v1{path}", _unreserved(query))
        assert response.status_code == 200, response.content
        return response.json()

    def items(self, path, /, **query):
        """Every row, following `next`."""
        body = self.api(path, **query)
        rows = body["items"]
        while body["next"]:
            body = self.get(body["next"]).json()
            rows += body["items"]
        return rows

    def item(self, path, /, **query):
        [row] = self.items(path, **query)
        return row

    def download(self, path, /, **query):
        response = self.get(f"/api/v1{path}" if query else path, _unreserved(query))
        assert response.status_code == 200, response.content
        return b"".join(response.streaming_content)

    def csv(self, path, /, **query):
        return parse_csv(self.download(path, format="csv", **query))

    def send(self, path, body=None, method="POST"):
        return self.generic(method, f"/api/v1{path}", json.dumps(body or {}), "application/json")

    def html(self, path, /, **query):
        response = self.get(path, _unreserved(query))
        assert response.status_code == 200, response.content
        return response.content.decode()

    def text(self, path, /, **query):
        """What a person would read on a page."""
        return readable(self.html(path, **query))


def signed_in(role):
    visitor = Visitor()
    visitor.force_login(User.objects.create(username=role, role=role))
    session = visitor.session
    session.set_expiry(10 * 365 * 86_400)
    session.save()
    return visitor


def readable(markup):
    inline = re.sub(r"</?(a|strong|span|time|code)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def links(markup):
    return [html.unescape(href) for href in re.findall(r'href="(/[^"]*)"', markup)]


def figures(markup):
    return [
        json.loads(html.unescape(each)) for each in re.findall(r'data-figure="([^"]*)"', markup)
    ]


def parse_csv(body):
    return list(csv.DictReader(io.StringIO(body.decode(), newline="")))


def _unreserved(query):
    return {name.rstrip("_"): value for name, value in query.items()}
