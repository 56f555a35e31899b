"""Templates, their comparison, and the search of many."""
