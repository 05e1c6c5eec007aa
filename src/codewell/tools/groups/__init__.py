"""The core's groups of tools."""
