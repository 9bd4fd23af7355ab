"""One module a stage, with a function `run`. `__main__` turns a rule's command into a call of it."""
