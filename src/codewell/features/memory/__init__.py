"""The team's versioned memory. `feature.py` says what it adds to Codewell."""
