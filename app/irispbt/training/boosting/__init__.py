"""Growing a probabilistic boosting tree. Knows nothing of eyes."""
