"""Data folders and their labels."""
