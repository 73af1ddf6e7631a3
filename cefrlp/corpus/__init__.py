"""From textbooks to sentences."""
