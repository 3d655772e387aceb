"""The methods of other packages, and the recipes, that an experiment may name."""

from metricfuse._core.schemas import COUNT
from metricfuse.fusion.registry import Method

PEERS = {
    "wnn": Method(
        "metricfuse.experiments.peers.wnn:wnn",
        "WNN",
        "muon's weighted nearest neighbours",
        {"n_neighbors": COUNT},
        (2, 0),
        min_views=2,
        reads="features",
    ),
    "mofa": Method(
        "metricfuse.experiments.peers.mofa:mofa",
        "MOFA+",
        "mofapy2's factors",
        {"n_factors": COUNT},
        (4, 0),
        reads="features",
    ),
}
# Each is a function of recipes.py.
RECIPES = (
    "logged",
    "unlogged",
    "cell_counts",
    "peaks",
    "antibody_counts",
    "composition",
    "coordinates",
)
# How far a run follows the recipes.
RECIPE_STAGES = ("features", "components")
