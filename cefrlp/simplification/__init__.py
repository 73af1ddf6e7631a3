"""A text brought down to a level: its harder words are replaced, or left with a gloss."""
