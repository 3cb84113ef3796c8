import re

from fleet import environment
from fleet.ingest.probes import permissions
from tests.support.reference import ROOT


def test_the_settings_page_is_up_to_date():
    page = (ROOT / "docs/settings.md").read_text()
    assert page == environment.reference(), "Run the command in its first line."


def test_the_documented_role_has_exactly_the_permissions_that_fleet_uses():
    page = (ROOT / "docs/google-access.md").read_text()
    role = page.partition("includedPermissions:\n")[2].partition("```")[0]
    assert re.findall(r"- (\S+)", role) == permissions()
