"""Offline work: data folders, the renderer, training and evaluation."""
