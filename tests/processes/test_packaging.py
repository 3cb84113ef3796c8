"""Fleet as a user installs it, run outside the checkout."""

import re
import subprocess
import sys

import httpx
import pytest

from tests.support.reference import ROOT

pytestmark = pytest.mark.services


def wheel_from_the_sdist(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


def assert_is_served_with_its_static_files(browser):
    page = browser.get("/").raise_for_status().text
    files = re.findall(r'"(/static/[^"]+)"', page)
    assert {name.rpartition(".")[2] for name in files} >= {"css", "js"}
    for name in files:
        assert "immutable" in browser.get(name).raise_for_status().headers["Cache-Control"]


@pytest.mark.parametrize("package", [wheel_from_the_sdist, git_url])
def test_an_installed_fleet_runs_the_demo_and_a_real_installation(site, package):
    venv = site.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = [venv / "bin/pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*install, "-c", ROOT / "constraints.txt", package(site.folder)], check=True)
    site.program = [venv / "bin/fleet"]
    site.env.pop("PYTHONPATH", None)

    demo = site.serve("demo", "--nodes", 50)
    with httpx.Client(base_url=site.url, timeout=30) as browser:
        assert_is_served_with_its_static_files(browser)
    demo.terminate()
    assert demo.wait(15) == 0

    up = site.serve("up")
    site.watch()
    assert_is_served_with_its_static_files(site.browser(up))
