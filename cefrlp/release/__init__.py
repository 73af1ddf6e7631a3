"""The release zip."""
