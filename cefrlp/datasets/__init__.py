"""Readers of lexical-substitution datasets."""
