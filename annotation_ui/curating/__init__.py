"""The curator's pages. Each is a thin view of functions that the command line also calls."""
