# The public surface. Editors read this list, and so does `__init__.py`.

from marketloom.core.errors import MarketloomError as MarketloomError
from marketloom.core.model import Model as Model
from marketloom.core.paths import Paths as Paths
from marketloom.data import Reading as Reading
from marketloom.execution import Strategy as Strategy
from marketloom.jobs.backtest import backtest as backtest
from marketloom.jobs.calibrate import calibrate as calibrate
from marketloom.jobs.demo import demo as demo
from marketloom.jobs.evaluate import evaluate as evaluate
from marketloom.jobs.fit import fit as fit
from marketloom.jobs.impact import impact as impact
from marketloom.jobs.inspect import inspect as inspect
from marketloom.jobs.load import load as load
from marketloom.jobs.simulate import simulate as simulate
from marketloom.jobs.tape import tape as tape
from marketloom.market import Market as Market
from marketloom.report import Result as Result

__version__: str
