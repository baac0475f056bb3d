"""What a method would cost on a GPU."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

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
    return None if cost is None else asdict(cost) | {"fragments": dict.fromkeys(FRAGMENT_KINDS, 0) | cost.fragments}
