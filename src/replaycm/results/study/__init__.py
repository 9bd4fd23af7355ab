"""A finished study: its runs' figures brought together, dev's choice among them, and its report."""
