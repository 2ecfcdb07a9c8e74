"""The section on a saved `compare_orders` result."""

from marketloom.report.layout.page import Bullets, Saved, Section
from marketloom.report.realism.comparison import measures_table
from marketloom.report.realism.curves import curve_chart


def orders_sentence(orders: Saved) -> str:
    off, count = len(orders["wrong"]), len(orders["measures"])
    return f"Order by order, {off} of {count} measures are off by over 25% and by more than noise."


def orders_section(orders: Saved) -> Section:
    return Section(
        "Order by order",
        [
            orders_sentence(orders),
            Bullets(orders["wrong"]),
            measures_table(orders["measures"], " ".join(orders["limits"])),
            *map(curve_chart, orders["curves"]),
        ],
    )
