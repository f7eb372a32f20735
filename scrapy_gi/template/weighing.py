"""Decisions that weigh several signs keep their weights in one table, with a line on why each sign is there."""

from collections.abc import Mapping


def weighed(evidence: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """The sum of the evidence times its weights, starting from the table's "prior" if it has one."""
    return weights.get("prior", 0.0) + sum(weights[name] * value for name, value in evidence.items())
