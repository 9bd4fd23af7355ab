"""Cache keys: each job's recipe, and the code and libraries that it stands for."""
