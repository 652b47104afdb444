"""Models saved in each format version must open whole, and score as they did when saved. Never regenerate these."""

import json
from pathlib import Path

import numpy as np
import pytest

import hmmcore as hc
from hmmcore.saving import FORMAT_VERSION

HERE = Path(__file__).parent
FILES = [file for version in range(1, FORMAT_VERSION + 1) for file in sorted((HERE / f"version-{version}").iterdir())]


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_it_opens_and_scores_as_it_did(file):
    then = json.loads(file.parent.with_suffix(".json").read_text(encoding="utf-8"))[file.stem]
    model = hc.load_model(file.read_bytes())
    assert model.log_likelihood(np.array(then["values"])) == pytest.approx(then["log_likelihood"], rel=1e-9)
    assert json.loads(model.to_json()).keys() >= json.loads(file.read_bytes()).keys()
