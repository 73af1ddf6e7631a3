"""Asking annotators, and taking their answers. Every channel uses `task` and `intake`."""
