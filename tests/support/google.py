"""Synthetic resources in Google's JSON."""

from datetime import datetime

DIRECTOR = "hypercomputecluster.googleapis.com/v1beta"
VERTEX = "us-central1-aiplatform.googleapis.com/v1beta1"
LUSTRE = "lustre.googleapis.com/v1"
REGION = "projects/p/locations/us-central1"
NUMBERED_REGION = "projects/42/locations/us-central1"
ZONE = "projects/p/locations/us-central1-a"
CLUSTER = f"{REGION}/clusters/a"
TRAINING = f"{REGION}/modelDevelopmentClusters/t"
LONG_AGO = "2026-01-01T00:00:00Z"


def stamp(moment):
    return moment.isoformat().replace("+00:00", "Z") if isinstance(moment, datetime) else moment


def cluster(name="a", static=0, script="", **fields):
    nodeset = {
        "id": "gpu",
        "computeId": "gpu",
        "staticNodeCount": str(static),
        "computeInstance": {"startupScript": script},
    }
    return {
        "name": f"{REGION}/clusters/{name}",
        "createTime": LONG_AGO,
        "orchestrator": {"slurm": {"nodeSets": [nodeset]}},
        **fields,
    }


def node(name, flags="IDLE", reason="", nodeset="gpu", partitions=("train",), **fields):
    return {
        "name": f"{CLUSTER}/nodes/{name}",
        "state": "ACTIVE",
        "zone": "us-central1-a",
        "provisioningModel": "RESERVATION_BOUND",
        "slurmDetails": {
            "states": flags.split("+"),
            "reason": reason,
            "nodeset": nodeset,
            "partitions": list(partitions),
        },
        "computeEngineDetails": {
            "instance": f"projects/p/zones/us-central1-a/instances/{name}",
            "machineType": "a3-ultragpu-8g",
            "state": "RUNNING",
        },
        **fields,
    }


def nodes(count, down=(), reason="XID 79", prefix="a-gpu"):
    return [
        node(f"{prefix}-{n}", "DOWN", reason) if n in down else node(f"{prefix}-{n}")
        for n in range(count)
    ]


def operation(name, created, steps=(), ended=None, error=None, target=CLUSTER):
    """Each step is a kind and a state."""
    metadata = {"createTime": stamp(created), "target": target, "verb": "update"}
    if steps:
        metadata["progress"] = {"steps": [{kind: {}, "state": state} for kind, state in steps]}
    if ended:
        metadata["endTime"] = stamp(ended)
    outcome = {"done": True, **({"error": error} if error else {})} if ended else {}
    return {"name": f"{REGION}/operations/{name}", "metadata": metadata, **outcome}


def training_node(name, state="RUNNING", instance_id="1", host="h1", sub_block="s1"):
    return {
        "instanceName": name,
        "instanceId": instance_id,
        "nodePoolId": "a4",
        "nodeState": state,
        "physicalHost": {"blockId": "b1", "subblockId": sub_block, "hostId": host},
    }


def training(name="t", nodes=(), lustres=(), export=None, events=(), state="RUNNING", **fields):
    pool = {
        "id": "a4",
        "zone": "us-central1-a",
        "provisioningModel": "RESERVATION",
        "machineSpec": {"machineType": "a4-highgpu-8g", "acceleratorCount": 8},
        "scalingSpec": {"minNodeCount": str(len(nodes)), "maxNodeCount": len(nodes) + 2},
        "lustres": [lustre_name(each) if "/" not in each else each for each in lustres],
    }
    return {
        "name": f"{NUMBERED_REGION}/modelDevelopmentClusters/{name}",
        "createTime": LONG_AGO,
        "nodePools": [pool],
        "clusterStatus": {"state": state, "nodesStatus": list(nodes)},
        "clusterEvents": list(events),
        **(
            {}
            if export is None
            else {"lustreExportConfig": {"destinationBucket": "vault", **export}}
        ),
        **fields,
    }


def lustre_name(name):
    return f"{ZONE}/instances/{name}"


def lustre(name="fs", ip="10.0.0.2", state="ACTIVE", network="default", **fields):
    return {
        "name": lustre_name(name),
        "state": state,
        "filesystem": "data",
        "mountPoint": f"{ip}@tcp:/data",
        "network": f"projects/p/global/networks/{network}",
        "capacityGib": "18000",
        "createTime": LONG_AGO,
        **fields,
    }


def export(started, instance="fs", bucket="vault", done=True, failed=0, error=None):
    transfer = {
        "destinationGcsPath": {"uri": f"gs://{bucket}/{instance}/"},
        "counters": {
            "bytesCopiedCount": "2048",
            "objectsCopiedCount": "3",
            "objectsFailedCount": str(failed),
        },
    }
    metadata = {
        "@type": "type.googleapis.com/google.cloud.lustre.v1.ExportDataMetadata",
        "target": lustre_name(instance),
        "createTime": stamp(started),
        "operationMetadata": transfer,
        **({"endTime": stamp(started)} if done else {}),
    }
    name = f"{ZONE}/operations/{instance}-{bucket}-{stamp(started)}"
    return {"name": name, "done": done, "metadata": metadata, **({"error": error} if error else {})}


def job(number, created, state="RUNNING", mount_ip=None, spec=(), **fields):
    mounts = (
        [{"instanceIp": mount_ip, "filesystem": "data", "mountPoint": "data"}] if mount_ip else []
    )
    pool = {
        "machineSpec": {"machineType": "a3-highgpu-8g"},
        "replicaCount": "2",
        "lustreMounts": mounts,
    }
    return {
        "name": f"{NUMBERED_REGION}/customJobs/{number}",
        "displayName": f"job-{number}",
        "state": f"JOB_STATE_{state}",
        "createTime": stamp(created),
        "startTime": stamp(created),
        "updateTime": stamp(created),
        "jobSpec": {"workerPoolSpecs": [pool, {}], **dict(spec)},
        **fields,
    }
