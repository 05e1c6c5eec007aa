"""The write side: a tree becomes a snapshot and gets its vectors, and what nothing needs is collected."""
