"""What was published and paid on crowd platforms."""
