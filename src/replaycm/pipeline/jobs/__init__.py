"""One module a stage, each with `run(job, output)`. `__main__` runs one recipe."""
