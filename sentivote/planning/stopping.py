"""The cheapest stopping rule that keeps the expected number of changed labels within an allowance."""

import numpy as np

from sentivote.sentiment import Floats

# No row stops while its label is this likely to change, however dear the next vote.
HIGHEST_RISK = 0.4


def stopping_stage(risks: Floats, thresholds: Floats) -> np.ndarray:
    """The first stage at which each row's risk is within the threshold; one past the last if none."""
    stops = np.column_stack([risks <= thresholds, np.ones(len(risks), bool)])
    return np.asarray(stops.argmax(axis=1))


def loss_at(stages: np.ndarray, losses: Floats) -> Floats:
    """Each row's loss at the stage where it stopped; a row that got every vote loses nothing."""
    return np.column_stack([losses, np.zeros(len(losses))])[np.arange(len(losses)), stages]


def choose_thresholds(risks: Floats, losses: Floats, costs: Floats, allowed_loss: float) -> Floats:
    """One threshold a stage, from fully voted rows.

    `risks` and `losses` are (rows, stages): the forecast chance that stopping there changes the label, and
    what it would lose. `costs` is the price of passing each stage. Bisects on what a changed label is worth.
    """
    ranking = np.argsort(risks, axis=0, kind="stable")
    best = np.full(len(costs), -1.0)
    low, high = -3.0, 9.0
    for _ in range(14):
        middle = (low + high) / 2
        thresholds = _best_thresholds(risks, ranking, np.exp(middle) * losses, costs / costs.sum())
        if loss_at(stopping_stage(risks, thresholds), losses).mean() <= allowed_loss:
            best, high = thresholds, middle
        else:
            low = middle
    return best


def _best_thresholds(risks: Floats, ranking: np.ndarray, losses: Floats, costs: Floats) -> Floats:
    """Backward induction: a stage stops the rows that lose less by stopping than by going on."""
    thresholds = np.empty(len(costs))
    cost_to_go = np.zeros(len(risks))
    for stage in reversed(range(len(costs))):
        going_on = costs[stage] + cost_to_go
        ranked = ranking[:, stage]
        ranked = ranked[risks[ranked, stage] <= HIGHEST_RISK]
        savings = np.cumsum(np.append(0, (going_on - losses[:, stage])[ranked]))
        thresholds[stage] = np.append(-1, risks[ranked, stage])[savings.argmax()]
        cost_to_go = np.where(risks[:, stage] <= thresholds[stage], losses[:, stage], going_on)
    return thresholds
