"""linkclash's verdicts on generated programs, against what happens when they run."""

import pytest

from generated.corpus import sample
from generated.plan import VARIANTS
from generated.score import Score, judge


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return tmp_path_factory.mktemp("corpus")


def score(corpus, seeds, variants=()):
    return Score([judge(corpus, sample(corpus, seed, variant)) for seed in seeds for variant in ["", *variants]])


def test_what_fails_gets_an_error_and_what_cannot_does_not(corpus):
    result = score(corpus, range(60))
    assert result.passes(), result.details() + result.summary()


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 11, 12, 20, 31, 32])
def test_a_disguise_changes_no_verdict(corpus, seed):
    result = score(corpus, [seed], VARIANTS)
    assert result.variants
    assert not result.unstable, result.details()
