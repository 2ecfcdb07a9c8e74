"""Plain help in sections. Typer has them only through Rich, which would double its time."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand


class SectionedCommand(TyperCommand):
    """An option with a `rich_help_panel` is listed under that heading."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None)
                sections[heading or f"{parameter.param_type_name.title()}s"].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
