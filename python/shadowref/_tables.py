"""Scores as an HTML table, for a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

FIGURES = ("error", "visible", "flip", "ssim", "shimmer", "turn_shimmer", "flicker", "pop")


def cells(record: Mapping[str, Any]) -> dict[str, str]:
    """`record` has the keys of a method in `metrics.json`."""
    row = {key: str(record[key]) for key in ("rank", "name") if key in record}
    for key in (key for key in FIGURES if record.get(key) is not None):
        row[key] = format(record[key], ".2%" if key == "visible" else ".3f")
    row |= {name: f"{share:.2%}" for name, share in record["artefacts"].items()}
    if cost := record["cost"]:
        row |= {"memory": f"{cost['bytes'] / 2**20:.3g} MiB", "taps": f"{cost['taps_per_pixel']:.3g}"}
    return row


def html(records: Sequence[Mapping[str, Any]]) -> str:
    rows = [cells(record) for record in records]
    titles = list(dict.fromkeys(title for row in sorted(rows, key=len, reverse=True) for title in row))
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = ("".join(f"<td>{escape(row.get(title, '-'))}</td>" for title in titles) for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(f'<tr>{row}</tr>' for row in body)}</tbody></table>"
