"""`hopline load` beside Ladybug's bare COPY of the same CSV files, each as a process of its own."""


def run(report, estate):
    large = estate(1_000_000)
    seconds, peak = large.load_cost
    report.within("load, 1,000,000 nodes", seconds, large.copy_cost[0], 1)
    report.line("peak memory of that load", f"{peak / 1e9:.2f} GB", peak <= 1.25e9, "<= 1.25 GB")
