"""Keep to an even schedule, waiting in the queue while it is short and crossing when late.

marketloom backtest equity --quantity 60000 \
    --strategy twap --strategy examples/execution_strategy.py:Patient
"""

from marketloom.execution import Desk, Strategy


class Patient(Strategy):
    interval = 10

    def __init__(self, slack: float = 0.05) -> None:
        self.slack = slack

    def on_timer(self, desk: Desk) -> None:
        if desk.orders:
            # Size the next order only once the exchange has said what became of the last.
            desk.cancel_all()
            desk.wake_in(0.01)
            return
        share_due = min((desk.time + desk.interval - desk.start) / (desk.end - desk.start), 1)
        side = 1 if desk.quantity > 0 else -1
        behind = desk.round_size(side * (share_due * desk.quantity - desk.position))
        if share_due == 1 and behind > 0:
            # The book may be too thin for the last slice, so come back for what is left.
            desk.wake_in(1)
        bids, asks = desk.book(levels=1)
        if behind <= 0 or not (bids and asks):
            return
        send, near, far = (
            (desk.buy, bids[0], asks[0]) if side > 0 else (desk.sell, asks[0], bids[0])
        )
        late = behind > min(self.slack, 1 - share_due) * abs(desk.quantity)
        if late or near.size > 3 * far.size:
            send(behind)
        else:
            send(behind, near.price)
