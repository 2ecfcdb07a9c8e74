"""The agent types. A new one is one file here and one line below."""

from marketloom.market.agents import (
    adaptive_maker,
    belief,
    dealer,
    executor,
    institution,
    latent,
    maker,
    momentum,
    noise,
    value,
)

# Each of these has a table in a market's settings.
RESIDENTS = (
    noise.TYPE,
    value.TYPE,
    maker.TYPE,
    adaptive_maker.TYPE,
    momentum.TYPE,
    belief.TYPE,
    latent.TYPE,
    institution.TYPE,
    dealer.TYPE,
)
AGENT_TYPES = (*RESIDENTS, executor.TYPE)
