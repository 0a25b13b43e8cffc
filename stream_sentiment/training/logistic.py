"""Softmax logistic regression on features scaled by their naive Bayes evidence."""

from stream_sentiment.training.bayes import scaled_by_evidence
from stream_sentiment.training.descent import Linear, fit_linear
from stream_sentiment.training.problem import Problem

COST = 0.3


def fit_logistic(problem: Problem) -> Linear:
    targets = problem.targets
    matrix, scales = scaled_by_evidence(problem.matrix, targets)
    fitted = fit_linear(matrix, targets, COST * problem.row_weights, problem.offsets)
    return Linear(fitted.weights * scales, fitted.bias)
