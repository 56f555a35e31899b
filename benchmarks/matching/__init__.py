"""The figures of docs/matching.md."""
