"""Making a model: the renderer, augmentation and boosting."""
