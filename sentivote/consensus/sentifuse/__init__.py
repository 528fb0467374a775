"""The three fusion strategies of the SentiFuse paper, and its five plain baselines. None reads the stars."""
