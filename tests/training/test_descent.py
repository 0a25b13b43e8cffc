import numpy as np
import pytest
from scipy.sparse import csr_array, hstack, random_array, vstack
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from stream_sentiment.training.calibration import fit_temperature
from stream_sentiment.training.descent import Stopping, fit_linear

EXACT = Stopping(1e-6, 2000)
CHANCE = np.random.default_rng(0)
MATRIX = csr_array(random_array((200, 30), density=0.1, rng=CHANCE))
WITH_ONES = hstack([MATRIX, np.ones((200, 1))], format="csr")
LABELS = CHANCE.integers(3, size=200)
COSTS = CHANCE.choice([0, 0.5, 2], 200)
SOFT = CHANCE.dirichlet(np.ones(3), 200)


def test_fuzz_soft_targets_agree_with_scikit_learn():
    ours = fit_linear(MATRIX, SOFT, COSTS, stopping=EXACT)
    theirs = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=1000)
    theirs.fit(vstack([WITH_ONES] * 3), np.repeat([0, 1, 2], 200), (SOFT.T * COSTS).ravel())
    np.testing.assert_allclose(np.vstack(ours), theirs.coef_.T, atol=1e-3)


def test_fuzz_the_hinge_agrees_with_scikit_learn():
    ours = fit_linear(MATRIX, np.eye(3)[LABELS], np.full(200, 0.5), hinge=True, stopping=EXACT)
    theirs = LinearSVC(C=0.5, tol=1e-9).fit(MATRIX.toarray(), LABELS)
    np.testing.assert_allclose(ours.weights, theirs.coef_.T, atol=1e-3)
    np.testing.assert_allclose(ours.bias, theirs.intercept_, atol=1e-3)


def test_with_offsets_the_gradient_vanishes_and_a_class_can_be_ruled_out():
    offsets = np.random.default_rng(1).normal(size=(200, 3)) + np.array([0, -np.inf, 0])
    targets = np.eye(3)[LABELS // 2 * 2]
    fitted = np.vstack(fit_linear(MATRIX, targets, COSTS, offsets, stopping=EXACT))
    errors = targets - softmax(WITH_ONES @ fitted + offsets, axis=1)
    np.testing.assert_allclose(fitted, WITH_ONES.T @ (errors * COSTS[:, None]), atol=1e-3)
    assert not fitted[:, 1].any()


@pytest.mark.parametrize("temperature", [0.3, 1, 6])
def test_the_true_temperature_is_found(temperature):
    chance = np.random.default_rng(2)
    logits = chance.normal(size=(20_000, 3))
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(logits * temperature, labels) == pytest.approx(temperature, rel=0.05)
