"""Who may annotate, and what they get next."""
