"""The manual's generated tables. `python -m tests.reference` brings them up to date."""

import re
from pathlib import Path

import click
import yaml
from prometheus_client import CollectorRegistry

from stream_sentiment import errors
from stream_sentiment.cli.config import subcommands
from stream_sentiment.cli.main import INTERRUPTED, cli
from stream_sentiment.cli.options import Setting
from stream_sentiment.service.metrics import PREFIX, TrainerMetrics, WorkerMetrics

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "docs" / f"{name}.md" for name in ("configuration", "metrics", "running")]
_BLOCK = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.S)


def table(titles, rows):
    lines = [titles, ["---"] * len(titles), *rows]
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def commands(group=cli, path=""):
    for name, command in subcommands(group).items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def option_row(option, ctx):
    value = "" if option.is_flag else " " + option.make_metavar(ctx).strip("[]")
    flags = " / ".join([*option.opts, *option.secondary_opts])
    extra = option.get_help_extra(ctx)
    default = extra.get("required") or re.sub(r"^\((.*)\)$", r"\1", extra.get("default", ""))
    value, default = re.sub(r"(INTEGER|FLOAT)( RANGE)?", "N", value), default.strip('"')
    limit = "" if isinstance(option, Setting) else " Command line only."
    return f"`{flags}{value}`", default, (option.help or "") + limit


def options():
    """Options that the same commands share go in one table."""
    users = {}
    for name, command in commands():
        for option in command.params:
            if isinstance(option, click.Option) and "--config" not in option.opts:
                users.setdefault(option_row(option, click.Context(command)), []).append(name)
    groups = {}
    for row, names in users.items():
        groups.setdefault(tuple(names), []).append(row)
    return "\n".join(
        f"### {', '.join(names)}\n\n" + table(("Option", "Default", "Meaning"), groups[names])
        for names in sorted(groups, key=lambda names: len(names) > 1)
    )


def metric_rows(job):
    metrics = {"worker": WorkerMetrics, "trainer": TrainerMetrics}[job](CollectorRegistry())
    for name, metric in vars(metrics).items():
        if not name.startswith("_"):
            (family,) = metric.collect()
            full = family.name.removeprefix(PREFIX) + "_total" * (family.type == "counter")
            labels = ", ".join(f"`{label}`" for label in getattr(metric, "_labelnames", ()))
            yield f"`{full}`", family.type, labels, family.documentation


def alert_rows():
    for group in yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]:
        for rule in group["rules"]:
            if "alert" in rule:
                notes = rule["annotations"]
                when = f"{notes['condition']}" + (f", for {rule['for']}" if "for" in rule else "")
                yield f"`{rule['alert']}`", rule["labels"]["severity"], when, notes["action"]


def exit_code_rows():
    yield "0", "Success. A worker, trainer, feed or demo that was asked to stop also ends so."
    yield "1", "The operating system refused something, or the program has a bug."
    for kind in sorted(errors.StreamSentimentError.__subclasses__(), key=lambda k: k.exit_code):
        if kind.__module__ == errors.__name__:
            yield str(kind.exit_code), kind.__doc__
    yield str(INTERRUPTED), "Ctrl-C cut the command short."


def generated(name):
    if name == "options":
        return options()
    if name == "alerts":
        return table(("Alert", "Severity", "Fires when", "What to do"), alert_rows())
    if name == "exit codes":
        return table(("Code", "Meaning"), exit_code_rows())
    return table(("Name", "Type", "Labels", "Meaning"), metric_rows(name.removesuffix(" metrics")))


def current(page):
    """The page as it should be."""
    text, count = _BLOCK.subn(lambda m: m[1] + generated(m[2]) + m[3], page.read_text("utf-8"))
    assert count, f"{page} has no generated table"
    return text


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current(page), "utf-8")
