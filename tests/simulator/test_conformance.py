"""The modelled clouds against Google's published schemas."""

import json
import re
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

import pytest
from google.cloud import lustre_v1

from fleet.simulator import StoryCloud, UniformCloud
from tests.simulator.crawl import ANCHOR, crawl

SHARED = Path(__file__).parents[3] / "shared"
SCALARS = {"string": str, "boolean": bool, "integer": int}
FORMATS = {
    "int64": r"[1-9]\d*",
    "google-datetime": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z",
    "google-duration": r"\d+s",
}


@pytest.fixture(scope="module")
def found():
    story = StoryCloud(now=ANCHOR)
    crawls = [crawl(story, at) for at in [*story.moments[::6], ANCHOR, ANCHOR + timedelta(days=40)]]
    crawls.append(crawl(StoryCloud(nodes=1, now=ANCHOR)))
    crawls.append(crawl(UniformCloud(100, clusters=2, lustres=2, jobs=60, now=ANCHOR)))
    return {kind: [item for each in crawls for item in each[kind]] for kind in crawls[-1]}


def check(value, schema, schemas):
    """Fails on anything that a discovery document does not allow, and on zero values."""
    schema = schemas[schema["$ref"]] if "$ref" in schema else schema
    assert value or value == {}
    if schema["type"] == "array":
        assert isinstance(value, list)
        for item in value:
            check(item, schema["items"], schemas)
    elif schema["type"] == "object" and "@type" in value:
        fields = {key: value[key] for key in value if key != "@type"}
        check(fields, {"$ref": value["@type"].rpartition(".")[2]}, schemas)
    elif schema["type"] == "object":
        for key, field in value.items():
            check(field, schema.get("additionalProperties") or schema["properties"][key], schemas)
    else:
        assert type(value) is SCALARS[schema["type"]]
        assert value in schema.get("enum", [value])
        if pattern := FORMATS.get(schema.get("format")):
            assert re.fullmatch(pattern, value)


@pytest.mark.skipif(not SHARED.exists(), reason="the v1beta discovery document is not at hand")
@pytest.mark.parametrize("schema", ["Location", "Cluster", "Node", "Operation"])
def test_cluster_director_follows_its_discovery_document(found, schema):
    document = json.loads((SHARED / "upstream/hypercomputecluster.v1beta.json").read_text())
    assert found[f"{schema.lower()}s"]
    for resource in found[f"{schema.lower()}s"]:
        check(resource, {"$ref": schema}, document["schemas"])


def test_custom_jobs_follow_their_discovery_document(found):
    path = files("googleapiclient") / "discovery_cache/documents/aiplatform.v1beta1.json"
    schemas = json.loads(path.read_bytes())["schemas"]
    assert found["jobs"]
    for job in found["jobs"]:
        check(job, {"$ref": "GoogleCloudAiplatformV1beta1CustomJob"}, schemas)


def test_lustre_instances_parse_strictly(found):
    assert found["lustres"]
    for instance in found["lustres"]:
        lustre_v1.Instance.from_json(json.dumps(instance))


def test_exports_parse_strictly(found):
    assert found["exports"]
    for export in found["exports"]:
        metadata = dict(export["metadata"])
        assert metadata.pop("@type").endswith("google.cloud.lustre.v1.ExportDataMetadata")
        lustre_v1.ExportDataMetadata.from_json(json.dumps(metadata))
