"""One trading day, run straight through or step by step."""

import copy
import math
import zlib
from collections.abc import Sequence

import numpy as np

from marketloom.core.checks import check_seed, check_whole
from marketloom.core.errors import ModelError
from marketloom.market.agents import AGENT_TYPES
from marketloom.market.agents.base import AgentSettings
from marketloom.market.engine import loop
from marketloom.market.engine.assembly import assemble
from marketloom.market.engine.bars import DEPTH, TRADES, VOLUME
from marketloom.market.engine.world import SECOND
from marketloom.market.exchange.quotes import read_depth
from marketloom.market.exchange.records import Request, with_room
from marketloom.market.settings import MAX_ORDERS_PER_DAY
lazy from marketloom.market.market import Market

_LONGEST_EMPTY_SECONDS = 1800


class DeadMarketError(ModelError):
    """A day had no trades, or a side of its book stayed empty."""


class Day:
    """A market's engine. `open` starts a day on it, and may be called again for another.

    Times are nanoseconds of trading since the open, prices ticks, and sizes lots.

    Args:
        visitors: compiled agents beyond the market's own, such as an `Executor`.
        guests: the number of accounts that Python trades for.
        recording: keep every change to the book, for a `Tape`.
    """

    def __init__(
        self,
        market: Market,
        visitors: Sequence[AgentSettings] = (),
        guests: int = 0,
        recording: bool = False,
    ) -> None:
        self.market = market
        self.world, self._fresh, self._activity, self._law = assemble(
            market.settings, visitors, guests, recording
        )
        self.crowds = tuple(np.zeros_like(crowd) for crowd in self._fresh)
        agents = len(self.world.agents)
        self.visitors = range(agents - sum(visitor.count for visitor in visitors), agents)
        self.guests = range(agents, agents + guests)
        self.close = int(self.world.clock["close"][0])
        self._now = self.world.clock["now"]

    def open(self, number: int, *, seed: int) -> Day:
        """Start day `number` of `seed`."""
        self.number, self.seed = check_whole("day", number, 0, 2**41), check_seed(seed)
        for crowd, fresh in zip(self.crowds, self._fresh, strict=True):
            if len(crowd):
                crowd.view(np.uint8)[:] = fresh.view(np.uint8)
        settings, path = self.market.settings, self.world.fundamental
        # Without the symbol, two stocks simulated with one seed would move as one.
        symbol = zlib.crc32(settings.exchange.symbol.encode(errors="replace"))
        loop.open_day(self.world, self._activity, self._law, np.uint64(seed), symbol, self.number)
        if self.market.driver:
            self.market.driver.steer(path, settings, number, seed)
        if settings.scenario.shock_time:
            seconds = settings.elapsed("shock_time", settings.scenario.shock_time)
            step = math.ceil(seconds / settings.fundamental.step_seconds)
            path[step:] += math.log1p(settings.scenario.shock_bp * 1e-4)
        return self

    @property
    def now(self) -> int:
        return int(self._now[0])

    def advance(self, until: int | None = None) -> bool:
        """Run up to `until`, or to the close. Gives False if a watched account traded first."""
        until = self.close if until is None else min(max(int(until), self.now), self.close)
        while (stop := loop.advance(self.world, self.crowds, until)) == loop.Stop.FULL:
            self._make_room()
        return stop == loop.Stop.ON_TIME

    def watch(self, account: int, watched: bool = True) -> None:
        """Make `advance` return just after each event in which this account trades."""
        self.world.book.accounts["interrupts"][account] = watched

    def send(
        self, arrival: int, owner: int, side: int, price: int, size: int, flags: int, old: int = 0
    ) -> int:
        """Send an order that arrives at `arrival`, in place of order `old` if any; gives its id."""
        details = max(arrival, self.now), owner, side, price, size, flags, old
        while not (order := loop.send_order(self.world, *details)):
            self._make_room()
        return order

    def request(self, arrival: int, request: Request, subject: int, amount: int = 0) -> None:
        """Cancel or reduce an order, or cancel all the orders of an account."""
        details = max(arrival, self.now), int(request), subject, amount
        while not loop.send_request(self.world, *details):
            self._make_room()

    def depth(self, levels: int) -> np.ndarray:
        """The visible book as (bids then offers, level, price then size); zero where empty."""
        depth = np.empty((2, levels, 2), np.int64)
        read_depth(self.world.book, depth)
        return depth

    @property
    def orders(self) -> np.ndarray:
        """Every order so far, by id; row 0 is not one. A view, good until the next call."""
        return self.world.book.orders[: self.world.book.tally["orders"][0] + 1]

    @property
    def trades(self) -> np.ndarray:
        """Every trade so far. A view, good until the next call."""
        return self.world.book.trades[: self.world.book.tally["trades"][0]]

    def fees(self) -> np.ndarray:
        """What each account owes the venue, in currency."""
        exchange, accounts = self.market.settings.exchange, self.world.book.accounts
        return exchange.fees(accounts["made"], accounts["taken"]) * exchange.tick * exchange.lot

    def bars(self) -> np.ndarray:
        """The bars closed so far as (bar, channel), in currency and shares."""
        exchange = self.market.settings.exchange
        raw = self.world.bars[: self.world.clock["bars"][0]]
        bars = exchange.in_currency(raw)
        bars[:, TRADES] = raw[:, TRADES]
        bars[:, [VOLUME, DEPTH]] = exchange.in_shares(raw[:, [VOLUME, DEPTH]])
        return bars

    def traders(self) -> np.ndarray:
        """The agent type of each account."""
        names = np.array([agent_type.name for agent_type in AGENT_TYPES])
        return np.r_[names[self.world.agents["kind"]], ["guest"] * len(self.guests)]

    @property
    def logs(self) -> dict[str, np.ndarray]:
        """The arrays that grow with the day. Before `open`, a finished engine's can be set."""
        book = self.world.book
        return {"orders": book.orders, "trades": book.trades, "changes": book.changes}

    @logs.setter
    def logs(self, logs: dict[str, np.ndarray]) -> None:
        self.world = self.world._replace(book=self.world.book._replace(**logs))

    def fork(self) -> Day:
        """An independent copy of the day so far."""
        twin = copy.deepcopy(self, {id(self.market): self.market})
        twin._now = twin.world.clock["now"]
        return twin

    def check_alive(self) -> None:
        """Raise `DeadMarketError` unless the day so far had trades and quotes."""
        which = f"the market is dead on day {self.number} of seed {self.seed}"
        remedy = "it needs agents that quote and agents that trade"
        if not len(self.trades):
            raise DeadMarketError(f"{which}: nothing traded; {remedy}")
        limit = min(_LONGEST_EMPTY_SECONDS * SECOND, self.close // 2)
        for name, side in zip(("bids", "offers"), self.world.book.sides.tolist(), strict=False):
            _, shares, emptied, longest = side
            longest = max(longest, 0 if shares else self.now - emptied)
            if longest > limit:
                minutes = longest / SECOND / 60
                raise DeadMarketError(f"{which}: no {name} for {minutes:.0f} minutes; {remedy}")

    def _make_room(self) -> None:
        world = self.world
        if len(self.orders) > 2 * MAX_ORDERS_PER_DAY:
            raise ModelError(f"day {self.number} passed {2 * MAX_ORDERS_PER_DAY:,} orders")
        clock, wire = world.clock[0], world.wire
        flying = np.arange(clock["first_message"], clock["messages"])
        while len(flying) + clock["headroom"] > len(wire):
            wire = np.zeros(2 * len(wire), wire.dtype)
        wire[flying % len(wire)] = world.wire[flying % len(world.wire)]
        self.world = world._replace(book=with_room(world.book, clock["headroom"]), wire=wire)
