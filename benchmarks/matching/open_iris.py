"""Prints open-iris's seconds to encode a strip and to compare two. It runs in a venv that has open-iris."""

import json
import sys
import time
from itertools import permutations

import iris
import numpy as np

nodes = iris.IRISPipeline.load_config(None)["pipeline"]
settings = {node["name"]: node["algorithm"]["params"] for node in nodes}


def build(parts):
    return [getattr(iris, part["class_name"].removeprefix("iris."))(**part["params"]) for part in parts]


bank = settings["filter_bank"]
filters = iris.ConvFilterBank(**bank | {name: build(bank[name]) for name in ("filters", "probe_schemas")})
refine = iris.FragileBitRefinement(**settings["iris_response_refinement"])
encoder, matcher = iris.IrisEncoder(), iris.HammingDistanceMatcher()

strips, templates, encoding, matching = np.load(sys.argv[1]), [], [], []
for image, mask in zip(strips["images"], strips["masks"], strict=True):
    start = time.process_time()
    templates.append(encoder(refine(filters(iris.NormalizedIris(normalized_image=image, normalized_mask=mask)))))
    encoding.append(time.process_time() - start)
for pair in 5 * list(permutations(templates, 2)):
    start = time.process_time()
    matcher.run(*pair)
    matching.append(time.process_time() - start)
print(json.dumps([np.median(encoding), np.median(matching)]))
