"""Text to a prepared corpus: lemmas and dependency links in memory-mapped shards."""
