"""What `investigate` returns."""

from typing import Literal

from msgspec import Struct, field

from linestamp.insight.change import Change
from linestamp.insight.envelope import Data
from linestamp.insight.survey import Period


class Finding(Struct, kw_only=True):
    pattern_hash: str
    pattern: str
    service: str
    severity: str
    direction: Literal["up", "down"]
    change: Change
    since: str


class Link(Finding, kw_only=True):
    lead_seconds: int
    stat: float
    lag: float
    chain: float
    confidence: float
    source: str | None


class Companion(Finding, kw_only=True):
    lead_seconds: int


class Drifter(Finding, kw_only=True):
    correlation: float


class Emerging(Finding, kw_only=True):
    events: int
    events_per_hour: float


class Investigation(Data, kw_only=True):
    anchor: str
    anchor_kind: str
    window: Period
    shape: Literal["acute", "drift", "flat"] = "flat"
    resolution_seconds: int | None = None
    patterns_compared: int = 0
    symptom: Finding | None = None
    chain: list[Link] = field(default_factory=list)
    moved_with: list[Companion] = field(default_factory=list)
    drifting: list[Drifter] = field(default_factory=list)
    emerging: list[Emerging] = field(default_factory=list)
