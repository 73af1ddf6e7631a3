"""Findings as tables, and tables as text, Markdown, LaTeX, HTML and plots."""
