"""`linestamp savings`."""

from linestamp.cli.terminal import print_table
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.cli.tool_output import money, say
from linestamp.insight import savings as tool
from linestamp.insight.envelope import Envelope
from linestamp.units import size_text


def show(envelope: Envelope[tool.Savings]) -> None:
    data = envelope.data
    if not data.by_outcome:
        return
    print_table(
        ["outcome", ">events", ">in", ">out"],
        (
            (one.outcome, f"{one.events:,}", size_text(one.bytes_in), size_text(one.bytes_out))
            for one in data.by_outcome
        ),
    )
    say(
        f"What went out includes {size_text(data.stamp_bytes)} of stamps "
        f"and {size_text(data.template_bytes)} of templates."
    )
    if data.money and data.money.archive_cost is not None:
        say(
            f"Keeping the archived part costs {money(data.money.archive_cost)} a month at "
            f"{data.money.archive_price_per_gb:g} a GB, which leaves {money(data.money.net_saved)}."
        )
    if data.by_rule:
        print_table(
            ["~rule", "action", ">events", ">in", ">saved"],
            (
                (
                    one.rule,
                    one.action + " (dry run)" * one.dry_run,
                    f"{one.events:,}",
                    size_text(one.bytes_in),
                    size_text(one.saved_bytes),
                )
                for one in data.by_rule
            ),
        )
    if data.idle_rules:
        say(f"Idle rules: {', '.join(data.idle_rules)}")


savings = tool_command(
    tool.savings,
    show,
    settings=(*HISTORY_SETTINGS, "archive_price_per_gb"),
    example="linestamp savings --from now-7d --price-per-gb 0.5",
)
