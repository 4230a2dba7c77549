"""`linestamp mitigate`."""

from linestamp.cli.terminal import print_table
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.cli.tool_output import say
from linestamp.insight.envelope import Envelope
from linestamp.insight.pattern_mitigate import Mitigation, pattern_mitigate
from linestamp.units import size_text


def show(envelope: Envelope[Mitigation]) -> None:
    data = envelope.data
    if data.rule_toml:
        say(f"\n{data.rule_toml.rstrip()}")
        return
    rows = []
    for path in data.paths:
        saves = (
            f"{'~' * (path.forecast.basis == 'estimate')}{size_text(path.forecast.saved_bytes)}"
            if path.forecast
            else ""
        )
        rows.append((path.action, "yes" if path.enabled else "no", saves, path.reason))
    if rows:
        print_table(["action", "open", ">saves", "~note"], rows)
    for path in data.paths:
        if config := (path.config or {}).get("fluent-bit"):
            say(f"\nTo drop it in Fluent Bit (--json has other forwarders):\n{config.rstrip()}")


mitigate = tool_command(
    pattern_mitigate,
    show,
    settings=HISTORY_SETTINGS,
    example="linestamp mitigate 4Kjc7PHLWqY --action offload --apply --rules rules.toml",
)
