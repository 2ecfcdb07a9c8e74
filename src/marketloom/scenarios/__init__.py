"""What the Neural SDE and its baselines share: units, calendar, training windows and sampling."""

from marketloom.scenarios.correlation import correlation_root
from marketloom.scenarios.cycle import DailyCycle
from marketloom.scenarios.ecb import ECB_CREDIT, ecb_rates
from marketloom.scenarios.examples import Batch, Examples
from marketloom.scenarios.frame import MAX_POINTS, Frame
from marketloom.scenarios.model import Block, ScenarioModel
from marketloom.scenarios.outlook import Outlook
from marketloom.scenarios.splitting import split

__all__ = [
    "ECB_CREDIT",
    "MAX_POINTS",
    "Batch",
    "Block",
    "DailyCycle",
    "Examples",
    "Frame",
    "Outlook",
    "ScenarioModel",
    "correlation_root",
    "ecb_rates",
    "split",
]
