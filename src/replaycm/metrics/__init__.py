"""Error rates, costs and intervals, from scores and labels."""
