"""Who wakes next: a tournament tree with a leaf for each agent. Ties go to the lower agent.

Resetting an alarm walks one fixed path to the root with no branch to mispredict, which makes it
several times as fast as a binary heap.
"""

import numpy as np

from marketloom.compiled import inner
from marketloom.market.exchange.records import record

NEVER = 2**62
ALARM = record(time="i8", agent="i8")


def new_alarms(agents: int) -> np.ndarray:
    """Row 1 is the root, and the second half holds the leaves."""
    return np.zeros(2 << max(agents - 1, 1).bit_length(), ALARM)


@inner()
def ring_all(alarms: np.ndarray, agents: int) -> None:
    """Set every agent's alarm to the open."""
    leaves = len(alarms) // 2
    for agent in range(leaves):
        leaf = alarms[leaves + agent]
        leaf.time, leaf.agent = (0 if agent < agents else NEVER), agent
    for node in range(leaves - 1, 0, -1):
        alarms[node].time, alarms[node].agent = alarms[2 * node].time, alarms[2 * node].agent


@inner(forceinline=True)
def set_alarm(alarms: np.ndarray, agent: int, time: int) -> None:
    node = len(alarms) // 2 + agent
    alarms[np.uint64(node)].time = time
    while node > 1:
        rival = alarms[np.uint64(node ^ 1)]
        rival_wins = (rival.time - (node & 1) - time) >> 63
        agent ^= (agent ^ rival.agent) & rival_wins
        time = min(time, rival.time)
        node >>= 1
        parent = alarms[np.uint64(node)]
        parent.time, parent.agent = time, agent
