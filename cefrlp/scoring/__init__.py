"""Running rankers, and the measures of what they give."""
