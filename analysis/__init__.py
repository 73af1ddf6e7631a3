"""Dataset statistics and the benchmark."""
