"""Probabilistic boosting trees over image planes. Knows nothing of eyes."""
