"""`python -m tests.faults`: the long runs. Each exits with 1 if it misses its bound."""

import dataclasses
import functools
import statistics

import click

from tests.cluster import Cluster
from tests.faults.memory import peak_under_backlog, soak
from tests.faults.recovery import measure_recovery
from tests.faults.stage import staged
from tests.faults.storm import Plan, Storm

DEPLOYMENTS = 3
STORM_SECONDS = 540
AFTER_KILL_SECONDS, AFTER_STOP_SECONDS = 25, 5
BACKLOG_GROWTH, SOAK_GROWTH = 0.2, 0.03

option = functools.partial(click.option, show_default=True)


@click.group(invoke_without_command=True)
@click.pass_context
def main(context):
    """Long tests of the worker on real Kafka. Without a command, `storm`."""
    if context.invoked_subcommand is None:
        context.invoke(storm)


@main.command()
@option("--delivery", type=click.Choice(["exactly-once", "at-least-once"]), default="exactly-once")
@option("--faults", default=200, help="At least this many.")
@option("--records", default=10_000_000, help="At least this many.")
@option("--seed", default=1, help="Fixes the order of the faults.")
def storm(delivery, faults, records, seed):
    """Faults of every kind during traffic, then the account of every record."""
    deliveries = (delivery == "exactly-once",) * DEPLOYMENTS
    plan = Plan(deliveries, records // STORM_SECONDS, faults, records, seed, calm_seconds=30)
    with staged(brokers=3) as stage:
        run = Storm(stage, plan, click.echo)
        verdicts = run.run()
    for name, count in [*sorted(run.struck.items()), ("faults in all", run.struck.total())]:
        click.echo(f"{count:12,} {name}")
    _conclude(verdicts)


@main.command()
@option("--rounds", default=1, help="Of six kills and three clean stops.")
@option("--kills/--no-kills", default=True)
def recovery(rounds, kills):
    """The time until results flow again, with the worker's and the broker's defaults."""
    late = []
    # The tests' broker otherwise skips the 3 s for which an empty group waits for more members.
    with Cluster(1, {"group.initial.rebalance.delay.ms": 3000}) as cluster:
        for workers, how in ((2, "taken over by another"), (1, "replaced by a new process")):
            for event, seconds in measure_recovery(cluster.bootstrap, workers, rounds, kills):
                click.echo(f"{seconds:5.2f} s  {event}, {how}")
                if seconds > (AFTER_STOP_SECONDS if event == "clean stop" else AFTER_KILL_SECONDS):
                    late.append(f"too slow after a {event}, {how}")
    _conclude([], late)


@main.command()
@option("--records", default=1_000_000, help="In the smaller backlog.")
def backlog(records):
    """Peak memory under a backlog, and under one ten times larger."""
    with Cluster() as cluster:
        small, large = (peak_under_backlog(cluster.bootstrap, n) for n in (records, 10 * records))
    click.echo(f"{records:,} records: {small:.0f} MB; {10 * records:,} records: {large:.0f} MB")
    _conclude([], ["memory follows the backlog"] * (large > small * (1 + BACKLOG_GROWTH)))


@main.command("soak")
@option("--minutes", default=20.0)
@option("--rate", default=5000, help="Posts a second.")
@option("--swap-seconds", default=10.0, help="Between models.")
def soak_command(minutes, rate, swap_seconds):
    """Memory, threads and open files of one worker under traffic and model swaps."""
    with Cluster() as cluster:
        samples, verdict = soak(cluster.bootstrap, minutes * 60, rate, swap_seconds)
    size, medians = len(samples) // 4, []
    click.echo(f"{len(samples)} model swaps; the medians of each quarter of the run:")
    for start in range(0, 4 * size, size):
        columns = zip(*map(dataclasses.astuple, samples[start : start + size]), strict=True)
        medians.append([statistics.median(column) for column in columns])
        click.echo("{:7.1f} MB {:3.0f} threads {:3.0f} open files".format(*medians[-1]))
    # The first quarter holds the warm-up.
    pairs = zip(medians[1], medians[-1], strict=True)
    grew = any(last > second * (1 + SOAK_GROWTH) for second, last in pairs)
    _conclude([verdict], ["the worker grew"] * grew)


def _conclude(verdicts, problems=()):
    accounts = [dataclasses.asdict(verdict) for verdict in verdicts]
    problems = [*problems, *(each for account in accounts for each in account.pop("problems"))]
    for name in accounts[0] if accounts else ():
        click.echo(f"{sum(account[name] for account in accounts):12,} {name.replace('_', '-')}")
    if problems:
        raise click.ClickException("\n".join(problems))
    click.echo("passed")


if __name__ == "__main__":
    main()
