"""What each tree learns from: one module per stage."""
