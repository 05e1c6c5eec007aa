"""What code hosts send when a repository changes: a module for each host."""
