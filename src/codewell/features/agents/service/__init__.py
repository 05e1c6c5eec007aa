"""Use cases. `messages.send` is a turn from end to end, and `turns` holds what an agent may read."""
