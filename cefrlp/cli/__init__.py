"""The command line: its root, shared options, and the core's commands."""
