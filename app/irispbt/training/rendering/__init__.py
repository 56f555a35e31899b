"""Procedural eyes with exact labels."""

from irispbt.training.rendering.eye import RenderedEye, render_eye
from irispbt.training.rendering.occluders import paste_occluders
from irispbt.training.rendering.palette import Palette
from irispbt.training.rendering.samples import render_clutter, render_samples
from irispbt.training.rendering.scene import Scene

__all__ = ["Palette", "RenderedEye", "Scene", "paste_occluders", "render_clutter", "render_eye", "render_samples"]
