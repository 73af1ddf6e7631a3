"""From sentences to targets."""
