"""Health, diagnosis and metrics."""
