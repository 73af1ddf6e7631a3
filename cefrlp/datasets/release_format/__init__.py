"""The files of a release, each read and written in one module."""
