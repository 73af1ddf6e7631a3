"""context2vec with dependency-based multi-sense embeddings (Ashihara et al. 2019)."""
