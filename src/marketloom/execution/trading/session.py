"""One day on which some traders work their orders in the same market."""

from collections import Counter

from marketloom.execution.trading.guest import Guest
from marketloom.execution.trading.trader import Trial
from marketloom.market import Day, Executor, Market
from marketloom.market.exchange.records import Request


class Session:
    """The engine of a trial. `accounts` has each trader's account."""

    def __init__(self, market: Market, trial: Trial) -> None:
        self.window, self.traders = trial
        compiled = [t.strategy for t in self.traders if isinstance(t.strategy, Executor)]
        self.day = Day(market, compiled, len(self.traders) - len(compiled), recording=True)
        visitors, guests = iter(self.day.visitors), iter(self.day.guests)
        self.accounts = [
            next(visitors if isinstance(trader.strategy, Executor) else guests)
            for trader in self.traders
        ]

    def run(self, number: int, seed: int) -> list[Counter[str]]:
        """Run a day to its close. Gives each trader's rejections, counted by reason."""
        day = self.day.open(number, seed=seed)
        guests = {
            account: Guest(day, account, trader, self.window)
            for account, trader in zip(self.accounts, self.traders, strict=True)
            if account in day.guests
        }
        if guests:
            self._host(list(guests.values()))
        day.advance()
        return [guests[a].blotter.rejections if a in guests else Counter() for a in self.accounts]

    def _host(self, guests: list[Guest]) -> None:
        day, deadline = self.day, self.window.end - 1
        while True:
            day.advance(min(deadline, *(guest.next_wake for guest in guests)))
            if day.now == deadline:
                break
            for guest in guests:
                guest.attend()
        for account in day.guests:
            day.watch(account, False)
            day.request(deadline, Request.CANCEL_ALL, account)
        day.advance(self.window.end)
        for guest in guests:
            guest.finish()
