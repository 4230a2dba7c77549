"""`linestamp mcp`."""

from typing import Annotated, Any

import typer

from linestamp.cli.options import with_settings
from linestamp.mcp.server import serve
from linestamp.settings import Settings, load_settings


@with_settings(
    "state", "library", "rules", "archive", "prometheus", "prometheus_headers", "dashboards", "price_per_gb"
)
def mcp(
    context: typer.Context,
    settings: Settings,
    given_flags: dict[str, Any],
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let agents change the rule file.")
    ] = False,
) -> None:
    """Serve the tools to an agent over stdio.

    Example: linestamp mcp --state /var/lib/linestamp --rules rules.toml --allow-writes
    """

    def settings_for(environment: str | None) -> Settings:
        return load_settings(context.params["config"], given_flags, environment) if environment else settings

    serve(settings_for, allow_writes=allow_writes)
