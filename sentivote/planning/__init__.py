"""What to ask next, given the votes so far, prices and a budget. Reads and writes nothing itself."""
