"""The search's trees, in one array. Each row holds the nodes of one tree, with its root first."""

import numpy as np

from general_env.compiling import compiled

_NODE = np.dtype(
    [
        *((link, np.int32) for link in ("parent", "first_child", "sibling")),  # 0 is none.
        *((count, np.int32) for count in ("action", "seat", "begun", "ended", "size")),  # Only the root uses "size".
        ("total", np.float32),  # The sum of the returns of the seat that took the action.
        ("largest", np.float32),  # At the root: the largest absolute return, which scales the exploration.
    ]
)


def new_trees(count: int, simulations: int) -> np.ndarray:
    trees = np.zeros((count, simulations + 1), _NODE)
    trees["size"][:, 0] = trees["largest"][:, 0] = 1
    return trees


@compiled
def descend(
    trees: np.ndarray,
    owners: np.ndarray,
    nodes: np.ndarray,
    rows: np.ndarray,
    seats: np.ndarray,
    mask: np.ndarray,
    priors: np.ndarray,
    exploration: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Move each simulation in `rows` a level down, by PUCT. Returns the actions, and which reached an evaluated node.

    A simulation counts as begun at once, which steers the rest of its wave to other moves.
    """
    actions, inside = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.bool_)
    children = np.zeros(mask.shape[1], np.int32)
    for index, row in enumerate(rows):
        tree, seat = trees[owners[row]], seats[index]
        parent = tree[nodes[row]]
        children[:] = 0
        child, begun, ended, total = parent.first_child, 0, 0, 0.0
        while child:
            node = tree[child]
            if node.seat == seat and mask[index, node.action]:  # Chance may decide who moves, and what is legal.
                children[node.action] = child
                begun, ended, total = begun + node.begun, ended + node.ended, total + node.total
            child = node.sibling
        usual, scale = total / max(ended, 1), exploration * tree[0].largest * np.sqrt(begun + 1)
        best = -np.inf
        for action in range(mask.shape[1]):
            if mask[index, action]:
                worth, bonus = usual, scale * priors[index, action]
                if children[action]:
                    node = tree[children[action]]
                    worth, bonus = (node.total + 2 * usual) / (node.ended + 2), bonus / (1 + node.begun)
                if worth + bonus > best:
                    best, actions[index] = worth + bonus, action
        child = children[actions[index]]
        if not child:
            child = tree[0].size
            node = tree[child]
            node.parent, node.sibling, node.action, node.seat = nodes[row], parent.first_child, actions[index], seat
            parent.first_child = child
            tree[0].size += 1
        tree[child].begun += 1
        nodes[row], inside[index] = child, tree[child].ended > 0
    return actions, inside


@compiled
def back_up(trees: np.ndarray, owners: np.ndarray, leaves: np.ndarray, returns: np.ndarray) -> None:
    for row, index in enumerate(leaves):
        tree = trees[owners[row]]
        while index:
            node = tree[index]
            node.ended += 1
            node.total += returns[row, node.seat]
            tree[0].largest = max(tree[0].largest, abs(returns[row, node.seat]))
            index = node.parent


def first_moves(trees: np.ndarray, n_actions: int) -> tuple[np.ndarray, np.ndarray]:
    """Two (trees, actions) arrays: the visits and the mean return of each action at the root."""
    visits, means = np.zeros((2, len(trees), n_actions))
    owners, places = np.nonzero((trees["parent"] == 0) & (trees["ended"] > 0))
    nodes = trees[owners, places]
    visits[owners, nodes["action"]], means[owners, nodes["action"]] = nodes["ended"], nodes["total"] / nodes["ended"]
    return visits, means
