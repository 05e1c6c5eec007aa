"""What code hosts send when a repository changes."""
