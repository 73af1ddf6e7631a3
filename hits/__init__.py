"""Crowd platforms: publishing, collecting and paying."""
