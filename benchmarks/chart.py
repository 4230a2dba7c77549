"""Draw the speed ratios of a run: `python -m benchmarks.chart FIGURES.json > docs/benchmarks.svg`."""

import json
import re
import sys
from html import escape
from pathlib import Path

_SUITES = ("matching", "sidecar", "replay")
_PEERS = re.compile(r"against Hyperscan|\(relay\)|\(filters\)")
_LEFT, _WIDTH, _ROW = 430, 330, 22


def chart(figures: list[dict]) -> str:
    shown = [one for one in figures if one["suite"] in _SUITES and _PEERS.search(one["name"] + one["detail"])]
    scale = _WIDTH / max(max(one["value"], one["at_least"] or 0) for one in shown)
    height = _ROW * (len(shown) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 {height}"',
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="820" height="{height}" fill="#fff"/>',
        f'<text x="{_LEFT}" y="16" fill="#555">Work per CPU-second; | is the target</text>',
    ]
    for row, one in enumerate(shown, 1):
        top, target = row * _ROW + 6, one["at_least"] or 0
        name = f"{one['suite']}: {one['name'].removesuffix(', against Hyperscan')}"
        colour = "#3468c0" if one["value"] >= target else "#d9952b"
        parts += [
            f'<text x="{_LEFT - 8}" y="{top + 12}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{one["value"] * scale:.0f}" height="15" fill="{colour}"/>',
            f'<rect x="{_LEFT + target * scale:.0f}" y="{top - 2}" width="2" height="19"/>',
            f'<text x="{_LEFT + _WIDTH + 10}" y="{top + 12}">{one["value"]:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(chart(json.loads(Path(sys.argv[1]).read_text())))
