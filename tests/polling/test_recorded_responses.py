"""Google's own recorded responses, served as they are and read by `fleet poll`."""

import io
import re

import pytest
from django.core.management import call_command

from tests.support.reference import recorded
from tests.support.servers import serving

pytestmark = pytest.mark.django_db(transaction=True)

REGION = "projects/example-project/locations/us-central1"


@pytest.fixture
def poll(settings, admin, pauses):
    def run(replies):
        def answer(request):
            path = request.path.partition("?")[0]
            body = next((body for suffix, body in replies.items() if re.search(suffix, path)), {})
            return body.get("error", {}).get("code", 200), body

        output = io.StringIO()
        with serving(answer) as settings.FLEET_GOOGLE_ENDPOINT:
            locations = ["--location", "us-central1", "--location", "us-east4"]
            call_command("source", "add", "example-project", *locations, stdout=output)
            try:
                call_command("poll", stdout=output)
            except SystemExit as stopped:
                return stopped.code, output.getvalue()
        return 0, output.getvalue()

    return run


def renamed(name):
    """The source gave every operation the same id."""
    operation = recorded(name)
    return operation | {"name": operation["name"].replace("OPERATION_ID", name)}


def test_clusters(poll, admin):
    clusters = [recorded("cd_cluster"), recorded("cd_cluster_reconciling_no_nodesets")]
    assert poll({"us-central1/clusters$": {"clusters": clusters}})[0] == 0
    maximal = admin.text(f"/{REGION}/clusters/hccmax")
    for expected in (
        "nodeset1 n2-standard-4 on demand us-central1-a 1 0 0 1",
        "partition1 default nodeset1",
        "1 × e2-standard-4 in us-central1-a hccmax-login-001",
        "default subnet default",
        "foo=bar",
    ):
        assert expected in maximal
    assert "echo hello" not in maximal
    assert "hccmin reconciling" in admin.text("/")


def test_operations(poll, admin):
    names = [
        *("cd_operation_create_done", "cd_operation_create_started", "cd_operation_delete_done"),
        *("cd_operation_delete_done_empty_steps", "cd_operation_delete_in_progress_int_enums"),
    ]
    vertex = [
        "vertex_operation_generic_delete_done",
        "vertex_training_cluster_operation_create_started",
    ]
    code, _ = poll(
        {
            "hyper.*us-central1/operations": {"operations": list(map(renamed, names))},
            "aiplatform.*us-central1/operations": {"operations": list(map(renamed, vertex))},
        }
    )
    assert code == 0
    rows = {
        row["name"].removeprefix(f"{REGION}/operations/"): row for row in admin.items("/operations")
    }
    assert {name: (row["verb"], row["state"], len(row["steps"])) for name, row in rows.items()} == {
        names[0]: ("create", "succeeded", 5),
        names[1]: ("create", "running", 0),
        names[2]: ("delete", "succeeded", 4),
        names[3]: ("delete", "succeeded", 4),
        names[4]: ("delete", "running", 4),
        "2995239222190800896": ("create", "running", 0),
    }
    pages = {name: admin.text(f"/operations/{row['id']}") for name, row in rows.items()}
    assert "Create node set nodeset1 done" in pages[names[0]]
    assert "Delete orchestrator in progress" in pages[names[4]]
    assert "request received, provisioning" in pages["2995239222190800896"]


def test_lustre_and_jobs(poll, admin):
    job = recorded("vertex_custom_job_int_enums") | {
        "error": recorded("vertex_custom_job_error_field")
    }
    code, _ = poll(
        {
            "/instances": {"instances": [recorded("lustre_instance")]},
            "us-east4-b/operations": {"operations": [recorded("lustre_operation_create_done")]},
            "us-central1/customJobs": {"customJobs": [job]},
        }
    )
    assert code == 0
    assert "lustreinstance-maximal-abc123 unscheduled" in admin.text("/backups")
    assert "Capacity 18,000 GiB" in admin.text(f"/lustre/{admin.item('/lustre')['id']}")
    assert admin.items("/lustre/exports") == []
    assert admin.item("/jobs")["name"] == f"{REGION}/customJobs/7468771114961862656"
    assert re.search("maximal-job-abc123 .*non-zero status.* pending", admin.text("/jobs"))


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("error_403_service_disabled", 0, "gcloud services enable aiplatform.googleapis.com"),
        ("error_403_iam_permission_denied", 1, "Grant cloudlocationfinder.cloudLocations.list"),
        ("error_429_rate_limit", 1, "Quota exceeded"),
        ("vertex_error_400", 0, "not enabled"),
        ("cd_error_400", 0, "not enabled"),
        ("cd_error_404", 0, "was not found"),
    ],
)
def test_errors(poll, admin, name, code, said):
    assert poll({"aiplatform": recorded(name)})[0] == code
    assert said in admin.text("/sources/example-project")
