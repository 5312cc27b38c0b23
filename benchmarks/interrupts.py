"""The longest that each long job can keep its user waiting after Ctrl-C or Cancel.

A job runs for up to `WINDOW` seconds, watched for the longest spell in which it would not have
heard a request. If it is still running then, it gets one, and the time to its end counts too.
All inputs are generated.
"""

import contextlib
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import risknb as rn
from benchmarks import scale, structures
from benchmarks.timing import Line
from risknb import attention, bayes, fragility, population
from risknb.clustering.partition import SAMPLE_SIZE, Points
from risknb.clustering.spaces import space_of
from risknb.clustering.sweep import sweep_points
from risknb.core.errors import CancelledError
from risknb.core.progress import Progress
from risknb.datasets.structures import shear_structure
from risknb.mcda.acceptability import model_acceptability
from risknb.mcda.reaching import smallest_change
from risknb.mcda.scoring import Scores
from risknb.mcda.stability import stability
from risknb.mcda.values import Values
from risknb.reliability import FaultTree, at_least

WINDOW, TICK = 4.0, 0.02
ROWS = 300_000
SCORES = {"lowest_rating": 100, "adt": 70, "year_built": 50, "length_m": 20}
Job = Callable[[Progress], Any]
Jobs = tuple[dict[str, Job], dict[str, Callable[[], Any]]]
"""Those that take a `Progress`, and those that only Ctrl-C stops."""


class Watch(Progress):
    """Notes each moment at which a request could be heard."""

    def __init__(self) -> None:
        super().__init__()
        self.moments = [time.perf_counter()]

    def check(self) -> None:
        """Where Cancel is heard."""
        if not self.cancelled:
            self.moments.append(time.perf_counter())
        super().check()

    def tick(self, *_: object) -> None:
        """Python runs a signal's handler when it would run that of Ctrl-C."""
        self.moments.append(time.perf_counter())
        if self.moments[-1] - self.moments[0] > WINDOW:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt


def longest_wait(job: Job, request: str) -> tuple[float, float]:
    """That wait, and for how long the job ran."""
    watch, progress = Watch(), Progress()
    timer = threading.Timer(WINDOW, watch.cancel)
    with contextlib.suppress(KeyboardInterrupt, CancelledError):
        try:
            if request == "Cancel":
                timer.start()
                job(watch)
            else:
                signal.signal(signal.SIGALRM, watch.tick)
                signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
                job(progress)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    moments = np.sort([*watch.moments, time.perf_counter()])
    timer.cancel()
    progress.cancel()
    used = -np.inf
    while time.process_time() - used > TICK:  # Tasks that were under way run to their end.
        used = time.process_time()
        time.sleep(10 * TICK)
    return np.diff(moments).max(), np.ptp(moments)


def tables(_: Path) -> Jobs:
    """Clustering, ranking and networks, on 300,000 rows."""
    table = rn.datasets.culvert_inventory(ROWS).dropna()
    model = rn.mcda.ValueModel.from_table(table, SCORES, falling=["lowest_rating", "year_built"])
    scores, points = Scores(model.aggregation, Values(table)), Points.of(space_of(table, "gower"))
    network = bayes.Network.fit(table, [("material", "spans")])
    tangle = np.random.default_rng(0).dirichlet(np.ones(4), len(table))  # No row dominates.
    even = rn.mcda.ValueModel.from_table(tangle, dict.fromkeys(range(4), 1))
    return {
        "a sweep of k": lambda p: sweep_points(points, list(range(2, 21)), SAMPLE_SIZE, 0, p),
        "SMAA": lambda p: model_acceptability(scores, 100, 0.25, 10_000, 0, p),
        "stability": lambda p: stability(scores, 100, p),
        "smallest change": lambda p: smallest_change(model, scores, scores.order[400], 100, p),
    }, {
        "Gower distances of 10,000": lambda: rn.clustering.gower(table[:10_000]),
        "k-medoids": lambda: rn.clustering.KMedoids(20).fit(table),
        "dominance": lambda: even.dominance(tangle),
        "budget": lambda: rn.mcda.select_within_budget(table["adt"], table["adt"], 1e8 + 0.5),
        "Hartemink's bins": lambda: bayes.Binner("hartemink").fit(table),
        "restarts": lambda: bayes.learn_structure(table, restarts=100_000),
        "IAMB": lambda: bayes.learn_structure(table, "iamb"),
        "bootstrap": lambda: bayes.arc_strengths(table, samples=10_000),
        "cross-validation": lambda: bayes.cross_validate(table, ["tabu"], "spans", "all"),
        "convergence": lambda: bayes.convergence(network, "spans", 1, sizes=[ROWS], runs=1000),
        "sampling": lambda: network.posteriors(method="logic-sampling", samples=20_000_000),
        "prediction": lambda: network.predict(table, "material"),
    }


