"""The two papers' comparisons, on real recordings."""
