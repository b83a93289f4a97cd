"""The paper's tools for judging a method: tables with a known truth, and a score for a set."""

from explanet.evaluation.chains import Chains, bayesian_chains
from explanet.evaluation.latent import LatentCause, latent_cause
from explanet.evaluation.membership import membership
from explanet.evaluation.set_score import pattern_set_scores

__all__ = [
    "Chains",
    "LatentCause",
    "bayesian_chains",
    "latent_cause",
    "membership",
    "pattern_set_scores",
]
