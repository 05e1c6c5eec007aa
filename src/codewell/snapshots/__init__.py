"""The read side: snapshots in memory, with their word indexes, vectors and graphs, under one budget."""
