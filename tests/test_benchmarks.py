import inspect

import typer.main

import marketloom
from benchmarks.everything.commands import COMMANDS
from benchmarks.everything.functions import FUNCTIONS, seconds_of_two_calls
from marketloom import signature
from marketloom.cli import app


def test_every_command_and_public_function_is_timed():
    assert set(typer.main.get_command(app).commands) <= {name.split()[0] for name in COMMANDS}
    for module in (marketloom, signature):
        names = {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
        assert names <= set(FUNCTIONS)


def test_a_case_gets_its_inputs():
    assert len(list(seconds_of_two_calls("Lift", 4))) == 2
