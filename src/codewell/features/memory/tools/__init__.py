"""Memory's tools, by group."""
