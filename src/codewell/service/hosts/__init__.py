"""A team server's dealings with code hosts: followed organisations, the GitHub App, and pull requests."""
