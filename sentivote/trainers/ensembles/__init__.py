"""Students that join several models: `lasso-vote`, `sbert-wgan` and `multi-view`."""
