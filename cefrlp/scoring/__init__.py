"""GAP, and the rankers that need no model."""
