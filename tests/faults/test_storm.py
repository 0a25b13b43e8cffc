"""The short form of the fault suite. `python -m tests.faults` is the long one."""

import pytest

from tests.faults.catalogue import CLUSTER_FAULTS, worker_faults
from tests.faults.stage import staged
from tests.faults.storm import Plan, Storm
from tests.needs import started


@pytest.mark.timeout(600)
def test_every_fault_once_loses_nothing_and_doubles_nothing():
    with staged(brokers=3, start=started) as stage:
        storm = Storm(stage, Plan(deliveries=(True, True, True), rate=3000))
        verdicts = storm.run()
    assert [problem for verdict in verdicts for problem in verdict.problems] == []
    assert set(storm.struck) == {*worker_faults(True), *CLUSTER_FAULTS}
    for verdict in verdicts:
        assert min(verdict.scored, verdict.skipped, verdict.dead_lettered) > 0
