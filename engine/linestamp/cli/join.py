"""`linestamp join`."""

from linestamp.cli.terminal import print_table
from linestamp.cli.tool import tool_command
from linestamp.insight.discover_join import Joins, discover_join
from linestamp.insight.envelope import Envelope


def show(envelope: Envelope[Joins]) -> None:
    if envelope.data.candidates:
        print_table(
            ["ours", "~yours", ">overlap", ">needed", "~shared values"],
            (
                (one.our_label, one.their_label, one.jaccard, one.threshold, ", ".join(one.shared_values))
                for one in envelope.data.candidates
            ),
        )


join = tool_command(
    discover_join,
    show,
    settings=("prometheus", "prometheus_headers", "prometheus_selector"),
    example="linestamp join --prometheus http://localhost:9090 --metric http_requests_total",
)
