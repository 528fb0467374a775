"""Ways to select features. Each gives a grid of candidates, from few columns to many."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Columns = NDArray[np.intp]

# LASSO's alpha times the number of texts. Rows have length one, so one grid suits sets of any size.
_PENALTIES = (1.6, 0.8, 0.4, 0.2, 0.1, 0.05)
_SHARES_KEPT = (0.02, 0.05, 0.1, 0.2, 0.5)


def by_lasso(matrix: csr_array, labels: NDArray[np.intp]) -> Iterator[Columns]:
    """The columns that have a weight for any class. Each penalty starts from the last one's solution."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import Lasso

    classes = np.unique(labels)
    targets = (labels[:, None] == (classes if len(classes) > 2 else classes[1:])).astype(np.float32)
    # With an intercept, each update of a weight costs a pass over all texts, not only those with its word.
    targets -= targets.mean(axis=0)
    by_column = matrix.tocsc()
    # Which weights are zero is settled long before their last digits are.
    lasso = Lasso(fit_intercept=False, warm_start=True, tol=0.01, max_iter=200)
    for penalty in _PENALTIES:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            lasso.set_params(alpha=penalty / len(labels)).fit(by_column, targets)
        yield np.flatnonzero(np.atleast_2d(lasso.coef_).any(axis=0))


def by_chi_squared(matrix: csr_array, labels: NDArray[np.intp]) -> Iterator[Columns]:
    from sklearn.feature_selection import chi2

    return _best_shares(np.nan_to_num(chi2(matrix, labels)[0]))


def by_ridge(matrix: csr_array, labels: NDArray[np.intp]) -> Iterator[Columns]:
    from sklearn.linear_model import RidgeClassifier

    weights = RidgeClassifier(solver="lsqr").fit(matrix, labels).coef_
    return _best_shares(np.abs(np.atleast_2d(weights)).max(axis=0))


def _best_shares(merits: NDArray) -> Iterator[Columns]:
    ranked = np.argsort(-merits, kind="stable")
    return (np.sort(ranked[: int(share * len(ranked))]) for share in _SHARES_KEPT)


SELECTIONS: dict[str, Callable[[csr_array, NDArray[np.intp]], Iterator[Columns]]] = {
    "lasso": by_lasso,
    "chi2": by_chi_squared,
    "ridge": by_ridge,
}
