"""One target at a time beside a list of them: what Vet and Disputes share.

`desk.py` holds the state and does each action, and the templates draw it. `workbench.js` knows
neither page: it turns keys and clicks into the actions that the markup names.
"""
