"""Keeping the index in step with its sources."""
