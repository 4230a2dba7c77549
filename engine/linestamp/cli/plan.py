"""`linestamp plan`."""

from linestamp.cli.terminal import print_table, printable
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.insight import plan as tool
from linestamp.insight.envelope import Envelope
from linestamp.units import size_text


def show(envelope: Envelope[tool.Plan]) -> None:
    data = envelope.data
    if data.rules:
        print_table(
            ["hash", "~pattern", "~service", "action", ">saves", ">share"],
            (
                (
                    one.pattern_hash,
                    one.pattern,
                    one.service,
                    one.action,
                    size_text(one.saved_bytes),
                    f"{one.saved_percent:.1f}%",
                )
                for one in data.rules
            ),
        )
    if envelope.truncated:
        print(f"and {data.rule_count - len(data.rules)} more; --json has every rule in rules_toml.")
    for name, reason in data.left_alone.items():
        print(printable(f"Left alone: {name}, {reason}."))


plan = tool_command(
    tool.plan,
    show,
    settings=(*HISTORY_SETTINGS, "dashboards"),
    example="linestamp plan 50% --apply --rules rules.toml",
)
