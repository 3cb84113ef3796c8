import re

from tests.support.browsing import figures, links


def crawl(visitor):
    """Follow one link of each shape, in pages and in charts. Gives each page's address and HTML."""
    waiting, shapes = ["/"], set()
    while waiting:
        address = waiting.pop()
        shape = re.sub(r"=[^&]*|\d+", "", address)
        if shape in shapes or address.startswith(("/static", "#")) or address.count("&") > 3:
            continue
        shapes.add(shape)
        response = visitor.get(address, follow=True)
        assert response.status_code == 200, address
        if response.streaming:
            assert b"".join(response.streaming_content) is not None
        elif "html" in response["Content-Type"]:
            markup = response.content.decode()
            yield address, markup
            found = links(markup)
            for figure in figures(markup):
                found += figure["layout"].get("meta", {}).get("links", [])[:1]
                found += [
                    trace["customdata"][0] for trace in figure["data"] if "customdata" in trace
                ]
            # Filters combine without end, so links are followed only from the plainer pages.
            waiting += found if address.count("=") <= 1 else []
