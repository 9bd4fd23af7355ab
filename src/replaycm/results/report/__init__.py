"""From a finished experiment to tables, figures and one page."""
