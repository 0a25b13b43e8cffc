"""A linear support vector machine for each class against the rest, with the squared hinge loss."""

from stream_sentiment.training.bayes import scaled_by_evidence
from stream_sentiment.training.descent import Linear, fit_linear
from stream_sentiment.training.problem import Problem

COST = 0.05


def fit_svm(problem: Problem) -> Linear:
    targets = problem.targets
    matrix, scales = scaled_by_evidence(problem.matrix, targets)
    fitted = fit_linear(matrix, targets, COST * problem.row_weights, problem.offsets, hinge=True)
    return Linear(fitted.weights * scales, fitted.bias)
