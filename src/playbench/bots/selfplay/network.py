"""A network's weights, and the memory in which the kernel works."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from playbench.bots.selfplay import kernel

_CACHE_LINE = 64


@dataclass(frozen=True, eq=False)
class Network:
    """The weights of the dense layers, and then a row for each feature."""

    keys: NDArray[np.uint32]
    """The hash of each feature's name."""
    weights: NDArray[np.float32]


def aligned_zeros(shape: Any, kind: Any) -> NDArray[Any]:
    """Return an array of zeros that starts at a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(kind).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    aligned: NDArray[Any] = raw[start : start + size].view(kind).reshape(shape)
    return aligned


class _Memory:
    """One record of a NumPy type, at an address that never changes."""

    def __init__(self, layout: np.dtype[Any]) -> None:
        self._records = aligned_zeros(1, layout)
        self.record: Any = self._records[0]
        self.address: int = self._records.ctypes.data

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # whoever holds it also holds its address


class NetworkMemory(_Memory):
    """A network as the kernel reads it."""

    def __init__(self) -> None:
        super().__init__(kernel.NETWORK)

    def load(self, network: Network) -> Self:
        self.record["weights"][: len(network.weights)] = network.weights
        kernel.fill_table(self._records, network.keys)
        return self


class Workspace(_Memory):
    """What the kernel works on for one decision at a time. It holds the probabilities of the last."""

    def __init__(self) -> None:
        super().__init__(kernel.WORKSPACE)
        self.entry: int = kernel.decide.address
        """The address of the kernel's C function that decides."""
        self.report: int = kernel.report.address
