"""What a method would cost on a GPU."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ._errors import Error

FRAGMENT_KINDS = ("depth_only", "discarding", "blended")


@dataclass(frozen=True, kw_only=True)
class Cost:
    """Counts for one frame, summed over the lights. For a `Method` of your own, state those that you know."""

    bytes: int
    """All GPU memory."""
    passes: int = 0
    taps_per_pixel: float = 0.0
    """Filtered texture reads."""
    rays_per_pixel: float = 0.0
    fragments: dict[str, int] = field(default_factory=dict)
    """By the shader that they run: `depth_only`, `discarding` and `blended`."""
    texel_cm: float | None = None
    """The mean width of a texel at the receivers."""
    depth_bytes: int = 0
    translucent_bytes: int = 0
    tree_bytes: int = 0


def from_json(values: dict[str, Any] | None) -> Cost | None:
    return None if values is None else Cost(**values)


def to_json(cost: Cost | None) -> dict[str, Any] | None:
    if cost is None:
        return None
    if unknown := set(cost.fragments) - set(FRAGMENT_KINDS):
        raise Error(f"a cost's fragments are {', '.join(FRAGMENT_KINDS)}, not {', '.join(unknown)}")
    counts = {key: _number(key, value) for key, value in vars(cost).items() if key != "fragments"}
    return counts | {"fragments": {kind: _number(kind, cost.fragments.get(kind, 0)) for kind in FRAGMENT_KINDS}}


def _number(key: str, value: float | None) -> float | None:
    if value is None:
        return None
    if not 0 <= value < 2**63:
        raise Error(f"a cost's `{key}` must be a number from 0 up, not {value}")
    return float(value) if key.endswith(("per_pixel", "cm")) else round(float(value))
