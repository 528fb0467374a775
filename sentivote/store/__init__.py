"""The workspace: a ledger of votes, spending and corrections, and the snapshots."""
