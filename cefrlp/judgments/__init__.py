"""Judgments by table, and by simulation."""