def files(folder: Path) -> Jobs:
    """Writing and reading 300,000 rows, or a tenth of them in Excel."""
    table = rn.datasets.culvert_inventory(ROWS)
    few, clusters = table[: ROWS // 10], rn.clustering.Clustering(table, table["material"])
    text, book = rn.write_table(table, folder / "a.csv"), rn.write_table(few, folder / "a.xlsx")
    saved = clusters.save(folder / "a.json")
    jobs: dict[str, Callable[[], Any]] = {
        "writing CSV": lambda: rn.write_table(table, folder / "b.csv"),
        "writing Excel": lambda: rn.write_table(few, folder / "b.xlsx"),
        "saving": lambda: clusters.save(folder / "b.json"),
        "reading CSV": lambda: rn.read_table(text),
        "reading Excel": lambda: rn.read_table(book),
        "loading": lambda: rn.load(saved),
    }
    if scale.STATES:
        scale.write_inventory(folder / "nbi.txt", ROWS)
        jobs["reading an NBI file"] = lambda: rn.read_nbi(folder / "nbi.txt")
    return {}, jobs


def fleets(folder: Path) -> Jobs:
    """Fault trees, decisions, 10,000 turbines and transfer."""

    def vote() -> FaultTree:
        events = {f"e{n}": 0.01 for n in range(3000)}
        return FaultTree(at_least(1500, events), events)

    def ring(size: int) -> population.StructureGraph:
        joints = [(n, (n + 1) % size) for n in range(size)]
        return population.StructureGraph(dict.fromkeys(range(size), "beam"), joints)

    fleet, rings = rn.datasets.offshore_fleet(10_000), [ring(400 + n) for n in range(8)]
    assessment = fleet.assess()
    tests = [population.Examination(part, 100) for part in fleet.nodes.at_level("component")[::81]]
    modes = [shear_structure(samples=20_000, random_state=seed) for seed in (0, 1)]
    return {
        "compiling a vote of 3,000": lambda p: vote().compile(p),
        "similarity": lambda p: population.similarity_matrix(rings, method="jaccard", progress=p),
        "sharing a test budget": lambda p: population.share_test_budget(assessment, tests, 5e3, p),
        "comparing transfer": lambda p: population.compare_transfer(*modes, progress=p),
    }, (
        structures.trees(folder, 300)
        | structures.batches(folder, 1_000_000)
        | structures.horizons(40)
        | structures.fleets(10_000)
        | structures.inspections(100_000)
    )


def earthquakes(_: Path) -> Jobs:
    """Simulation, and the models on 300,000 events."""
    table, tower = rn.datasets.hidden_state_sequences(ROWS // 10), fragility.ShearFrame.of_storeys
    lstm = fragility.LSTMFragility(max_epochs=1).fit(table.head(2000))
    hmm = fragility.DependentHMM(restarts=2).fit(table.head(2000))
    motion = fragility.stochastic_motion(0.05, duration=600)
    return {
        "simulation": lambda p: fragility.simulate_sequences(None, ROWS // 10, progress=p),
        "the same, 200 storeys": lambda p: fragility.simulate_sequences(tower(200), progress=p),
        "an HMM's fit": lambda p: fragility.DependentHMM(6).fit(table, p),
        "the same, 30 states": lambda p: fragility.DependentHMM(30).fit(table, p),
        "the same, from one start": lambda p: fragility.DependentHMM(8, restarts=1).fit(table, p),
        "a sweep of states": lambda p: fragility.sweep_states(table, progress=p),
        "an LSTM's fit": lambda p: fragility.LSTMFragility().fit(table, p),
        "an HMM's hidden states": lambda p: hmm.hidden_states(table, None, p),
        "an LSTM's, in 30 clusters": lambda p: lstm.hidden_states(table, 30, p),
        "comparing sequence models": lambda p: fragility.compare_models(table, progress=p),
    }, {
        "ten minutes' response of 200 storeys": lambda: tower(200).respond(motion),
        "ordinal curves": lambda: fragility.SoftmaxFragility("ordinal").fit(
            table["intensity"], table["damage"]
        ),
        "a lifetime": lambda: lstm.lifetime_exceedance(rn.datasets.hazard_curve(), 50_000),
    }


def bridges(_: Path) -> Jobs:
    """The models of the Class of Attention, on 300,000 bridges."""
    known = attention.labelled(rn.datasets.inspected_bridges(ROWS))
    classes, model = known["attention"], attention.AveragedRules().fit(known.head(2000))
    return {
        "a network's fit": lambda p: attention.AttentionNetwork().fit(known, classes, progress=p),
        "a search": lambda p: attention.search_network(known, classes, progress=p),
        "comparing, on 50,000": lambda p: attention.compare_models(known[:50_000], progress=p),
    }, {
        "the averaged rules' fit": lambda: attention.AveragedRules().fit(known),
        "feature importance": lambda: attention.feature_importance(model, known, classes),
        "a triage": lambda: attention.Triage(model, known),
    }


def measured(jobs: Jobs) -> Iterator[Line]:
    """A long wait is measured again, since the first run may have imported or compiled."""
    heedful, others = jobs
    every = heedful | {name: lambda _, call=call: call() for name, call in others.items()}
    for request, chosen in (("Cancel", heedful), ("Ctrl-C", every)):
        for name, job in chosen.items():
            wait, ran = longest_wait(job, request)
            if wait > 0.5:
                wait, ran = longest_wait(job, request)
            yield Line(f"{request} during {name}", wait, check=f"longest wait in {ran:.1f} s")


def lines() -> Iterator[Line]:
    """The measurements."""
    with tempfile.TemporaryDirectory() as folder:
        for area in (tables, files, fleets, earthquakes, bridges):
            yield from measured(area(Path(folder)))
