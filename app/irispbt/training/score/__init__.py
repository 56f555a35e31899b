"""Teaching the quality score: degrade real captures, and see how they then match."""
