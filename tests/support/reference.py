"""Other people's files, which sit beside the checkout and are never copied into it."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def reference(path):
    if not SHARED.is_dir():
        pytest.skip("the reference material is not beside the checkout")
    return json.loads((SHARED / path).read_text())


def recorded(name):
    return reference(f"upstream/recorded/{name}.json")
