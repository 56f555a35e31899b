"""From samples to a corpus, with a word on what became of each source's."""

from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import Executor

from tqdm import tqdm

from irispbt.datasets.sample import Sample
from irispbt.training.corpus import Corpus, Subject
from irispbt.training.example import Example, example_from
from irispbt.training.self_training import is_unlabelled


def read_labels(samples: Sequence[Sample], closed_sources: Collection[str], pool: Executor) -> Corpus:
    made = pool.map(lambda sample: example_from(sample, sample.source in closed_sources), samples)
    pairs = list(zip(samples, tqdm(made, "labels", len(samples), unit="image", disable=None), strict=True))
    for (source, use), count in sorted(Counter((pair[0].source, _use(*pair)) for pair in pairs).items()):
        tqdm.write(f"{source}: {count} {use}")
    entries = [(Subject(sample.source, sample.subject), example) for sample, example in pairs if example]
    return Corpus(entries).with_sides_agreeing()


def _use(sample: Sample, example: Example | None) -> str:
    if example is None:
        return f"passed over: {'no label' if is_unlabelled(sample) else 'the label is not a ring or part of one'}"
    if example.truth is None:
        return f"{'closed or nearly so' if example.is_closed else 'without an iris'}, used as negatives"
    return "used where circles are enough" if example.labels is None else "used for every stage"
