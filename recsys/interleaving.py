"""Team-draft interleaving (Radlinski, Kurup and Joachims, 2008), for all users at once."""

import numpy as np
from numpy.typing import NDArray

from recsys.matrices import Ints


def team_draft(lists: Ints, coins: NDArray[np.uint64]) -> tuple[Ints, Ints]:
    """Mix each user's two lists. In each round, a coin says which team picks first, and each
    picks its best item that is not yet placed.

    `lists` is 2 x users x k, padded with -1. Each bit of a user's `coins` is one toss. Return two
    arrays of users x k: the team that filled each place, and the item's position in that team's
    list, or -1 where neither has an item left.
    """
    _, height, k = lists.shape
    users, is_free = np.arange(height), lists >= 0
    teams, positions = np.zeros((2, height, k), np.int32)
    for place in range(k):
        turn, is_second = divmod(place, 2)
        due = ((coins >> np.uint64(turn % 64)) % 2).astype(np.int32) ^ is_second
        team = np.where(is_free[due, users].any(axis=1), due, 1 - due)
        best = is_free[team, users].argmax(axis=1)
        teams[:, place], positions[:, place] = team, np.where(is_free[team, users, best], best, -1)
        is_free &= lists != lists[team, users, best][:, None]
    return teams, positions
