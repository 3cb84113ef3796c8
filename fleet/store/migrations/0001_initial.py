import datetime
import uuid

import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import fleet.domain.feeds
import fleet.domain.roles
import fleet.store.fields


def order_history_by_key(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """On SQLite, stores history in the order of its keys, so that reads are sequential.

    Django cannot declare WITHOUT ROWID. A later migration that rebuilds one of these tables loses
    it, and must restore it.
    """
    if editor.connection.vendor == "sqlite":
        for name in ("Span", "Rollup", "Census"):
            model = apps.get_model("store", name)
            create, parameters = editor.table_sql(model)
            editor.delete_model(model)
            editor.execute(f"{create} WITHOUT ROWID", parameters or None)


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("username", models.CharField(max_length=254, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "viewer"),
                            ("operator", "operator"),
                            ("admin", "admin"),
                        ],
                        default=fleet.domain.roles.Role["VIEWER"],
                        max_length=10,
                    ),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("oidc_subject", models.TextField(default="")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("actor", models.TextField()),
                ("action", models.TextField()),
                ("subject", models.TextField()),
                ("detail", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Cluster",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("name", models.TextField(db_index=True)),
                ("location", models.TextField()),
                ("uid", models.TextField(default="")),
                ("created_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("state", models.TextField(default="")),
                ("detail", models.TextField(default="")),
                ("error", models.TextField(default="")),
                ("reconciling_since", models.DateTimeField(null=True)),
                ("labels", models.JSONField(default=dict)),
                ("configuration", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                ("mounts", models.JSONField(default=dict)),
                ("backup_since", models.DateTimeField(null=True)),
                ("observed_at", models.DateTimeField(null=True)),
                ("interval", models.PositiveIntegerField(default=0)),
                ("history_start", models.BigIntegerField(null=True)),
                ("history_end", models.BigIntegerField(null=True)),
                ("blind_ms", models.BigIntegerField(default=0)),
                ("counts", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("kind", models.TextField()),
                ("sealed", models.TextField()),
                ("disabled_reason", models.TextField(default="")),
                ("resent_at", models.DateTimeField(null=True)),
                ("lease", models.UUIDField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Price",
            fields=[
                ("machine_type", models.TextField(primary_key=True, serialize=False)),
                ("per_hour", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Pruning",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("before", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                ("duty", models.TextField(primary_key=True, serialize=False)),
                ("started_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SignInFailure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(db_index=True)),
                ("username", models.TextField()),
                ("address", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.TextField(unique=True)),
                ("number", models.TextField(default="")),
                ("locations", models.JSONField(default=list)),
                ("interval", models.PositiveIntegerField(default=60)),
                ("paused", models.BooleanField(default=False)),
                ("watched_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("removed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "viewer"),
                            ("operator", "operator"),
                            ("admin", "admin"),
                        ],
                        default=fleet.domain.roles.Role["VIEWER"],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Census",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "cluster_id",
                        "time",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("time", models.BigIntegerField()),
                ("counts", models.BinaryField()),
                (
                    "cluster",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.cluster",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConfigVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("changed_after", models.DateTimeField(null=True)),
                ("seen_at", models.DateTimeField()),
                ("configuration", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="store.cluster",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BigIntegerField()),
                ("end", models.BigIntegerField()),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gaps",
                        to="store.cluster",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NodeGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("nodeset", models.TextField()),
                ("machine_type", models.TextField()),
                ("gpus", models.FloatField()),
                ("provisioning", models.TextField()),
                ("zone", models.TextField()),
                ("partitions", models.JSONField()),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="groups",
                        to="store.cluster",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("sort_key", models.BinaryField()),
                ("fingerprint", models.BigIntegerField(null=True)),
                ("joined", models.BigIntegerField()),
                ("left", models.BigIntegerField(null=True)),
                ("status", models.TextField()),
                ("reason", models.TextField()),
                ("since", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                ("watch_start", models.BigIntegerField()),
                ("state", models.TextField()),
                ("vm_state", models.TextField()),
                ("flags", models.TextField()),
                ("message", models.TextField()),
                ("comment", models.TextField()),
                ("disagreement", models.TextField()),
                ("disagreement_since", models.BigIntegerField(null=True)),
                ("instance", models.TextField()),
                ("vm", models.TextField()),
                ("instance_id", models.TextField()),
                ("block", models.TextField()),
                ("sub_block", models.TextField()),
                ("host", models.TextField()),
                ("shared_pool", models.TextField(db_default="")),
                (
                    "cluster",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nodes",
                        to="store.cluster",
                    ),
                ),
                (
                    "shared_with",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="shared_nodes",
                        to="store.cluster",
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.nodegroup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_after", models.BigIntegerField(null=True)),
                ("start", models.BigIntegerField()),
                ("ended_after", models.BigIntegerField(null=True)),
                ("end", models.BigIntegerField(null=True)),
                ("watch_start", models.BigIntegerField()),
                ("watch_end", models.BigIntegerField(null=True)),
                ("witnessed", models.BooleanField()),
                ("reason", models.TextField()),
                ("cause", models.TextField()),
                ("instance", models.TextField()),
                ("sub_block", models.TextField()),
                ("host", models.TextField()),
                (
                    "cluster",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outages",
                        to="store.cluster",
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.nodegroup",
                    ),
                ),
                (
                    "node",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outages",
                        to="store.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rollup",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "group_id",
                        "width",
                        "start",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("width", models.IntegerField()),
                ("start", models.BigIntegerField()),
                ("down", models.BigIntegerField()),
                ("repairing", models.BigIntegerField()),
                ("drained", models.BigIntegerField()),
                ("maintenance", models.BigIntegerField()),
                ("draining", models.BigIntegerField()),
                ("busy", models.BigIntegerField()),
                ("idle", models.BigIntegerField()),
                ("up", models.BigIntegerField()),
                ("starting", models.BigIntegerField()),
                ("off", models.BigIntegerField()),
                ("unknown", models.BigIntegerField()),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.nodegroup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.TextField(default="")),
                ("cluster", models.TextField(default="")),
                ("label", models.TextField(default="")),
                ("nodeset", models.TextField(default="")),
                ("name", models.TextField(unique=True)),
                ("condition", models.TextField()),
                ("threshold", models.FloatField()),
                ("ignore_expected", models.BooleanField(default=False)),
                ("severity", models.TextField()),
                ("for_seconds", models.IntegerField(default=0)),
                ("keep_firing_seconds", models.IntegerField(default=0)),
                ("remind_seconds", models.IntegerField(default=0)),
                ("enabled", models.BooleanField(default=True)),
                ("is_default", models.BooleanField(default=False)),
                (
                    "destinations",
                    models.ManyToManyField(related_name="rules", to="store.destination"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("rule_name", models.TextField()),
                ("condition", models.TextField()),
                ("severity", models.TextField()),
                ("subject", models.TextField()),
                ("summary", models.TextField()),
                ("project", models.TextField()),
                ("cluster", models.TextField()),
                ("state", models.TextField(db_index=True)),
                ("started_at", models.DateTimeField()),
                ("turning_since", models.DateTimeField(null=True)),
                ("fired_at", models.DateTimeField(null=True)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("silenced", models.BooleanField(default=False)),
                ("acknowledged_by", models.TextField(default="")),
                ("told", models.JSONField(default=list)),
                ("notified_at", models.DateTimeField(null=True)),
                (
                    "rule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="alerts",
                        to="store.rule",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Silence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.TextField(default="")),
                ("cluster", models.TextField(default="")),
                ("label", models.TextField(default="")),
                ("nodeset", models.TextField(default="")),
                ("maintenance", models.BooleanField(default=False)),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField(db_index=True)),
                ("author", models.TextField()),
                ("comment", models.TextField()),
                (
                    "rule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.rule",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Operation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("location", models.TextField()),
                ("state", models.TextField()),
                ("fingerprint", models.BigIntegerField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("api", models.TextField()),
                ("verb", models.TextField()),
                ("target", models.TextField(db_index=True)),
                ("error", models.TextField()),
                ("message", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("last_running_at", models.DateTimeField(null=True)),
                ("steps", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lustre",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("location", models.TextField()),
                ("state", models.TextField()),
                ("fingerprint", models.BigIntegerField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("state_reason", models.TextField()),
                ("description", models.TextField()),
                ("filesystem", models.TextField()),
                ("address", models.TextField()),
                ("network", models.TextField()),
                ("capacity_gib", models.BigIntegerField()),
                ("throughput_per_tib", models.BigIntegerField()),
                ("labels", models.JSONField()),
                ("created_at", models.DateTimeField(null=True)),
                ("maintenance_start", models.DateTimeField(null=True)),
                ("maintenance_end", models.DateTimeField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.source",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("location", models.TextField()),
                ("state", models.TextField()),
                ("fingerprint", models.BigIntegerField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("display_name", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("timeout_seconds", models.FloatField()),
                ("restarts", models.TextField()),
                ("network", models.TextField()),
                ("error", models.TextField()),
                ("pools", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                ("mounts", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.TextField()),
                ("parent", models.TextField()),
                (
                    "due_at",
                    models.DateTimeField(
                        default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.UTC)
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
                ("health", models.TextField(default=fleet.domain.feeds.Health["PENDING"])),
                ("polled_at", models.DateTimeField(null=True)),
                ("succeeded_at", models.DateTimeField(null=True)),
                ("stale_at", models.DateTimeField(null=True)),
                ("items", models.IntegerField(default=0)),
                ("cursor", models.JSONField(default=dict)),
                ("failures", models.IntegerField(default=0)),
                ("problem", models.TextField(default="")),
                ("cause", models.TextField(default="")),
                ("remedy", models.TextField(default="")),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feeds",
                        to="store.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExportWatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("location", models.TextField()),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("location", models.TextField()),
                ("state", models.TextField()),
                ("fingerprint", models.BigIntegerField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("lustre", models.TextField()),
                ("started_at", models.DateTimeField(db_index=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("path", models.TextField()),
                ("bucket", models.TextField()),
                ("destination", models.TextField()),
                ("bytes_copied", models.BigIntegerField()),
                ("objects_copied", models.BigIntegerField()),
                ("objects_skipped", models.BigIntegerField()),
                ("objects_failed", models.BigIntegerField()),
                ("error", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.source",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="cluster",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="clusters",
                to="store.source",
            ),
        ),
        migrations.CreateModel(
            name="Span",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "node_id",
                        "end",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("end", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                ("watch_start", models.BigIntegerField()),
                ("watch_end", models.BigIntegerField()),
                ("since", models.BigIntegerField()),
                ("status", models.TextField()),
                ("reason", models.TextField()),
                (
                    "group",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="store.nodegroup",
                    ),
                ),
                (
                    "node",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spans",
                        to="store.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Burst",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BigIntegerField()),
                ("last_start", models.BigIntegerField()),
                ("outages", models.IntegerField()),
                (
                    "cluster",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.cluster",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["cluster", "last_start"], name="bursts_of_cluster"),
                    models.Index(
                        condition=models.Q(("outages__gte", 3)),
                        fields=["start", "id"],
                        name="incidents",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rule_name", models.TextField()),
                ("summary", models.TextField()),
                ("notice", models.JSONField(encoder=fleet.store.fields.StructEncoder)),
                ("routine", models.BooleanField(default=False)),
                ("state", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("attempts", models.IntegerField(default=0)),
                ("attempted_at", models.DateTimeField(null=True)),
                ("status", models.IntegerField(null=True)),
                ("reply", models.TextField(default="")),
                (
                    "destination",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="store.destination",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "destination", "rule_name", "id"], name="outbox")
                ],
            },
        ),
        migrations.CreateModel(
            name="JobMount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.TextField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mount_addresses",
                        to="store.job",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("address", "job"), name="jobs_of_address")
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField()),
                ("type", models.TextField()),
                ("message", models.TextField()),
                ("fingerprint", models.BigIntegerField()),
                (
                    "cluster",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="store.cluster",
                    ),
                ),
                ("nodes", models.ManyToManyField(related_name="events", to="store.node")),
            ],
            options={
                "indexes": [models.Index(fields=["time", "id"], name="events_by_time")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("cluster", "time", "fingerprint"), name="one_per_event"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["cluster", "fingerprint"], name="node_fingerprints"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["sort_key", "id"], name="nodes_by_name"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["status", "sort_key", "id"], name="nodes_by_status"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["since", "id"], name="nodes_by_age"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["vm"], name="nodes_by_vm"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(
                condition=models.Q(("disagreement_since__isnull", False)),
                fields=["disagreement_since"],
                name="disagreeing_nodes",
            ),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(
                condition=models.Q(("shared_with__isnull", False)),
                fields=["shared_with"],
                name="shared_nodes",
            ),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.UniqueConstraint(
                fields=("cluster", "name"), name="one_node_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="outage",
            index=models.Index(fields=["start", "id"], name="outages_by_start"),
        ),
        migrations.AddIndex(
            model_name="outage",
            index=models.Index(fields=["end"], name="outages_by_end"),
        ),
        migrations.AddIndex(
            model_name="outage",
            index=models.Index(fields=["cluster", "start"], name="outages_of_cluster"),
        ),
        migrations.AddConstraint(
            model_name="outage",
            constraint=models.UniqueConstraint(
                condition=models.Q(("end", None)), fields=("node",), name="one_open_outage_per_node"
            ),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None)),
                fields=("rule", "subject"),
                name="one_open_alert_per_subject",
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["created_at", "id"], name="operations_by_time"),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["state", "created_at"], name="operations_by_state"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["created_at", "id"], name="jobs_by_time"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "created_at", "id"], name="jobs_by_state"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["ended_at"], name="jobs_by_end"),
        ),
        migrations.AddIndex(
            model_name="feed",
            index=models.Index(fields=["due_at", "id"], name="feeds_in_due_order"),
        ),
        migrations.AddConstraint(
            model_name="feed",
            constraint=models.UniqueConstraint(
                fields=("source", "kind", "parent"), name="one_feed_per_listing"
            ),
        ),
        migrations.AddIndex(
            model_name="export",
            index=models.Index(fields=["lustre", "started_at"], name="exports_of_instance"),
        ),
        migrations.AddIndex(
            model_name="export",
            index=models.Index(
                fields=["lustre", "bucket", "state", "started_at"], name="export_summaries"
            ),
        ),
        migrations.AddConstraint(
            model_name="cluster",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("name",),
                name="one_live_cluster_per_name",
            ),
        ),
        migrations.RunPython(order_history_by_key, migrations.RunPython.noop),
    ]
