"""From judgments to weights: agreement, the drop, and kappa."""
