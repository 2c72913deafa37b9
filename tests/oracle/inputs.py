"""Makes a case's input buffers. tests/conformance/lib/inputs.mjs does the same, element for element."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from arithmetic import is_float, limits, numpy_type


def words(seed: int) -> Iterator[int]:
    """A Weyl sequence through a 32-bit mixer."""
    while True:
        seed = (seed + 0x9E3779B9) % 2**32
        word = (seed ^ seed >> 16) * 0x21F0AAAD % 2**32
        word = (word ^ word >> 15) * 0x735A2D97 % 2**32
        yield word ^ word >> 15


def scene(index: int, shape: list[int], word: int) -> int:
    """A byte of a picture with slopes, sharp edges and a little noise."""
    width, height = [*shape, 1][:2]
    x, y, plane = index % width, index // width % height, index // (width * height)
    slope = abs((5 * x + 3 * y + 37 * plane) % 256 - 128)
    return slope + (x // 11 + y // 7) % 2 * 112 + word % 16


def generate(spec: dict[str, Any], sizes: dict[str, int]) -> np.ndarray:
    type_, fill = spec["type"], spec.get("fill", "noise")
    shape = [sizes.get(extent, extent) for extent in spec["shape"]]
    parse = float if is_float(type_) else int
    low, high = map(parse, spec.get("range", (0, 1) if is_float(type_) else limits(type_)))
    stream = words(spec.get("seed", 0))

    def element(index: int) -> Any:
        if "values" in spec:
            return parse(spec["values"][index % len(spec["values"])])
        if fill == "count":
            return low + (index + index // 99) % (high - low + 1)
        first, second = next(stream), next(stream)
        if fill == "extremes" and second % 4:
            return high if second & 4 else low
        if fill == "scene":
            level = scene(index, shape, first)
            return low + (high - low) * (level / 255) if is_float(type_) else low + (high - low) * level // 255
        if is_float(type_):
            return low + (high - low) * (first / 2**32)
        return low + (second << 32 | first) % (high - low + 1)

    return np.array([element(index) for index in range(math.prod(shape))], numpy_type(type_)).reshape(shape, order="F")
