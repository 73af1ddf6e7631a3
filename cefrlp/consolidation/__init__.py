"""From judgments to weights: agreement, screening, and the aggregators. It needs no database."""
