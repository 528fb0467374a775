"""One labeling run: the vote table, the budget, and an executor that is passed in."""
