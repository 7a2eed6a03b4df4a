"""What is measured, and against whom. docs/performance.md describes each."""

from collections.abc import Callable
from dataclasses import dataclass

from tools.peers import flink, spark
from tools.peers.jvm import Jvm


@dataclass(frozen=True)
class Peer:
    name: str
    jvm: Callable[[], Jvm]
    #: Files of bench/peers/, the main class first.
    classes: tuple[str, ...]
    variant: tuple[str, ...] = ()
    heap: str = "8g"


@dataclass(frozen=True)
class Workload:
    name: str
    #: The short form's input, on which the first peer runs for 5 to 15 s.
    events: int
    #: The number of results of so many events, unless it depends on the input's random draws.
    rows: Callable[[int], int] | None
    #: The short form runs only the first.
    peers: tuple[Peer, ...]
    writes_table: bool = False


def _flink_peers(*classes: str) -> tuple[Peer, ...]:
    name, classes = f"Flink {flink.VERSION}", (*classes, "FlinkJob", "FlinkSetup")
    return (
        Peer(f"{name}, heap", flink.flink, classes, ("hashmap",)),
        # RocksDB gets the other half of the 8 GB.
        Peer(f"{name}, RocksDB", flink.flink, classes, ("rocksdb",), heap="4g"),
    )


def _rules_rows(events: int) -> int:
    """One for each order, and one for each rule that each of the two subtasks receives."""
    return events + 2 * (100 + (events - 1) // 100_000)


def _upsert_peers() -> tuple[Peer, ...]:
    name = f"Hudi {flink.HUDI_VERSION} on Flink {flink.HUDI_FLINK_VERSION}"
    classes = ("FlinkUpsert", "FlinkSetup")
    current = f"Hudi {spark.HUDI_VERSION}"
    return (
        Peer(f"{name}, bucket index", flink.flink_with_hudi, classes, ("BUCKET",)),
        Peer(f"{name}, state index", flink.flink_with_hudi, classes, ("FLINK_STATE",)),
        Peer(f"{current} on Spark {spark.VERSION}", spark.hudi_on_jvm, ("SparkUpsert",)),
        Peer(f"{current}, Java client", spark.hudi_on_jvm, ("ClientUpsert",)),
    )


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("stateless", 150_000_000, None, _flink_peers("FlinkStateless")[:1]),
        Workload("reduce", 24_000_000, lambda n: n, _flink_peers("FlinkReduce")),
        Workload("words", 30_000_000, lambda n: n, _flink_peers("FlinkWords")),
        Workload("sliding", 10_000_000, None, _flink_peers("FlinkSliding", "FlinkWindows")),
        Workload("session", 5_000_000, None, _flink_peers("FlinkSession", "FlinkWindows")),
        Workload("reconcile", 16_000_000, lambda n: n // 2, _flink_peers("FlinkReconcile")),
        Workload("ordered", 16_000_000, lambda n: n // 2, peers=()),
        Workload("interval", 6_000_000, lambda n: n // 2, _flink_peers("FlinkInterval")),
        Workload("rules", 12_000_000, _rules_rows, _flink_peers("FlinkRules")),
        Workload("upsert", 2_000_000, lambda n: n // 5, _upsert_peers(), writes_table=True),
    )
}
