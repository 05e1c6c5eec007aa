"""Adds Codewell to the configuration of a coding agent, and leaves the rest of each file as it was."""
