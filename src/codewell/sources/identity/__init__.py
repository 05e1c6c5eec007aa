"""Those who say who a person is, which groups they are in, and what they may read."""
