"""The use cases. `clearance` says who may read, `ledger` is the only way in, and the rest build on it."""
