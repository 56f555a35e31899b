"""Planning and running the work on many files."""
