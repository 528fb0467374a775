"""DataFrames on their way back to the caller."""

import pandas as pd


def indexed_like(given: object, result: pd.DataFrame) -> pd.DataFrame:
    """With the index of the DataFrame given, so that assigning a column of `result` to it lines up."""
    if isinstance(given, pd.DataFrame) and len(given) == len(result):
        result.index = given.index
    return result
