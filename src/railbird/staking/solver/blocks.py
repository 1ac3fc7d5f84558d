"""Block-diagonal matrices, with a block for each event."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from railbird.numerics.arrays import Floats


@dataclass(frozen=True)
class Blocks:
    """Neighbouring blocks of one shape are stacked, so that numpy treats them in one call."""

    stacks: list[Floats]

    @cached_property
    def T(self) -> "Blocks":
        return Blocks([stack.mT for stack in self.stacks])

    def __matmul__(self, other: Floats) -> Floats:
        """The product with a vector, or with a dense matrix."""
        parts, start, tail = [], 0, other.shape[1:]
        for stack in self.stacks:
            count, rows, columns = stack.shape
            piece = other[start : (start := start + count * columns)]
            product = stack @ piece.reshape(count, columns, tail[0] if tail else 1)
            parts.append(product.reshape((count * rows, *tail)))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def gram(self, weights: Floats) -> list[Floats]:
        """The stacks of Aᵀ·diag(weights)·A."""
        parts, start = [], 0
        for stack in self.stacks:
            count, rows, _ = stack.shape
            piece = weights[start : (start := start + count * rows)].reshape(count, 1, rows)
            parts.append((stack.mT * piece) @ stack)
        return parts

    def summed(self, weights: Floats, layers: list[int]) -> "Blocks":
        """With each row weighted, and each block's layers of rows laid on one another and added."""
        parts, start = [], 0
        for stack, depth in zip(self.stacks, layers, strict=True):
            count, rows, columns = stack.shape
            piece = weights[start : (start := start + count * rows)].reshape(count, rows, 1)
            parts.append((stack * piece).reshape(count, depth, rows // depth, columns).sum(1))
        return Blocks(parts)

    def by_column(self, matrix: Floats) -> list[Floats]:
        """A dense matrix with a row for each of these columns, cut into stacks alike."""
        parts, start = [], 0
        for stack in self.stacks:
            count, _, columns = stack.shape
            piece = matrix[start : (start := start + count * columns)]
            parts.append(piece.reshape(count, columns, matrix.shape[1]))
        return parts
