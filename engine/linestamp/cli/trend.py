"""`linestamp trend`."""

from linestamp.cli.terminal import print_table, sparkline
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.cli.tool_output import say
from linestamp.insight.envelope import Envelope
from linestamp.insight.pattern_trend import Trend, pattern_trend
from linestamp.insight.times import duration_text


def show(envelope: Envelope[Trend]) -> None:
    data = envelope.data
    if data.series:
        events = data.series.events
        bars = zip(sparkline([count or 0 for count in events]), events, strict=True)
        say("".join("·" if count is None else bar if count else " " for bar, count in bars))
        say(
            f"From {data.series.start}, {duration_text(data.series.step_seconds)} a bar. "
            f"First seen {data.first_seen}."
        )
    if data.spikes:
        rows = ((one.start, duration_text(one.seconds), one.peak_rate, one.usual_rate) for one in data.spikes)
        print_table(["spike", ">lasted", ">peak /s", ">usual /s"], rows)


trend = tool_command(
    pattern_trend, show, settings=HISTORY_SETTINGS, example="linestamp trend 4Kjc7PHLWqY --from now-7d"
)
