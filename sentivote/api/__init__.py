"""The verbs as Python functions that take and return DataFrames."""
