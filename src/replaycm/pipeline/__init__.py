"""What the workflow's rules call: settings, cache keys, one module a stage, and publishing."""
