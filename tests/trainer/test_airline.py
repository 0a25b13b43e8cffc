"""What labels of a real feed must give, from the bundled model."""

from itertools import islice

import numpy as np
import pytest

from benchmarks.adaptation import DRAWS, draws, probabilities, refreshed
from stream_sentiment.model.catalog import resolve
from stream_sentiment.training.adapt import adapt


@pytest.fixture(scope="module")
def runs(public_data):
    return list(islice(draws(public_data, validate=False), DRAWS))


def figures(run, count):
    return run.figures(adapt(resolve("lr"), run.first(count), ["random"] * count))


def test_the_learning_curve(runs):
    accuracy, macro_f1, share_error = np.mean([figures(run, 500) for run in runs], axis=0)
    assert accuracy >= 79.5 and macro_f1 >= 72 and share_error <= 3
    assert figures(runs[0], len(runs[0].pool))[0] >= 81.5


def test_corrections_alone_promote_nothing_and_do_no_harm(runs):
    base, pool = resolve("lr"), runs[0].pool
    wrong = pool.take(probabilities(base, pool).argmax(axis=1) != pool.labels)
    done = refreshed(wrong.take(slice(500)), sample="correction")
    assert (done.outcome, done.served) == ("waiting", base)
    assert runs[0].figures(done.candidate)[0] >= runs[0].figures(base)[0]
