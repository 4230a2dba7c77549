"""Which label of the customer's own metrics names the same thing as one of ours."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Annotated, Literal

import msgspec
from msgspec import Struct, field

from linestamp import limits
from linestamp.insight.envelope import Action, Data, Envelope, NotConfigured, answer
from linestamp.insight.survey import From, Period, To, has_history, open_source, survey
from linestamp.meter.deltas import OVERFLOW
from linestamp.meter.prometheus_api import PrometheusApi
from linestamp.meter.source import EVERYTHING, Row
from linestamp.settings import Settings

_ENOUGH, _ENOUGH_FOR_ALIAS = 0.7, 0.4
_ALIASES = {
    "service": {
        "service", "service_name", "servicename", "svc", "app", "app_name", "application", "k8s_app",
        "app_kubernetes_io_name", "kube_service", "dd_service", "exported_service", "workload", "deployment",
        "k8s_deployment_name", "container", "container_name", "k8s_container_name",
    },
    "pattern_hash": {"pattern_hash", "tenx_hash"},
}  # fmt: skip
_THEIRS = '{__name__=~".+",__name__!~"linestamp_.+"}'
_NEVER_A_NAME = {"__name__", "le", "quantile"}
_SHOWN = 5


class Join(Struct):
    our_label: str
    their_label: str
    jaccard: float
    threshold: float
    known_alias: bool
    shared_count: int
    shared_values: list[str]


class Joins(Data, kw_only=True):
    result: Literal["joined", "no_join_available"] = "no_join_available"
    window: Period
    join: Join | None = None
    candidates: list[Join] = field(default_factory=list)


def discover_join(
    settings: Settings,
    *,
    metric: Annotated[str | None, "A metric name or selector to look in. Default: all but ours."] = None,
    from_: From = None,
    to: To = None,
) -> Envelope[Joins]:
    """Find the label of your own metrics in Prometheus that names the same thing as our `service`.

    Labels are compared by the Jaccard overlap of their values, which must reach 0.7, or 0.4 for a known alias
    such as `app`. Below that the result is `no_join_available`: do not rank metrics by timing alone.
    """
    if not settings.prometheus:
        raise NotConfigured(
            "No Prometheus is set.", "Set --prometheus to the URL of the one that has your metrics."
        )
    with survey(settings, from_, to) as look, closing(PrometheusApi(settings)) as api:
        data = Joins(window=look.period)
        rows = look.source.totals(look.window) or _embedded_rows(settings)
        if not rows:
            return look.nothing("discover_join", data, "of ours ", {"metric": metric})
        selector = metric or _THEIRS
        names = sorted(set(api.label_names(selector, *look.window)) - _NEVER_A_NAME)
        names.sort(key=lambda name: name.lower() not in _ALIASES["service"])
        if len(names) > limits.JOIN_LABELS:
            look.warnings.append(
                f"Only {limits.JOIN_LABELS} of {len(names)} labels were compared; give a `metric`."
            )
        with ThreadPoolExecutor(4) as pool:
            values = pool.map(
                lambda name: set(api.label_values(name, selector, *look.window)), names[: limits.JOIN_LABELS]
            )
            theirs = dict(zip(names, values, strict=False))
    joins = []
    for our_label, aliases in _ALIASES.items():
        ours = {getattr(row, our_label) for row in rows} - {OVERFLOW, ""}
        for name, their_values in theirs.items():
            if shared := ours & their_values:
                overlap, alias = len(shared) / len(ours | their_values), name.lower() in aliases
                threshold = _ENOUGH_FOR_ALIAS if alias else _ENOUGH
                shown = int(overlap * 1000) / 1000  # never rounded up to a threshold
                joins.append(
                    Join(our_label, name, shown, threshold, alias, len(shared), sorted(shared)[:_SHOWN])
                )
    joins.sort(key=lambda join: (join.jaccard < join.threshold, -join.jaccard, not join.known_alias))
    data.candidates = joins[:_SHOWN]
    if not joins or joins[0].jaccard < joins[0].threshold:
        data.status = "empty"
        nearest = f" The nearest is `{joins[0].their_label}`, at {joins[0].jaccard:g}." if joins else ""
        headline = f"no_join_available: none of {len(theirs)} labels shares enough values with ours.{nearest}"
        return answer("discover_join", headline, data, warnings=look.warnings)
    data.result, data.join = "joined", joins[0]
    headline = (
        f"Your `{joins[0].their_label}` is our `{joins[0].our_label}`: Jaccard overlap {joins[0].jaccard:g}."
    )
    step = Action("investigate", {"anchor": joins[0].shared_values[0]}, "Look into one that both sides have.")
    return answer("discover_join", headline, data, actions=[step], warnings=look.warnings)


def _embedded_rows(settings: Settings) -> list[Row]:
    """For a Prometheus that has the customer's metrics but does not scrape the sidecar."""
    local = msgspec.structs.replace(settings, prometheus=None)
    if not has_history(local):
        return []
    with closing(open_source(local)) as source:
        return source.known(EVERYTHING)
