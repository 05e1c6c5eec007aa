"""Talking to models and to Letta. It knows neither who is asking nor what a tool does.

`loop`, `providers` and `letta` need an extra, and are imported only after `endpoints.load_extra`.
"""
