"""Markdown, HTML, docx, EPUB and PDF. Each becomes blocks, and blocks become passages."""
