"""Each command on a small and a large input, and the commands that make those inputs."""

_STOCK = "--set exchange.price=57.3 --set fundamental.volatility_bp=170"
_QUARTER_HOURS = f"{_STOCK} --set exchange.bar_seconds=900"

# In order, since some are made from others.
INPUTS = {
    "days-30.csv": f"simulate equity -n 30 {_STOCK}",
    "days-300.csv": f"simulate equity -n 300 {_STOCK} --seed 1",
    "days-3000.parquet": f"simulate paper -n 3000 {_STOCK}",
    "prices-1000.csv": f"simulate paper -n 39 {_QUARTER_HOURS}",
    "prices-100000.csv": f"simulate paper -n 257 {_STOCK}",
    "sde": "fit prices-1000.csv --steps 20 --length 32",
}

# name: (the command, with a gap for each input), small, large
COMMANDS = {
    "--help": ("{} --help", "", "backtest"),
    "inspect": ("inspect {}", "days-30.csv", "days-3000.parquet"),
    "simulate days": ("simulate abides -n {} --out o.parquet", 1, 10_000),
    "simulate days as CSV": ("simulate equity -n {} --out o.csv", 1, 1000),
    "simulate agents": (
        "simulate paper -n 30 --set noise.count={0}0 --set value.count={0} --out o.parquet",
        100,
        10_000,
    ),
    "simulate paths": ("simulate sde -n {} --out o.parquet", 100, 100_000),
    "tape": ("tape equity -n {} --out o", 1, 50),
    "evaluate a market": ("evaluate equity --against {} --out o", "days-30.csv", "days-300.csv"),
    "evaluate a file": (
        "evaluate {} --against days-30.csv --out o",
        "days-300.csv",
        "days-3000.parquet",
    ),
    "backtest": ("backtest equity --quantity 2% -n {} --out o", 20, 2000),
    "impact": ("impact equity -n {} --out o", 10, 200),
    "calibrate": ("calibrate {} --out o", "days-30.csv", "days-300.csv"),
    "fit garch": ("fit {} --model garch --out o", "prices-1000.csv", "prices-100000.csv"),
    "fit sde": ("fit {} --out o", "prices-1000.csv", "prices-100000.csv"),
    "demo": ("demo {}--out o", "", None),
}
