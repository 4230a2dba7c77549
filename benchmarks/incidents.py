"""Seeded log traffic with known incidents in it. Each seed draws its own kind of world."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tests.support.histories import Kind

STEP = 10
Rates = NDArray[np.float64]
Scenario = Literal["cascade", "drift", "quiet"]


@dataclass
class Run:
    counts: dict[Kind, NDArray[np.int64]]
    """Events in each step."""
    anchor: Kind
    seconds: int
    onset: int
    """Of the anchor, in seconds from the start."""
    causes: list[Kind] = field(default_factory=list)
    """The cascade's links, earliest first, or what drifts with the anchor."""
    traits: dict[str, object] = field(default_factory=dict)


class _World:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.seconds = int(
            random.choice([2_700, 3_600, 5_400, 7_200, 10_800, 21_600], p=[0.1, 0.25, 0.15, 0.3, 0.15, 0.05])
        )
        self.time = np.arange(self.seconds)
        self.dispersion = random.choice([0, 0.02, 0.1])
        self.traffic = np.ones(self.seconds)
        if random.random() < 0.4:  # load that every pattern follows
            self.traffic = self.wander(random.uniform(0.03, 0.15)) * self.wave(random.uniform(0, 0.4), 86_400)
        self.rates: dict[Kind, Rates] = {}

    def between(self, low: float, high: float) -> float:
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def wander(self, size: float) -> Rates:
        knots = np.arange(0, self.seconds + 1_200, self.between(60, 900))
        return np.exp(size * np.interp(self.time, knots, self.random.normal(size=len(knots))))

    def wave(self, size: float, period: float) -> Rates:
        return 1 + size * np.sin(2 * np.pi * (self.time / period + self.random.random()))

    def background(self, habit: str, rate: float) -> Rates:
        random, shape = self.random, np.ones(self.seconds)
        if habit == "noisy":
            shape = self.wander(random.uniform(0.1, 0.3))
        elif habit == "wave":
            shape = self.wave(random.uniform(0.2, 0.7), self.between(120, 3_600))
        elif habit == "cron":
            period = random.choice([60, 300, 600, 900, 1_800])
            shape += self.between(3, 30) * (
                (self.time + random.integers(period)) % period < random.choice([10, 30, 50])
            )
        elif habit == "bursty":
            for start in random.integers(
                self.seconds, size=random.poisson(self.seconds / self.between(300, 3_600))
            ):
                shape[start : start + int(self.between(10, 180))] += self.between(2, 15)
        return rate * shape * self.traffic

    def add(self, label: str, rates: Rates, severity: str = "INFO", service: str | None = None) -> Kind:
        kind = Kind(label, service or f"service{self.random.integers(6)}", str(severity))
        self.rates[kind] = rates
        return kind

    def counts(self) -> dict[Kind, NDArray[np.int64]]:
        means = np.array(list(self.rates.values())).reshape(len(self.rates), -1, STEP).sum(axis=2)
        if self.dispersion:
            means *= self.random.gamma(1 / self.dispersion, self.dispersion, means.shape)
        return dict(zip(self.rates, self.random.poisson(means), strict=True))


_HABITS = ("steady", "noisy", "wave", "cron", "bursty")


