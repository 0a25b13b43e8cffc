"""The checker passes a real run's output, and fails it after any small change."""

import copy
import subprocess
import sys

import numpy as np
import pytest

from tests.faults import checker
from tests.faults.deployment import Deployment
from tests.processes import ROOT


@pytest.fixture(scope="module")
def run(kafka):
    with Deployment(kafka, kafka) as deployment:
        deployment.feed.send(3000)
        deployment.add_worker()
        deployment.settle()
        output = checker.read_output(kafka, deployment.output)
        return deployment.feed.ledger(), output, deployment.committed()


def results(change):
    def apply(output, committed):
        output.results = {model: change(rows) for model, rows in output.results.items()}

    return apply


def shift_ids(rows):
    rows["number"] = np.roll(rows["number"], 1)
    return rows


def move_to_next_bin(output, committed):
    histogram = output.distributions[0]["histogram"]
    histogram[0], histogram[1] = histogram[0] - 1, histogram[1] + 1


def empty_a_letter(output, committed):
    output.dead_letters[0] = (*output.dead_letters[0][:2], b"")


CHANGES = {
    "1 records were lost": results(lambda rows: rows[1:]),
    "1 records were doubled": results(lambda rows: np.append(rows, rows[:1])),
    "do not fit the post": results(shift_ids),
    "records were lost": lambda output, _: output.dead_letters.pop(),
    "records were doubled": lambda output, _: output.dead_letters.append(output.dead_letters[0]),
    "is not that record": empty_a_letter,
    "1 windows differ": lambda output, _: output.distributions.pop(),
    "windows differ": move_to_next_bin,
    "never committed": lambda _, committed: committed.update({0: committed[0] - 1}),
}


def test_a_true_account_passes(run):
    verdict = checker.check(*run)
    assert (verdict.scored, verdict.skipped, verdict.dead_lettered) == (2988, 6, 6)
    assert verdict.problems == []


@pytest.mark.parametrize("complaint", CHANGES)
def test_a_changed_account_fails(run, complaint):
    ledger, output, committed = copy.deepcopy(run)
    CHANGES[complaint](output, committed)
    assert complaint in " ".join(checker.check(ledger, output, committed).problems)


def test_at_least_once_allows_repeats_but_no_loss(run):
    def problems(complaint):
        ledger, output, committed = copy.deepcopy(run)
        CHANGES[complaint](output, committed)
        return checker.check(ledger, output, committed, exactly_once=False).problems

    assert not problems("1 records were doubled")
    assert problems("1 records were lost")
    assert problems("1 windows differ")


def test_the_checker_shares_no_code_with_the_worker():
    code = "import sys, tests.faults.checker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "tests.faults.checker" in loaded
    assert not {"stream_sentiment", "kafka"} & set(loaded)
