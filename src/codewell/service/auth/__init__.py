"""Who a request is from, and what they may read. Start at `access.py`."""