def simulate(seed: int, scenario: Scenario) -> Run:
    random = np.random.default_rng([seed, len(scenario), ord(scenario[0])])
    world = _World(random)
    mix = random.dirichlet([3, 2, 1.5, 1.5, 2.5])
    for index in range(int(world.between(15, 300))):
        rates = world.background(random.choice(_HABITS, p=mix), world.between(0.003, 20))
        world.add(
            f"background_{index}",
            rates,
            random.choice(["DEBUG", "INFO", "WARN", "ERROR"], p=[0.2, 0.6, 0.15, 0.05]),
        )
    onset = int(random.uniform(max(1_500, 0.45 * world.seconds), world.seconds - 420))
    run = {"cascade": _cascade, "drift": _drift, "quiet": _quiet}[scenario](world, onset)
    run.counts = world.counts()
    run.traits |= {"seconds": world.seconds, "patterns": len(world.rates) // 100 * 100}
    return run


def _quiet(world: _World, onset: int) -> Run:
    habit = world.random.choice(_HABITS, p=[0.15, 0.15, 0.15, 0.15, 0.4])
    anchor = world.add("anchor", world.background(habit, world.between(0.05, 10)), "ERROR", "checkout")
    return Run({}, anchor, world.seconds, onset, traits={"anchor": str(habit)})


def _drift(world: _World, onset: int) -> Run:
    random = world.random
    start = random.choice([0, random.uniform(0, 0.4)]) * world.seconds
    progress = ((world.time - start) / (world.seconds - start)).clip(0) ** random.choice([1, 1, 1.5])

    def drifting(label: str, severity: str) -> Kind:
        rates = world.background(random.choice(["steady", "steady", "bursty"]), world.between(0.3, 10))
        return world.add(label, rates * (1 + world.between(1, 6) * progress), severity, "checkout")

    anchor = drifting("anchor", "ERROR")
    return Run(
        {},
        anchor,
        world.seconds,
        onset,
        [drifting(f"drifter_{n}", "INFO") for n in range(random.integers(1, 4))],
    )


def _cascade(world: _World, onset: int) -> Run:
    random = world.random
    course = random.choice(["lasting", "pulse", "brief", "decay", "flapping"], p=[0.35, 0.3, 0.1, 0.15, 0.1])
    length = {"pulse": random.uniform(240, 1_200), "brief": random.uniform(90, 240)}.get(course, 1e9)
    ramp, period = random.choice([1, 1, 1, 20, 60, 120]), random.uniform(180, 420)

    def involved(label: str, lead: float, severity: str, service: str | None = None) -> tuple[Kind, str]:
        since = world.time - (onset - lead)
        strength = (since / ramp).clip(0, 1) * (since < length * random.uniform(0.85, 1.15))
        if course == "decay":
            strength *= np.exp(-since.clip(0) / period)
        elif course == "flapping":
            strength *= since % period < period / 2
        way = random.choice(
            ["rise", "new", "fall"], p=[0.7, 0.25, 0.05] if label == "anchor" else [0.6, 0.25, 0.15]
        )
        habit = random.choice(_HABITS, p=[0.5, 0.2, 0.1, 0.05, 0.15])
        if way == "new":
            rates = random.choice([0, 0.002]) + world.between(0.2, 5) * strength
        elif way == "fall":
            rates = world.background(habit, world.between(1, 10)) * (1 - random.uniform(0.75, 1) * strength)
        else:
            rates = world.background(habit, world.between(0.2, 5)) * (1 + world.between(3, 30) * strength)
        return world.add(label, rates, severity, service), f"{way} {habit if way != 'new' else ''}"

    leads = sorted(random.choice([30, 60, 120, 180, 300], random.integers(1, 4), replace=False), reverse=True)
    if random.random() < 0.3:
        leads = [lead * random.uniform(1, 1.12) for lead in leads]
    elif random.random() < 0.15:  # each link leads the next, not the anchor, by its lag
        leads = list(np.cumsum(leads[::-1])[::-1])
    causes = [
        involved(f"cause_{n}", lead, random.choice(["INFO", "WARN", "ERROR"])) for n, lead in enumerate(leads)
    ]
    for n in range(random.integers(0, 7)):
        involved(
            f"decoy_{n}", -random.choice([0, 0, 30, 60, 120, 240]), random.choice(["INFO", "WARN", "ERROR"])
        )
    anchor, way = involved("anchor", 0, "ERROR", "checkout")
    traits = {
        "course": str(course),
        "ramp": int(ramp),
        "cause": causes[0][1],
        "anchor": way,
        "lead": int(leads[0]) // 30 * 30,
    }
    return Run({}, anchor, world.seconds, onset, [kind for kind, _ in causes], traits)
