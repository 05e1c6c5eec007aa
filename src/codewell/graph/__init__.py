"""The code graph: each file's facts, resolved lazily against a snapshot by the rules that it is given."""
