"""Draws the README's speed chart from the boosting times in docs/benchmarks.md."""

from html import escape

from bench.datasets import SHAPES

WIDTH = 440
MARGIN = 16
BARS_LEFT = 150
LONGEST_BAR = 226
BARS_TOP = 66
ROW_HEIGHT = 23
BAR_HEIGHT = 15


def boosting_times(page: str) -> list[dict[str, str]]:
    """The rows of the section's first table that have the most threads."""
    section = page.partition("<!-- boosting -->\n")[2]
    table = next(block for block in section.split("\n\n") if block.startswith("|"))
    headings, _, *lines = (line.strip("| ").split(" | ") for line in table.splitlines())
    rows = [dict(zip(headings, line, strict=True)) for line in lines]
    most = max(int(row["Threads"]) for row in rows)
    return [row for row in rows if int(row["Threads"]) == most]


def draw_chart(page: str) -> str:
    rows = boosting_times(page)
    ratios = {row["Input"]: float(row["Against XGBoost"].removesuffix("x")) for row in rows}
    scale = LONGEST_BAR / max(1, *ratios.values())
    bottom = BARS_TOP + ROW_HEIGHT * len(ratios)
    threads = rows[0]["Threads"]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 34}" '
        'font-family="Helvetica,Arial,sans-serif" font-size="12" fill="#1b2420">',
        '<rect width="100%" height="100%" rx="10" fill="#f5f6f3"/>',
        f'<text x="{MARGIN}" y="28" font-size="15" font-weight="bold">'
        "Times faster than XGBoost to train</text>",
        f'<text x="{MARGIN}" y="47" fill="#58645e">'
        f"100 rounds of depth 6, on {threads} thread{'' if threads == '1' else 's'}</text>",
    ]
    for position, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        top = BARS_TOP + ROW_HEIGHT * position
        baseline = top + BAR_HEIGHT - 3
        label = escape(name) + (" (simulated)" if name in SHAPES else "")
        parts += [
            f'<text x="{BARS_LEFT - 8}" y="{baseline}" text-anchor="end">{label}</text>',
            f'<rect x="{BARS_LEFT}" y="{top}" width="{scale * ratio:.1f}" height="{BAR_HEIGHT}" '
            'fill="#2f9468"/>',
            f'<text x="{BARS_LEFT + scale * max(ratio, 1) + 6:.1f}" y="{baseline}">{ratio:.1f}×</text>',
        ]
    level = BARS_LEFT + scale
    parts += [
        f'<path d="M{level:.1f} {BARS_TOP - 6}V{bottom + 2}" stroke="#1b2420" stroke-dasharray="3 2"/>',
        f'<text x="{level:.1f}" y="{bottom + 17}" text-anchor="middle" fill="#58645e">XGBoost</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)
