"""Accuracy figures and pictures, from data folders."""
