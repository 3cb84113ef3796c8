"""The Vertex AI training clusters of the story."""

from fleet.simulator.model.clock import HOUR, MINUTE
from fleet.simulator.model.lustre import Schedule
from fleet.simulator.model.node_pools import HOSTS_PER_SUBBLOCK, LOGIN, Event, NodePool
from fleet.simulator.model.training import Change, TrainingCluster
from fleet.simulator.story.stage import Stage
from fleet.simulator.story.storage import Storage

_BAD_SUBBLOCK = 2


def training_clusters(stage: Stage, storage: Storage) -> list[TrainingCluster]:
    def pool(prefix: str, machine_type: str, model: str, *lustres: str) -> NodePool:
        pool_id = prefix.rpartition("-")[2]
        return NodePool(pool_id, prefix, machine_type, stage.sizes[prefix], model, lustres)

    def login(cluster: str) -> NodePool:
        return pool(f"{cluster}-{LOGIN}", "n2-standard-8", "ON_DEMAND")

    mounted = (storage.checkpoints.name, storage.datasets.name_by_number, storage.features.name)
    foundation = TrainingCluster(
        stage.training,
        "foundation",
        stage.ago(days=80),
        (
            login("foundation"),
            pool("foundation-a4", "a4-highgpu-8g", "RESERVATION", *mounted),
            pool("eval-shared", "a3-highgpu-8g", "RESERVATION"),
        ),
        storage.daily,
        incidents=(*_bad_subblock(stage), *_replacement(stage)),
        updates=(Change("Update", stage.ago(days=6, minutes=20), stage.ago(days=6)),),
    )
    align = TrainingCluster(
        stage.training,
        "align",
        stage.ago(days=45),
        (login("align"), pool("align-h100", "a3-highgpu-8g", "SPOT", storage.checkpoints.name)),
        storage.daily,  # Collides with the schedule of `foundation`.
        exported_lustres=(storage.checkpoints.name_by_number,),
    )
    distill = TrainingCluster(
        stage.training,
        "distill",
        stage.ago(days=50),
        (login("distill"), pool("distill-a3m", "a3-megagpu-8g", "FLEX_START", storage.corpus.name)),
        storage.midnight,
        exported_lustres=(storage.corpus.name,),
        updates=(Change("Update", stage.ago(minutes=10), stage.anchor + 20 * MINUTE),),
    )
    finetune = TrainingCluster(
        stage.research,
        "finetune",
        stage.ago(days=65),
        (pool("finetune-h100", "a3-highgpu-8g", "RESERVATION", storage.results.name),),
        storage.twice_weekly,
        uses_slurm=False,
    )
    sandbox = TrainingCluster(
        stage.research,
        "sandbox",
        stage.ago(days=35),
        (login("sandbox"), pool("sandbox-l4", "g2-standard-24", "RESERVATION")),
        Schedule(storage.twice_weekly.bucket, 22 * HOUR),
        failed_at=stage.ago(hours=20),
    )
    return [foundation, align, distill, finetune, sandbox]


def _bad_subblock(stage: Stage) -> list[Event]:
    first = _BAD_SUBBLOCK * HOSTS_PER_SUBBLOCK
    return [
        Event(
            stage.ago(hours=hours),
            f"foundation-a4-{first + host}",
            "VM_CONTINUOUS_GPU_ERROR",
            "XID 74: NVLink error on GPU 0",
            out_seconds=40 * HOUR,
        )
        for host, hours in ((1, 260), (4, 150), (0, 26), (1, 15), (3, 9), (6, 2))
    ]


def _replacement(stage: Stage) -> list[Event]:
    node, start = "foundation-a4-5", stage.ago(days=3, hours=9)
    return [
        Event(start - 5 * MINUTE, node, "VM_SLURM_DRAIN", "drained after a failed GPU scan"),
        Event(start, node, "VM_REPORT_AND_REPLACEMENT", "faulty host, replacing the VM", 7 * HOUR),
    ]
