"""The compose file's services, run without containers, up to a dashboard with data in it."""

import json
import math
import re
import shutil
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import yaml
from click.testing import CliRunner
from websockets.sync.server import serve

from stream_sentiment.cli.main import cli
from tests.clients import produce, read_all, wait_until
from tests.cluster import Cluster, free_port
from tests.deploy.running import DEPLOY, Local, compose_services, run, send_labels, tool
from tests.needs import started

DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/stream-sentiment.json").read_text())
VARIABLES = {
    "$job": "stream-sentiment-worker",
    "$trainer": "stream-sentiment-trainer",
    "$tag": ".*",
    "$__rate_interval": "1m",
    "$__interval": "1m",
}


@pytest.fixture(scope="module")
def services():
    return compose_services()


def broker_from(service):
    """The image turns KAFKA_A_B into the property a.b. Each port moves to a free one."""
    ports = {port: free_port() for port in ("9092", "19092", "9093")}
    properties = {
        name.removeprefix("KAFKA_").lower().replace("_", "."): re.sub(
            r"[\w.]*:(\d+)", lambda address: f"127.0.0.1:{ports[address[1]]}", value
        )
        for name, value in service["environment"].items()
        if name != "KAFKA_LOG_DIRS"
    }
    return Cluster(properties=properties), ports


