"""The agents' commands."""
