"""Quote both sides, lean against inventory, and quote again after each fill.

marketloom backtest paper --strategy examples/market_making.py:Maker -n 50 \
    --set exchange.maker_fee_bp=-0.2 --out making
"""

from marketloom.execution import Desk, Fill, Strategy


class Maker(Strategy):
    interval = 10

    def __init__(
        self, size: float = 100, half_spread_bp: float = 1.5, lean_bp: float = 0.5, limit: int = 5
    ) -> None:
        """`lean_bp` shifts both quotes for each `size` held; `limit` is the most sizes held."""
        self.size, self.half_spread_bp, self.lean_bp = size, half_spread_bp, lean_bp
        self.limit = limit

    def on_timer(self, desk: Desk) -> None:
        desk.cancel_all()
        held = desk.position / self.size
        for side, send in ((1, desk.buy), (-1, desk.sell)):
            if side * held + 1 <= self.limit:
                offset_bp = -side * self.half_spread_bp - held * self.lean_bp
                send(self.size, desk.round_price(desk.mid * (1 + offset_bp / 1e4)))

    def on_fill(self, desk: Desk, fill: Fill) -> None:
        if fill.order.status == "filled" and desk.time < desk.end - 1:
            self.on_timer(desk)
