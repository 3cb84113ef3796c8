"""Every table has an export of the rows that its filter matches."""

import re

from tests.support import google
from tests.support.browsing import links, parse_csv, readable
from tests.support.google import node
from tests.support.world import at
from tests.web.crawling import crawl

# These turn one exported row on its side, or compare two moments.
FIGURES = ("Hours by status", "Reliability", "Configuration changed during it", "Nodes JSON")
PREVIEWS = ("Latest", "Next backups")


def test_every_table_in_the_demo_exports_its_rows(story, admin):
    checked = set()
    for address, markup in crawl(admin):
        for card in re.findall(r'<section class="card".*?</section>', markup, re.S):
            body = re.search(r'<tbody>.*?</tbody>|<ul class="rows">.*?</ul>', card, re.S)
            if not body or address.startswith("/changes"):
                continue
            text = readable(card)
            exports = [each for each in links(card) if each.startswith("/api/")]
            assert exports, (address, text[:40])
            if not text.startswith(FIGURES):
                shown = len(re.findall(r"<(tr|li)\b", body[0]))
                exported = len(parse_csv(admin.download(exports[0])))
                partial = text.startswith(PREVIEWS) or re.search("(First|Next) page|see all", text)
                assert exported >= shown if partial else exported == shown, (address, text[:40])
                checked.add(exports[0].partition("?")[0])
    assert len(checked) >= 20


def test_a_card_that_leaves_rows_out_says_so(world, viewer):
    world.fleet(*(node(f"n-{each}", "DOWN", f"Reason {each}") for each in "abcdefghijk"))
    world.lustres(google.lustre("fs"))
    world.jobs(*(google.job(n, at(), mount_ip="10.0.0.2") for n in range(21)))
    world.poll(minutes=1)
    assert "These are the first 10: see all" in viewer.text(f"/{google.CLUSTER}")
    assert "These are the first 20: see all" in viewer.text(
        f"/lustre/{viewer.item('/lustre')['id']}"
    )
