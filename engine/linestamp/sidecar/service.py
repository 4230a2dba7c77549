"""Put the sidecar together, run it until a signal, and drain it."""

import asyncio
import gc
import signal
import time
from contextlib import suppress
from functools import partial
from typing import Any

import uvloop

from linestamp.allocator import give_back_memory
from linestamp.match.loading import load_matcher
from linestamp.match.matcher import Matcher
from linestamp.meter.export import scrape
from linestamp.pipeline.core import Pipeline
from linestamp.rules.file import load_rules
from linestamp.rules.model import RuleSet
from linestamp.rules.rulebook import Rulebook
from linestamp.settings import MB, Settings
from linestamp.sidecar.checks import check_rules, check_settings
from linestamp.sidecar.chores import Historian, store_templates
from linestamp.sidecar.courier import Courier
from linestamp.sidecar.drain import drain, report_leftovers
from linestamp.sidecar.health import HealthServer
from linestamp.sidecar.listeners import Listeners
from linestamp.sidecar.lock import state_lock
from linestamp.sidecar.memory import Memory
from linestamp.sidecar.metrics import OwnMetrics
from linestamp.sidecar.monitor import Monitor, log, report_stray_error
from linestamp.sidecar.next_hop import ForwardHop
from linestamp.sidecar.outputs import forward_target, open_next_hop
from linestamp.sidecar.reload import Watched
from linestamp.sidecar.security import client_context, server_context
from linestamp.sidecar.spool import Room
from linestamp.sidecar.tuning import collector_paused, tune_process
from linestamp.sidecar.uploader import Uploader
from linestamp.status import REFRESH_SECONDS, Status, write_status


def serve(settings: Settings) -> None:
    check_settings(settings)
    tune_process()
    with state_lock(settings.state):
        uvloop.run(run(settings))


async def run(settings: Settings) -> None:
    await Sidecar(settings).run()


class Sidecar:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.started = time.time()
        self.stopping = asyncio.Event()
        self.status_changed = asyncio.Event()
        self.monitor = Monitor()
        rules = Watched("rules", [settings.rules], self.load_rules, self.use_rules)
        libraries = Watched("library", settings.library, self.load_library, self.use_library)
        first_rules, matcher = rules.load_first(), libraries.load_first()
        self.pipeline = Pipeline(
            settings,
            matcher,
            forward=forward_target(settings) != "none",
            keep_metadata=settings.forward_metadata,
        )
        self.use_rules(first_rules)
        room = Room(settings.state, int(settings.spool_mb * MB), self.monitor)
        memory = Memory(int(settings.memory_mb * MB))
        self.uploader = Uploader(settings, room, memory)
        hop = open_next_hop(settings, self.monitor)
        self.courier = Courier(self.pipeline, hop, self.uploader, memory, settings)
        self.listeners = Listeners(settings, self.courier)
        self.watched: list[Watched[Any]] = [rules, libraries, self.watch_certificates()]
        self.historian = Historian(settings.state, self.pipeline.counters, self.uploader, self.monitor)
        registry = OwnMetrics(self.courier, self.listeners.connections, self.status).registry()
        self.health = HealthServer(partial(scrape, self.pipeline.counters, registry))

    def load_rules(self) -> tuple[RuleSet, Rulebook]:
        rules = load_rules(self.settings.rules)
        check_rules(self.settings, rules)
        return rules, Rulebook(rules, self.settings)

    def use_rules(self, loaded: tuple[RuleSet, Rulebook]) -> None:
        self.rules_version, self.pipeline.rulebook = loaded[0].version, loaded[1]

    def load_library(self) -> Matcher:
        with collector_paused():
            matcher = load_matcher(self.settings, names_only=True)
        give_back_memory()
        return matcher

    def use_library(self, matcher: Matcher) -> None:
        self.pipeline.matcher = matcher

    def watch_certificates(self) -> Watched[Any]:
        settings, hop = self.settings, self.courier.hop

        def load() -> tuple[Any, Any]:
            inward = self.listeners.tls and server_context(settings)
            return inward, client_context(settings) if isinstance(hop, ForwardHop) and hop.tls else None

        def use(contexts: tuple[Any, Any]) -> None:
            self.listeners.tls = contexts[0]
            if isinstance(hop, ForwardHop):
                hop.tls = contexts[1]

        paths = [settings.tls_cert, settings.tls_key, settings.tls_client_ca]
        paths += [settings.forward_tls_cert, settings.forward_tls_key, settings.forward_tls_ca]
        watched = Watched("tls", paths, load, use)
        watched.loaded = watched.look()
        return watched

    def status(self, stopped: bool = False) -> Status:
        rules = self.settings.rules
        return Status(
            started=self.started,
            updated=time.time(),
            stopped=stopped,
            listen=[str(address) for address in self.listeners.addresses],
            metrics=self.health.address,
            rules_path=str(rules.absolute()) if rules else None,
            rules_version=self.rules_version if rules else None,
            library_versions=[self.pipeline.matcher.version] if self.settings.library else [],
            reload_errors={one.name: one.error for one in self.watched if one.error},
        )

    async def publish_status(self, stopped: bool = False) -> None:
        try:
            await asyncio.to_thread(write_status, self.settings.state, self.status(stopped))
        except OSError as error:
            self.monitor.error("status", f"cannot write the status file: {error}")

    async def keep_status(self) -> None:
        while not self.stopping.is_set():
            await self.publish_status()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.status_changed.wait(), REFRESH_SECONDS)
            self.status_changed.clear()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(report_stray_error)
        loop.add_signal_handler(signal.SIGTERM, self.stopping.set)
        loop.add_signal_handler(signal.SIGINT, self.stopping.set)
        loop.add_signal_handler(signal.SIGHUP, self.reload_all)
        await self.health.start(self.settings.metrics)
        await self.listeners.start()
        gc.freeze()  # or each full collection would walk every module
        # A task that dies takes the process with it: a restart is better than half a sidecar.
        async with asyncio.TaskGroup() as group:
            group.create_task(self.historian.run())
            group.create_task(self.keep_status())
            endless = [
                self.uploader.run(),
                self.courier.backlog.run(),
                self.listeners.watch_silence(),
                store_templates(self.pipeline.templates, self.uploader, self.settings.state, self.monitor),
                *(watched.run(self.monitor, self.status_changed.set) for watched in self.watched),
            ]
            tasks = [group.create_task(job) for job in endless]
            self.health.ready = True
            self.announce()
            await self.stopping.wait()
            self.health.ready = False
            self.status_changed.set()
            await drain(self.settings, self.listeners, self.courier)
            for task in tasks:
                task.cancel()
            self.historian.closing.set()
        await self.uploader.store.close()
        await self.publish_status(stopped=True)
        report_leftovers(self.settings, self.listeners, self.courier)

    def reload_all(self) -> None:
        for watched in self.watched:
            watched.force()

    def announce(self) -> None:
        log.info(
            "ready: listening on %s; forwarding to %s; metrics %s; %d rules; %d statements",
            ", ".join(map(str, self.listeners.addresses)),
            forward_target(self.settings),
            f"on http://{self.health.address}/metrics" if self.health.address else "off",
            len(self.pipeline.rules.rules),
            len(self.pipeline.matcher),
        )
