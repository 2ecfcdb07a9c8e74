"""Bring the many shape settings of a market like `equity` close to real days, before any search.

A search cannot afford thirty dimensions, but the mean stylised facts are nearly linear in them.
Pairs of days on the same randomness, with every setting nudged one way in the first and the
other way in the second, give all the slopes from one regression. Gauss-Newton steps then close
the gap to the real facts. Each setting is held toward its starting value by a prior, so one that
the data says nothing about stays put.
"""

from marketloom.calibration.matching.corrections import MATCHED
from marketloom.calibration.matching.rounds import match_facts

__all__ = ["MATCHED", "match_facts"]
