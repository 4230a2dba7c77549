"""Print accuracy and speed beside the peers, in one run."""

import argparse
import dataclasses
import importlib
import json
import pkgutil
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Figure, Inputs, Unavailable

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def describe(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 1000 else f"{figure.value:.4g}"
    bounds = ((">=", figure.at_least), ("<=", figure.at_most))
    target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
    verdict = "MISSED" if figure.missed else "met" if target else ""
    return (
        f"  {figure.name:<62} {value:>10} {figure.unit:<5} {target:<9} {verdict:<6} {figure.detail}".rstrip()
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all")
    parser.add_argument("--loghub", type=Path, help="folder of NAME.log and NAME.labels.csv")
    parser.add_argument("--sources", type=Path, help="folder of source trees")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="keeps generated inputs")
    parser.add_argument("--full", action="store_true", help="full-size runs, which take long")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SUITES):
        parser.error(f"no suite named {', '.join(sorted(unknown))}")

    arguments.work.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(arguments.work.resolve(), arguments.loghub, arguments.sources, arguments.full)
    results = []
    for name in arguments.names or SUITES:
        print(name, flush=True)
        try:
            for figure in importlib.import_module(f"benchmarks.suites.{name}").run(inputs):
                print(describe(figure), flush=True)
                results.append({"suite": name, **dataclasses.asdict(figure)})
        except Unavailable as reason:
            print(f"  not run: {reason}", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
