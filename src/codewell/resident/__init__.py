"""A process that stays between commands, so that a question does not wait for Python to load the program."""