def prometheus_for(workers, trainer, folder):
    """The shipped configuration and rules, with addresses where it has container names."""
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    worker_job, trainer_job = config["scrape_configs"]
    (discovery,) = worker_job.pop("dns_sd_configs")
    assert (discovery["names"], str(discovery["port"])) == (["worker"], workers[0].port)
    assert trainer_job["static_configs"] == [{"targets": [f"trainer:{trainer.port}"]}]
    worker_job["static_configs"] = [{"targets": [worker.address for worker in workers]}]
    trainer_job["static_configs"] = [{"targets": [trainer.address]}]
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "1s"}
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    shutil.copy(DEPLOY / "prometheus/alerts.yml", folder)
    command = [tool("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
    return Local([*command, "--web.listen-address=127.0.0.1:9190"], {}, {}, folder)


@pytest.fixture(scope="module")
def stack(services, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    cluster, ports = broker_from(services["kafka"])
    places = {"kafka:19092": f"127.0.0.1:{ports['19092']}", "/var/lib/stream-sentiment": folder}
    with ExitStack() as running:

        def up(name, **more):
            service = services[name]
            given = {key: value for key, value in service["environment"].items() if value}
            given |= {f"STREAM_SENTIMENT_{key}": value for key, value in more.items()}
            command = ["stream-sentiment", *service["command"]]
            return running.enter_context(Local(command, given, places, folder))

        running.enter_context(started(cluster))
        feed, trainer = up("feed", RATE="400"), up("trainer", INTERVAL="1").wait_ready()
        workers = [up("worker"), up("worker", SHADOW="nb")]
        prometheus = running.enter_context(prometheus_for(workers, trainer, folder))

        def ask(path, **parameters):
            status, body = prometheus.get(f"/api/v1/{path}?{urlencode(parameters)}")
            assert status != 400, body
            return json.loads(body)["data"] if status == 200 else {"result": []}

        def query(expression):
            for name, value in VARIABLES.items():
                expression = expression.replace(name, value)
            found = ask("query", query=expression)["result"]
            return [(each["metric"], float(each["value"][1])) for each in found]

        busy = "rate(stream_sentiment_commits_total[1m]) > 0"
        prometheus.wait_until(lambda: len(query(busy)) == 2, 180, "two busy workers")
        kafka = f"127.0.0.1:{ports['9092']}"
        send_labels(kafka, "sentiment.labels")
        for worker in workers:
            worker.wait_until(lambda w=worker: w.metric("model_reloads_total"), 120, "a swap")
        yield SimpleNamespace(
            kafka=kafka, up=up, ask=ask, query=query, feed=feed, trainer=trainer, workers=workers
        )


def test_images_are_pinned_ports_are_local_and_mounted_files_exist(services):
    for name, service in services.items():
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"]), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        for volume in service.get("volumes", []):
            assert volume["type"] == "volume" or (DEPLOY / volume["source"]).exists(), name
    assert not {"ports", "container_name"} & services["worker"].keys(), "it could not be scaled"


def test_health_checks_pass_and_prometheus_could_reach_the_containers(stack, services):
    for name, process in (("trainer", stack.trainer), ("worker", stack.workers[0])):
        assert process.execute(services[name]["healthcheck"]["test"][1:]) == 0
        assert process.host == "0.0.0.0"


def test_promtool_finds_no_fault_in_the_metrics(stack):
    for process in (stack.trainer, *stack.workers):
        assert run("promtool", "check", "metrics", input=process.get("/metrics")[1]) == ""


def test_every_dashboard_query_returns_data(stack):
    panels = [
        target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])
    ]
    marks = [annotation["expr"] for annotation in DASHBOARD["annotations"]["list"]]
    variables = [
        re.sub(r"label_values\((.*), (\w+)\)", r"count by (\2) (\1)", variable["query"])
        for variable in DASHBOARD["templating"]["list"]
        if variable["type"] == "query"
    ]
    empty = {*panels, *marks, *variables}

    def all_answered():
        empty.difference_update(
            [q for q in empty if any(math.isfinite(value) for _, value in stack.query(q))]
        )
        return not empty

    try:
        wait_until(all_answered, 30)
    except TimeoutError:
        pytest.fail(f"no data from {empty}")


def test_the_alert_rules_evaluate_and_none_fires(stack):
    rules = [rule for group in stack.ask("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    assert not stack.query('ALERTS{alertstate="firing"}')


def test_the_dashboards_arithmetic_over_two_workers_equals_a_recount(stack):
    assert stack.feed.stop() == 0
    sent = len(read_all(stack.kafka, "tweets"))
    wait_until(lambda: stack.query("sum(stream_sentiment_records_total)") == [({}, sent)])
    results = [json.loads(message.value()) for message in read_all(stack.kafka, "sentiment")]

    def since_the_start(title):
        (panel,) = [panel for panel in DASHBOARD["panels"] if panel["title"] == title]
        totals = re.sub(r"rate\((.*?)\[\$__rate_interval\]\)", r"\1", panel["targets"][0]["expr"])
        return {labels["tag"]: value for labels, value in stack.query(totals)}

    means, shares = since_the_start("Mean score by tag"), since_the_start("Negative share by tag")
    assert means.keys() == {"all posts", "quokkair", "fernbrew", "voltlark"}
    for tag in means:
        tagged = [result for result in results if tag in [*result["tags"], "all posts"]]
        negative = [result for result in tagged if result["label"] == "negative"]
        assert means[tag] == pytest.approx(sum(r["score"] for r in tagged) / len(tagged), abs=1e-6)
        assert shares[tag] == pytest.approx(len(negative) / len(tagged))


def test_the_workers_dead_letters_are_listed_and_replayed(stack):
    produce(stack.kafka, "tweets", [{"key": b"marked", "value": b'{"text": "cut sho'}])

    def copies(topic, at_least):
        def found():
            values = [m.value() for m in read_all(stack.kafka, topic) if m.key() == b"marked"]
            return values if len(values) >= at_least else None

        return wait_until(found)

    copies("sentiment.dead-letters", 1)
    for action, expected in (("list", "invalid_json (waiting)"), ("replay", "Replayed")):
        arguments = ["dead-letters", action, "--bootstrap-servers", stack.kafka]
        assert expected in CliRunner().invoke(cli, arguments).output
    assert copies("tweets", 2) == [b'{"text": "cut sho'] * 2


def test_the_bluesky_service_bridges_a_local_jetstream(stack):
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "1"}
    commit["record"] = {"text": "what a lovely day"}
    event = {"did": "did:plc:x", "time_us": 1_800_000_000_000_000, "kind": "commit"}

    def jetstream(socket):
        socket.send(json.dumps(event | {"commit": commit}))
        list(socket)

    with serve(jetstream, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe"
        bridge = stack.up("bluesky", JETSTREAM_URL=url, INPUT_TOPIC="bridged")
        (message,) = read_all(stack.kafka, "bridged", 1)
        assert b"lovely" in message.value()
        assert bridge.stop() == 0, bridge.log
