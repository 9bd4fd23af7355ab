"""From the streams' scores to systems: cohorts, DLFS, score fusion, and the choice among them."""
