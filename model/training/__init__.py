"""One trainer for context2vec and its baselines. It needs neither spaCy nor a network."""
