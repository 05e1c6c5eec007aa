"""Searching. `search.py` follows one from its request to its answer."""
