"""Drafts of labels, for a person to correct."""
