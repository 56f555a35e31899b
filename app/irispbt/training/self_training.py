"""Labels for unlabelled images, from a first model's surest answers."""

from dataclasses import replace

from irispbt.datasets.sample import Sample
from irispbt.errors import NoIrisError
from irispbt.model.forests import Model
from irispbt.segmentation.pipeline import segment

_LEAST_CONFIDENCE = 0.9
MODEL_LABELLED = " (model-labelled)"
"""Added to the source's name."""


def is_unlabelled(sample: Sample) -> bool:
    return sample.has_iris and sample.region is None and sample.mask is None and sample.iris is None


def model_labelled(sample: Sample, teacher: Model) -> Sample:
    """The sample with the teacher's region, if it had no label and the teacher is sure."""
    if not is_unlabelled(sample):
        return sample
    try:
        found = segment(sample.grey, teacher, sample.colour)
    except NoIrisError:
        return sample
    if found.confidence < _LEAST_CONFIDENCE or not found.pupil_is_seen:
        return sample
    return replace(sample, source=sample.source + MODEL_LABELLED, region=found.region)
