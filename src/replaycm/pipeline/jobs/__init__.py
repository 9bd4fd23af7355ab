"""One module a stage, each with `run(job, output)`. `python -m replaycm.pipeline.jobs KEY` runs one recipe."""
