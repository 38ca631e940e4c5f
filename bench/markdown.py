"""Tables, and the marked places in the docs that they go in."""

from pathlib import Path


def table(rows: list[dict[str, str]]) -> str:
    if not rows:
        return ""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def write_section(page: Path, name: str, text: str) -> None:
    before, opening, rest = page.read_text().partition(f"<!-- {name} -->\n")
    page.write_text(before + opening + text + rest[rest.index("<!-- end -->") :])
