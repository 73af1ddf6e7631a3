"""Links into the UI, and work in progress there."""
