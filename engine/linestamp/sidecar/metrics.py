"""The sidecar's metrics about itself."""

from collections.abc import Callable, Iterator, Mapping, Sized

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from linestamp.sidecar.courier import Courier
from linestamp.status import Status

RELOADED_FILES = ("rules", "library", "tls")


class OwnMetrics(Collector):
    def __init__(self, courier: Courier, connections: Sized, status: Callable[[], Status]) -> None:
        self.courier = courier
        self.connections = connections
        self.status = status

    def registry(self) -> CollectorRegistry:
        registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        return registry

    def collect(self) -> Iterator[Metric]:
        courier, status = self.courier, self.status()
        uploader, memory = courier.uploader, courier.memory
        spools = {"archive": uploader.spool, "forward": courier.backlog.spool}
        versions = {} if status.rules_version is None else {status.rules_version: 1}
        yield by("version", versions, GaugeMetricFamily, "rules_info", "The rules in force.")
        versions = dict.fromkeys(status.library_versions, 1)
        yield by("version", versions, GaugeMetricFamily, "library_info", "The libraries in force.")
        failed = {name: name in status.reload_errors for name in RELOADED_FILES}
        yield by("file", failed, GaugeMetricFamily, "reload_failed", "1 while a bad file is being ignored.")
        sizes = {name: spool.size for name, spool in spools.items()}
        yield by("queue", sizes, GaugeMetricFamily, "spool_bytes", "What waits in the spool.")
        ages = {name: spool.oldest_age for name, spool in spools.items()}
        yield by("queue", ages, GaugeMetricFamily, "spool_oldest_age_seconds", "Age of the oldest of it.")
        yield by("kind", courier.monitor.errors, CounterMetricFamily, "errors", "Faults. The log names them.")
        for name, meaning, value in (
            ("start_time_seconds", "When the sidecar started.", status.started),
            ("connections", "Senders connected.", len(self.connections)),
            ("spool_limit_bytes", "The spool size at which senders must wait.", courier.room.limit),
            ("buffered_bytes", "Events held in memory.", memory.held + memory.in_flight),
            ("next_hop_failing", "1 from a failed delivery until the next ack.", courier.hop.failing),
            ("upload_failing", "1 from a failed upload until one succeeds.", uploader.backoff.failing),
        ):
            yield GaugeMetricFamily(f"linestamp_{name}", meaning, value)
        for name, meaning, value in (
            ("archive_events", "Events stored in the archive.", uploader.events),
            ("archive_bytes", "Bytes of archive objects and indexes, as stored.", uploader.stored_bytes),
            ("stripped_metadata_events", "Events sent on without their metadata.", courier.stripped_metadata),
        ):
            yield CounterMetricFamily(f"linestamp_{name}", meaning, value)


def by[Family: (CounterMetricFamily, GaugeMetricFamily)](
    label: str, values: Mapping[str, float], kind: type[Family], name: str, meaning: str
) -> Family:
    family = kind(f"linestamp_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
