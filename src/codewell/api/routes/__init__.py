"""Thin routes: parse, call the service, return its answer."""
