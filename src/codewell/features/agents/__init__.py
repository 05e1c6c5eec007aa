"""Resident agents, which keep their records in memory. `feature.py` says what they add to Codewell."""
