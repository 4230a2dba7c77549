"""Send numbered events through a sidecar while everything around it fails, then find each of them."""

import random
import re
import shutil
import threading
import time
from collections import Counter
from compression import zstd
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace

from linestamp.archive.layout import index_key
from tests.support import fluent_bit as fb
from tests.support.faults import FaultProxy, fill_disk
from tests.support.forward import NextHop, Sender, wait_until
from tests.support.programs import free_port
from tests.support.sidecar import Sidecar

RULES = '[[rule]]\npattern = "*"\naction = "sample"\nrate = 0.5\n'
NUMBER = re.compile(rb"order #(\d+) ")
FAULTS = ("hop down", "hop slow", "hop mute", "s3 down", "s3 forbidden", "disk full", "sigterm")
FRAME_EVENTS = 200


def lines(numbers):
    return [f"order #{number} was handed to the courier" for number in numbers]


def numbers_in(data):
    return map(int, NUMBER.findall(data))


class CountingHop(NextHop):
    def __init__(self):
        self.numbers = []
        super().__init__()

    def take(self, tag, payload, options):
        self.numbers.extend(list(numbers_in(payload)))


class OwnPeers:
    """Senders that try each frame until it is acked, and never again after. So all events are acked ones."""

    def __init__(self, stack, folder):
        self.hop = stack.enter_context(CountingHop())
        self.port = self.hop.address[1]
        self.frames = []
        self.unacked = set()
        self.closed = False
        stack.callback(setattr, self, "closed", True)

    def connect(self, url):
        for _ in range(4):
            threading.Thread(target=self.send_frames, args=(url,), daemon=True).start()

    def offer(self, numbers):
        frames = [numbers[start : start + FRAME_EVENTS] for start in range(0, len(numbers), FRAME_EVENTS)]
        self.unacked.update(frames)
        self.frames += frames

    def send_frames(self, url):
        frame = None
        while not self.closed:
            with suppress(OSError, IndexError), Sender(url) as sender:
                while sender.send(lines(frame := frame or self.frames.pop(0))):
                    self.unacked.remove(frame)
                    frame = None
                    time.sleep(0.01)  # so that faults find frames in flight
            time.sleep(0.02)

    def settled(self):
        return not self.unacked

    def delivered(self):
        return self.hop.numbers


class FluentBitPeers:
    """One Fluent Bit tails a file and sends it in. Another is the next hop, and writes a file."""

    def __init__(self, stack, folder):
        self.stack, self.folder, self.port = stack, folder, free_port()
        config = fb.service() + fb.forward_input(self.port, storage__type="filesystem") + fb.file_output()
        self.aggregator = stack.enter_context(fb.FluentBit(folder / "aggregator", config, self.port))

    def connect(self, url):
        config = fb.service() + fb.tail_input() + fb.forward_output(url)
        self.agent = self.stack.enter_context(fb.FluentBit(self.folder / "agent", config))

    def offer(self, numbers):
        with (self.agent.folder / "app.log").open("a") as file:
            file.writelines(line + "\n" for line in lines(numbers))

    def settled(self):
        """It keeps each chunk in a file until its ack."""
        for _ in range(30):
            if any(self.agent.folder.glob("buffer/*/*.flb")):
                return False
            time.sleep(0.1)
        return True

    def delivered(self):
        self.aggregator.stop()
        return numbers_in(self.aggregator.written())


@dataclass
class Outcome:
    faults: Counter = field(default_factory=Counter)
    forwarded: int = 0
    archived: int = 0
    missing: int = 0
    duplicates: int = 0


def run_chaos(folder, bucket, *, events, kills, seed, peers=OwnPeers, pods=False, lasting=1.0):
    """With `pods`, the sidecar has the image's defaults and each kill deletes its state folder."""
    chance = random.Random(seed)
    steps = ["kill"] * kills + list(FAULTS) * max(1, kills // 12)
    chance.shuffle(steps)
    (folder / "rules.toml").write_text(RULES)
    with ExitStack() as stack:
        ends = peers(stack, folder)
        hop = stack.enter_context(FaultProxy(ends.port))
        s3 = stack.enter_context(FaultProxy(int(bucket.endpoint.rpartition(":")[2])))
        sidecar = Sidecar(
            folder / "sidecar",
            env=replace(bucket, endpoint=f"http://127.0.0.1:{s3.port}").env,
            rules=folder / "rules.toml",
            listen=f"forward://127.0.0.1:{free_port()}",
            metrics="none",
            forward=f"forward://127.0.0.1:{hop.port}",
            archive=bucket.url,
            upload_seconds=0.3,
            forward_timeout_seconds=0.7 * lasting,
            drain_seconds=2,
            container=pods or None,
        )
        stack.enter_context(sidecar)
        ends.connect(sidecar.url)
        for number, step in enumerate(steps):
            ends.offer(range(events * number // len(steps), events * (number + 1) // len(steps)))
            time.sleep(chance.uniform(0, 1.5 if pods else 0.5) * chance.random())
            inflict(step, sidecar, {"hop": hop, "s3": s3}, chance, lasting)
        for proxy in (hop, s3):
            proxy.set("up")
        wait_until(ends.settled, 600, sidecar.log)
        sidecar.kill()
        sidecar.settings["drain_seconds"] = 50
        assert sidecar.start().stop() == 0, sidecar.log()
        assert "Traceback" not in sidecar.log(), sidecar.log()
        forwarded = Counter(ends.delivered())
    archived = Counter(archived_numbers(bucket))
    found = forwarded + archived
    missing = sum(number not in found for number in range(events))
    return Outcome(Counter(steps), forwarded.total(), archived.total(), missing, found.total() - len(found))


def inflict(step, sidecar, proxies, chance, lasting):
    where, _, fault = step.partition(" ")
    if step == "disk full":
        fill_disk(sidecar.process, room=chance.randrange(30_000))
        time.sleep(lasting)
        fill_disk(sidecar.process, full=False)
    elif fault:
        proxies[where].set(fault)
        time.sleep(lasting)
        if chance.random() < 0.6:  # otherwise it lasts into the next kill
            proxies[where].set("up")
    else:
        sidecar.stop() if step == "sigterm" else sidecar.kill()
        if sidecar.settings["container"]:
            shutil.rmtree(sidecar.state)
        sidecar.start()
        if chance.random() < 0.7:
            for proxy in proxies.values():
                proxy.set("up")


def archived_numbers(bucket):
    """Only objects that have their index count, since a query reads no others."""
    client, keys = bucket.client(), set(bucket.keys())
    for key in keys:
        if key.endswith(".jsonl.zst") and "logs/" + index_key(key.removeprefix("logs/")) in keys:
            yield from numbers_in(
                zstd.decompress(client.get_object(Bucket=bucket.name, Key=key)["Body"].read())
            )
