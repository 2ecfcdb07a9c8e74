"""Bars of trades and quotes. A bar with no trade, or no quote, carries the last one forward."""

from marketloom.compiled import inner
from marketloom.market.engine.world import World
from marketloom.market.exchange.quotes import shares_at, touch

CHANNELS = ("open", "high", "low", "close", "volume", "trades", "mid", "spread", "depth")
OPEN, HIGH, LOW, CLOSE, VOLUME, TRADES, MID, SPREAD, DEPTH = range(len(CHANNELS))


@inner()
def close_bar(world: World) -> None:
    """Write the next bar, in ticks and lots."""
    clock, book, bars = world.clock[0], world.book, world.bars
    row, first, last = clock.bars, clock.trades_in_bars, book.tally[0].trades
    price = bars[row - 1, CLOSE] if row else float(round(clock.opening_price))
    if last > first:
        price = book.trades[first].price
    bars[row, OPEN] = high = low = price
    volume = 0
    for number in range(first, last):
        price = book.trades[number].price
        high, low, volume = max(high, price), min(low, price), volume + book.trades[number].size
    bars[row, HIGH], bars[row, LOW], bars[row, CLOSE] = high, low, price
    bars[row, VOLUME], bars[row, TRADES] = volume, last - first

    bid, ask, two_sided = touch(book)
    if two_sided:
        bars[row, MID], bars[row, SPREAD] = (bid + ask) / 2, ask - bid
        bars[row, DEPTH] = (shares_at(book, bid) + shares_at(book, ask)) / 2
    else:
        bars[row, MID] = bars[row - 1, MID] if row else price
        bars[row, SPREAD] = bars[row - 1, SPREAD] if row else 0.0
        bars[row, DEPTH] = 0.0
    clock.bars, clock.trades_in_bars = row + 1, last
