"""Settings as they are typed on a command line: NAME=VALUE."""

import tomllib
from collections.abc import Iterable
from datetime import time
from typing import Any

from marketloom.core.errors import SettingError


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The values by name. A value is TOML, or else plain text, as a time of day is."""
    table = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise SettingError(f"--set takes NAME=VALUE, not {assignment!r}")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text.strip()
        table[name.strip()] = text.strip() if isinstance(value, time) else value
    return table
