"""`linestamp series`."""

from linestamp.cli.archive_output import SETTINGS, show_debug, show_points, with_progress
from linestamp.cli.terminal import print_table, sparkline
from linestamp.cli.tool import tool_command
from linestamp.insight.envelope import Envelope
from linestamp.insight.retriever_series import Series, SeriesResult, retriever_series
from linestamp.insight.times import parse_time

SPARK_CHARS = 40


def _row(series: Series, start: float, step: float, columns: int) -> tuple[object, ...]:
    heights = [0] * columns
    for point in series.points:
        column = min(int((parse_time(point.time) - start) / step), columns - 1)
        heights[column] = max(heights[column], point.count)
    peak = max(series.points, key=lambda point: point.count)
    return series.group or "(none)", f"{series.events:,}", f"{peak.count:,}", peak.time, sparkline(heights)


def _show(envelope: Envelope[SeriesResult]) -> None:
    data = envelope.data
    if data.series and data.group_by:
        start = min(parse_time(series.points[0].time) for series in data.series)
        span = max(parse_time(series.points[-1].time) for series in data.series) - start + data.bucket_seconds
        columns = min(round(span / data.bucket_seconds), SPARK_CHARS)
        rows = [_row(series, start, span / columns, columns) for series in data.series]
        print_table(["~Group", ">Events", ">Peak", "Peak at", "Over time"], rows)
    elif data.series:
        show_points(data.series[0].points)
    show_debug(data.diagnostics)


series = tool_command(
    with_progress(retriever_series),
    _show,
    settings=SETTINGS,
    example="""linestamp series --from now-1d --search 'severity_level == "ERROR"' --group-by service""",
)
