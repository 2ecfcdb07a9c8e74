"""Write the three reference pages from the code: `python -m docs.generate`."""

import inspect
import json
from functools import reduce
from pathlib import Path

import typer.main

import marketloom
from marketloom import signature
from marketloom.cli import app
from marketloom.market import PRESETS, Market, MarketSettings

NOTICE = "<!-- Written by `python -m docs.generate`; edit the code, not this page. -->\n"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def commands():
    def row(option):
        name = option.opts[0] if option.opts[0].startswith("-") else ""
        shown = option.default not in (None, False) or type(option.default) is int
        default = "required" if option.required else option.default if shown else ""
        return f"`{f'{name} {option.metavar or str()}'.strip()}`", default, option.help or ""

    found = typer.main.get_command(app).commands
    reading = {
        o.name: o for o in found["inspect"].params if o.name in marketloom.Reading.__match_args__
    }
    header = ("argument", "default", "meaning")
    yield "# Commands"
    yield "An error that you can act on is one line on standard error, and exit status 1."
    yield "`MARKETLOOM_THREADS` limits the threads; by default every core is used."
    for name, command in found.items():
        yield f"## {name}\n\n{command.help}"
        yield table(header, [row(o) for o in command.params if o.name not in reading])
        if any(option.name in reading for option in command.params):
            yield "It also takes the [reading options](#reading-options)."
    yield "## Reading options\n\nWhatever is left out is inferred: see [data](data.md)."
    yield table(header, map(row, reading.values()))


def python():
    yield "# Python\n\nThe public names of `marketloom` and `marketloom.signature`."
    yield "Every error raised on purpose is a `MarketloomError`."
    for module in (marketloom, signature):
        yield f"## {module.__name__}"
        for name in module.__all__:
            thing = getattr(module, name)
            yield f"### {name}"
            if inspect.isfunction(thing):
                yield f"`{name}{bare_signature(thing)}`"
            summary, _, details = (inspect.getdoc(thing) or "").partition("\n\n")
            yield summary
            if details:
                yield f"```text\n{details}\n```"
            methods = [
                (f"`{key}{bare_signature(method)}`", method.__doc__.splitlines()[0])
                for key, method in vars(thing).items()
                if inspect.isfunction(method) and method.__doc__ and not key.startswith("_")
            ]
            if methods:
                yield table(("method", "what it does"), methods)


def bare_signature(function):
    empty, parameters = inspect.Parameter.empty, inspect.signature(function).parameters.values()
    return inspect.Signature([p.replace(annotation=empty) for p in parameters if p.name != "self"])


def settings():
    plain, presets = MarketSettings(), {name: Market(name).settings for name in PRESETS}
    yield "# A market's settings\n\nSet these in a TOML file, with `--set` or in `Market.changed`."
    yield "A preset's column shows only what differs from the default."
    for part in MarketSettings.model_fields:
        rows = []
        for name in (name for name in MarketSettings.names() if name.startswith(f"{part}.")):
            default, *values = (
                reduce(getattr, name.split("."), s) for s in (plain, *presets.values())
            )
            shown = ["" if value == default else json.dumps(value) for value in values]
            first = "" if default is None else json.dumps(default)
            rows.append([f"`{name.partition('.')[2]}`", first, *shown, plain.describe(name)])
        yield f"## {part}\n\n" + table(("name", "default", *presets, "meaning"), rows)


def pages():
    """The text of each page, by its file."""
    return {
        Path(__file__).with_name(f"{page.__name__}.md"): NOTICE + "\n\n".join(page()) + "\n"
        for page in (commands, python, settings)
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
