"""Ranking assets by risk with swing weights (SMARTS) and a weighted sum of failure scenarios."""

from risknb.mcda.acceptability import rank_acceptability
from risknb.mcda.attribute import Attribute
from risknb.mcda.ballots import Ballot, Consensus
from risknb.mcda.budget import Cost, Repairs, select_within_budget
from risknb.mcda.clusters import rank_clusters
from risknb.mcda.model import ValueModel
from risknb.mcda.ranks import shared_ranks
from risknb.mcda.reaching import WeightChange
from risknb.mcda.rules import Rule, must_fix
from risknb.mcda.tree import Scenario, Swing
from risknb.mcda.value_functions import Categorical, Clipped, Linear, Log, Piecewise, ValueFunction
from risknb.mcda.weights import direct_weights, rank_order_centroid, swing_weights

__all__ = [
    "Attribute",
    "Ballot",
    "Categorical",
    "Clipped",
    "Consensus",
    "Cost",
    "Linear",
    "Log",
    "Piecewise",
    "Repairs",
    "Rule",
    "Scenario",
    "Swing",
    "ValueFunction",
    "ValueModel",
    "WeightChange",
    "direct_weights",
    "must_fix",
    "rank_acceptability",
    "rank_clusters",
    "rank_order_centroid",
    "select_within_budget",
    "shared_ranks",
    "swing_weights",
]
