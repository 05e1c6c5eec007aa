"""Core blocks, passages, notes on code, and what can be done to any record."""
