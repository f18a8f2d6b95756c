"""The benchmark graph: node `i` depends on five of `floor(i * u**3)`, and 0.2% of edges are reversed."""

import sys
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import ladybug
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy import sparse

from benchmarks.harness import run_process

HOPLINE = Path(sys.executable).with_name("hopline")
DEPTH = 4

_BARE_COPY = """
import sys, ladybug
database = ladybug.Database(sys.argv[1] + "/bare.lbug")
run = ladybug.Connection(database).execute
run("CREATE NODE TABLE Service(name STRING PRIMARY KEY, label STRING, zone INT64)")
run("CREATE REL TABLE DEPENDS_ON(FROM Service TO Service)")
run(f"COPY Service FROM '{sys.argv[1]}/nodes.csv' (header=true)")
run(f"COPY DEPENDS_ON FROM '{sys.argv[1]}/edges.csv' (header=true)")
database.close()
"""


def name(node):
    return f"svc-{node}"


class Estate:
    """The graph as arrays and as CSV files, with a Hopline store and a bare Ladybug file made on demand."""

    def __init__(self, size, folder):
        self.size, self.folder = size, folder
        random = np.random.default_rng(1)
        sources = np.arange(1, size).repeat(5)
        targets = (sources * random.random(len(sources)) ** 3).astype(np.int64)
        turned = random.random(len(sources)) < 0.002
        self.sources, self.targets = np.where(turned, targets, sources), np.where(turned, sources, targets)
        self.zones = random.integers(0, 3, size)
        self.zones[0] = 0

        folder.mkdir(parents=True, exist_ok=True)
        names = pc.binary_join_element_wise("svc", pa.array(np.arange(size)).cast(pa.string()), "-")
        plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        nodes = pa.table({"name": names, "label": pa.repeat("Service", size), "zone": self.zones})
        edges = pa.table({"source": names.take(self.sources), "target": names.take(self.targets)})
        pyarrow.csv.write_csv(nodes, folder / "nodes.csv", plain)
        pyarrow.csv.write_csv(edges, folder / "edges.csv", plain)

    @cached_property
    def load_cost(self):
        """Seconds and peak bytes of `hopline load`, from the CSV files."""
        files = (self.folder / "nodes.csv", self.folder / "edges.csv")
        return run_process(HOPLINE, "load", *files, "-g", self.folder / "store", "--json")

    @cached_property
    def copy_cost(self):
        """The same for Ladybug's own COPY."""
        return run_process(sys.executable, "-c", _BARE_COPY, self.folder)

    @property
    def store(self):
        return self.load_cost and self.folder / "store"

    @contextmanager
    def ladybug(self):
        """A connection to the bare copy."""
        database = self.copy_cost and ladybug.Database(str(self.folder / "bare.lbug"), read_only=True)
        with closing(database), closing(ladybug.Connection(database)) as connection:
            yield connection

    @cached_property
    def _dependants(self):
        ones = np.ones(len(self.sources), bool)
        return sparse.csr_array((ones, (self.targets, self.sources)), shape=(self.size, self.size))

    def reach(self, node):
        """How many nodes depend on this one within the depth, by SciPy alone."""
        seen = frontier = np.array([node])
        for _ in range(DEPTH):
            frontier = np.setdiff1d(self._dependants[frontier].indices, seen)
            seen = np.concatenate([seen, frontier])
        return len(seen) - 1

    @cached_property
    def sampled_reach(self):
        """`(reach, node)` for 2,000 nodes, ascending."""
        nodes = np.random.default_rng(2).choice(self.size, 2_000, replace=False)
        return sorted((self.reach(node), node) for node in nodes.tolist())

    @property
    def probes(self):
        return {"median": self.sampled_reach[1_000][1], "p95": self.sampled_reach[1_900][1], "hub": 0}
