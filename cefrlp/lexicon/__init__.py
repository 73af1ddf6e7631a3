"""Candidates, levels and inflection."""
