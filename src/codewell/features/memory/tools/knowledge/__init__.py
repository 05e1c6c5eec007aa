"""Lessons, touchstones, conversations and docs."""
