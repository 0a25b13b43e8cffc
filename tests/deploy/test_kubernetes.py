"""The manifests as kustomize builds them, and their containers as local processes."""

import base64
import json
import os
import re
from contextlib import ExitStack

import yaml

from tests.deploy.running import DEPLOY, Local, run

KUBERNETES = DEPLOY / "kubernetes"


def build(folder):
    documents = yaml.safe_load_all(run("kustomize", "build", folder))
    return {(each["kind"], each["metadata"]["name"]): each for each in documents}


def variables(objects, container):
    (name,) = [
        each["configMapRef"]["name"] for each in container["envFrom"] if "configMapRef" in each
    ]
    return objects["ConfigMap", name]["data"]


def mounted(objects, pod, container, folder):
    """Each mount's path, and a folder that stands for its volume."""
    for volume in pod["volumes"]:
        (folder / volume["name"]).mkdir(exist_ok=True)
        if "secret" in volume:
            for name, data in objects["Secret", volume["secret"]["secretName"]]["data"].items():
                (folder / volume["name"] / name).write_bytes(base64.b64decode(data))
    return {mount["mountPath"]: folder / mount["name"] for mount in container["volumeMounts"]}


def test_the_pods_start_pass_their_probes_work_and_stop_in_time(kafka, topics, tmp_path):
    objects = build(KUBERNETES / "base")
    with ExitStack() as stack:

        def start(pod, container):
            places = {"kafka:9092": kafka} | mounted(objects, pod, container, tmp_path)
            command = container.get("command") or ["stream-sentiment", *container["args"]]
            environment = variables(objects, container) | topics.variables
            return stack.enter_context(Local(command, environment, places, tmp_path))

        trainer, worker = (
            objects["Deployment", f"stream-sentiment-{name}"]["spec"]["template"]["spec"]
            for name in ("trainer", "worker")
        )
        waiting = start(worker, worker["initContainers"][0])
        running = [(trainer, start(trainer, trainer["containers"][0]))]
        assert waiting.wait() == 0
        running.append((worker, start(worker, worker["containers"][0])))

        for pod, process in running:
            (container,) = pod["containers"]
            process.wait_ready()
            ports = {port["name"]: str(port["containerPort"]) for port in container["ports"]}
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                target = container[probe]["httpGet"]
                assert (process.host, process.port) == ("0.0.0.0", ports[target["port"]])
                assert process.get(target["path"])[0] == 200
        assert b'"positive"' in topics.result()
        for pod, process in running:
            assert process.stop(pod["terminationGracePeriodSeconds"]) == 0
            assert all(json.loads(line)["message"] for line in process.log.splitlines())


def test_scaling_follows_the_lag_of_the_workers_own_group():
    objects = build(KUBERNETES / "overlays/lag-scaling")
    scaling = objects["ScaledObject", "stream-sentiment-worker"]["spec"]
    workers = objects["Deployment", scaling["scaleTargetRef"]["name"]]["spec"]
    assert "replicas" not in workers
    given = variables(objects, workers["template"]["spec"]["containers"][0])
    metadata = scaling["triggers"][0]["metadata"]
    named = {value for key, value in metadata.items() if key.endswith("FromEnv")}
    assert "STREAM_SENTIMENT_GROUP_ID" in named <= given.keys()


def test_the_manuals_overlay_builds_and_is_scraped_under_the_alerts_job_names(tmp_path):
    page = (DEPLOY.parent / "docs/deploying.md").read_text("utf-8")
    overlay = re.search(r"```yaml\n(.*?)```", page, re.S)[1]
    overlay = overlay.replace("../deploy", os.path.relpath(DEPLOY, tmp_path))
    (tmp_path / "kustomization.yaml").write_text(overlay)
    (tmp_path / "client.properties").write_text("security.protocol=SSL")
    objects = build(tmp_path)
    pod = objects["Deployment", "stream-sentiment-worker"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["image"].startswith("registry.example.com/")
    assert variables(objects, container)["STREAM_SENTIMENT_BOOTSTRAP_SERVERS"].endswith(":9093")
    secret = mounted(objects, pod, container, tmp_path)["/etc/stream-sentiment"]
    assert (secret / "client.properties").read_text() == "security.protocol=SSL"

    wanted = objects["ServiceMonitor", "stream-sentiment"]["spec"]["selector"]["matchLabels"]
    jobs = {
        name
        for (kind, name), each in objects.items()
        if kind == "Service" and wanted.items() <= each["metadata"]["labels"].items()
    }
    alerts = (DEPLOY / "prometheus/alerts.yml").read_text()
    assert len(jobs) == 2
    assert all(f'up{{job="{job}"}}' in alerts for job in jobs)
