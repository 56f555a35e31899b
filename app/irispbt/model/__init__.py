"""What each stage is shown, and the file that holds a trained model."""
