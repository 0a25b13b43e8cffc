import re

import yaml

from tests.deploy.running import DEPLOY, run
from tests.reference import metric_rows

PROMETHEUS = DEPLOY / "prometheus"
ALERTS = [
    rule
    for group in yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"]
    for rule in group["rules"]
    if "alert" in rule
]


def test_promtool_accepts_the_configuration_and_passes_the_rule_tests():
    assert "SUCCESS" in run("promtool", "check", "config", PROMETHEUS / "prometheus.yml")
    assert "SUCCESS" in run("promtool", "test", "rules", PROMETHEUS / "alerts_test.yml")


def test_each_alert_says_what_to_do_and_is_tested_firing_and_quiet():
    cases = (PROMETHEUS / "alerts_test.yml").read_text()
    for alert in ALERTS:
        assert alert["annotations"]["action"]
        assert f'ALERTS{{alertname="{alert["alert"]}", alertstate="firing"}}' in cases
        assert re.search(rf"alertname: {alert['alert']}, .*exp_alerts: \[\]", cases)


def test_alerts_use_only_metrics_that_exist():
    used = set(
        re.findall(r"(?<![:\w])stream_sentiment_(\w+)", (PROMETHEUS / "alerts.yml").read_text())
    )
    assert used <= {row[0].strip("`") for job in ("worker", "trainer") for row in metric_rows(job)}
