"""The step of parameter-expanded EM, to first order.

Plain EM is slowest where a group and its items shift or stretch together, which only the reference group, the anchors
and items shared with other groups resist. Its step is therefore lengthened along those drifts, two for each group.
"""

import numpy as np

from analysis.irt.arrays import Flags, Floats
from analysis.irt.calibration.likelihood import Likelihood, Point, Terms, block_diagonal, joined

_RIDGE = 1e-4


class ExpandedStep:
    """Turns a gradient into a step. Parameters that press against a bound are not `free`."""

    def __init__(self, likelihood: Likelihood, point: Point) -> None:
        pinned = np.where(point.gradient > 0, point.x >= likelihood.upper, point.x <= likelihood.lower)
        self.likelihood, self.free = likelihood, likelihood.free & ~pinned
        self.inverses, self.drifts = [], []
        resistance = _RIDGE * np.eye(2 * len(likelihood.groups.start))
        values, masks = likelihood.split(point.x), likelihood.split(self.free)
        for index, (batch, terms) in enumerate(zip(likelihood.batches, point.terms, strict=True)):
            drift, free = batch.drifts(values[index]), masks[index]
            self.inverses.append(_invert_blocks(terms.information + terms.prior_curvature, free))
            self.drifts.append(drift * free[:, :, None])
            resistance += _resistance(terms, drift, self.drifts[-1], likelihood.group_shares[index])
        self.compliance = np.linalg.inv(resistance)

    def __call__(self, gradient: Floats) -> Floats:
        by_batch = list(zip(self.drifts, self.likelihood.group_shares, self.likelihood.split(gradient), strict=True))
        pull = np.sum([np.einsum("npd,np->dn", drift, own) @ shares for drift, shares, own in by_batch], axis=0)
        moves = (self.compliance @ pull.ravel()).reshape(pull.shape)
        expansion = joined([np.einsum("npd,nd->np", drift, shares @ moves.T) for drift, shares, _ in by_batch])
        return self.likelihood.multiply(self.inverses, gradient) + expansion

    def rough_errors(self) -> Floats:
        """The standard errors that the parameters would have if every ability were known."""
        return np.sqrt(block_diagonal(self.inverses))


def _invert_blocks(blocks: Floats, free: Flags) -> Floats:
    """Invert each member's block over its free parameters, leaving zeros for the rest."""
    both, identity = free[:, :, None] & free[:, None, :], np.eye(free.shape[1])
    return np.linalg.inv(np.where(both, blocks + _RIDGE * identity, identity)) * both


def _resistance(terms: Terms, drift: Floats, moved: Floats, shares: Floats) -> Floats:
    """The curvature that one batch gives to the drifts: all groups' shifts, then their stretches.

    A member follows the average of its groups. It resists their disagreement with all its information, and their
    average with its prior and with whatever of it cannot move.
    """

    def along(direction: Floats, curvature: Floats) -> Floats:
        return (direction.transpose(0, 2, 1) @ curvature @ direction).transpose(1, 2, 0)

    whole = along(drift, terms.information)
    held = along(drift - moved, terms.information) + along(moved, terms.prior_curvature)
    blocks = (shares.T * (held - whole)[:, :, None]) @ shares + (whole @ shares)[..., None] * np.eye(shares.shape[1])
    return blocks.transpose(0, 2, 1, 3).reshape(2 * shares.shape[1], -1)
