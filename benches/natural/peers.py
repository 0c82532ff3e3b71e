"""The questions about dice, as a designer would put them to Icepool.

`peers.py NAME` prints a JSON list, with the chance of each outcome at each point of a sweep.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import icepool
from icepool import Die, Reroll, d, d4, d6, d10

Faces = tuple[int, ...]
Odds = dict[Any, float]


def odds(die: Any) -> Odds:
    return {outcome: n / die.denominator() for outcome, n in die.items()}


def craftwork() -> list[Odds]:
    def width(kept: Faces, fresh: Faces) -> int:
        widest = max(Counter(kept + fresh).values(), default=0)
        return widest if widest >= 2 else 0

    def reroll(rolled: Faces) -> Any:
        faces = [f for f in rolled if f > 2]
        again = sorted(f for f in faces if faces.count(f) == 1)[:2]
        kept = tuple(f for f in faces if f not in again)
        return fresh_dice[len(again)].map(lambda fresh: width(kept, fresh), star=False)

    fresh_dice = [Die([()]), d10.pool(1).expand(), d10.pool(2).expand()]
    return [odds(d10.pool(7).expand().map(reroll, star=False))]


def effort() -> list[Odds]:
    one = d10.map(lambda f: icepool.Vector((int(f >= 8), int(f == 1))))

    def push(size: int, first: Any) -> Any:
        hits, ones = first
        if hits >= 4:
            return icepool.Vector((hits, 0))
        rest = size - hits - ones
        return rest @ one + first if rest else first

    return [odds((12 @ one).map(lambda first: push(12, first), star=False).map(tuple, star=False))]


@cache
def margin(mine: int, theirs: int) -> Any:
    class Clash(icepool.MultisetEvaluator):  # type: ignore[misc]
        def initial_state(self, order: Any, *_: Any) -> tuple[int, int, int]:
            if order > 0:
                raise icepool.UnsupportedOrder()
            return 0, 0, 0

        def next_state(self, state: Any, _order: Any, _face: int, a: int, b: int) -> Any:
            score, ours, others = state
            # Dice that are already down beat the other side's that show this face.
            score += min(b, max(0, ours - others)) - min(a, max(0, others - ours))
            return score, ours + a, others + b

        def final_outcome(self, state: Any, *_: Any) -> Any:
            return state[0]

    return Clash().evaluate(d10.pool(mine), d10.pool(theirs))


def clash() -> list[Odds]:
    return [odds(margin(6, 5))]


def creation() -> list[Odds]:
    def finish(*stats: int) -> Any:
        if sum(stats) < 40:
            return Reroll
        return stats[0], stats[0] == min(stats)

    score = 3 @ d6
    rolled = icepool.map(finish, score, score, score, score)
    brawn = rolled.map(lambda n, lowest: icepool.highest(n, score) if lowest else n, star=True)
    return [odds((brawn + Die([2, 0, 0])).clip(None, 18))]


def salvage() -> list[Odds]:
    def haul(faces: Faces) -> Any:
        seen = set(faces)
        run = any({low, low + 1, low + 2} <= seen for low in range(1, 5))
        coin = sum(seen) * (2 if run else 1)
        return icepool.tupleize(coin, d4 if faces.count(1) >= 2 else 0)

    return [odds(d6.pool(8).expand().map(haul, star=False))]


def duel() -> list[Odds]:
    """Isolde against Marrow. A state is each one's health, and rounds left reeling."""
    hers = {n: odds(margin(n, 5)) for n in (5, 6)}
    his = {n: odds(margin(n, 5)) for n in (4, 5)}
    states = {(9, 8, 0, 0): 1.0}
    result = {True: 0.0, False: 0.0}
    while sum(states.values()) > 1e-13:
        after: dict[tuple[int, int, int, int], float] = defaultdict(float)
        for (isolde, marrow, she_reels, he_reels), p in states.items():
            for a, q in hers[5 if she_reels else 6].items():
                left = marrow - max(0, a)
                if left <= 0:
                    result[True] += p * q
                    continue
                reels = 2 if a >= 3 else he_reels
                for b, r in his[4 if reels else 5].items():
                    health = isolde - max(0, b - 1)
                    if health <= 0:
                        result[False] += p * q * r
                    else:
                        after[health, left, int(b >= 3), max(0, reels - 1)] += p * q * r
        states = after
    return [result]


def exploding(sides: int) -> Any:
    return d(sides).explode(depth=12)


def successes(sides: int, penalty: int) -> Any:
    return ((icepool.highest(exploding(sides), exploding(6)) - penalty) // 4).clip(0, 4)


def step_dice() -> list[Odds]:
    return [odds(successes(sides, penalty)) for sides in range(4, 13, 2) for penalty in range(5)]


def shot() -> list[Odds]:
    """The marshal shoots Black Jack, who has toughness 7."""
    hits = successes(10, 0).reroll([0], depth=1)
    gun = 2 @ exploding(6) + 1
    damage = hits.map(lambda n: 0 if n == 0 else gun if n == 1 else gun + exploding(6))
    return [odds(((damage - 7) // 4).clip(0, 3))]


def feat() -> list[Odds]:
    return [odds(d10.reroll([1], depth=1).map({10: 10 + d10.explode(depth=11)}).highest(7, 3))]


def grapple() -> list[Odds]:
    State = tuple[int, int, int]

    def initial_state(_: Any, order: Any, *_rest: Any) -> State:
        if order != icepool.Order.Descending:
            raise icepool.UnsupportedOrder()
        return 0, 2, 2

    def next_state(_: Any, state: State, _order: Any, face: int, a: int, b: int) -> State:
        lead, ours, theirs = state
        won, lost = min(ours, max(a - b, 0)), min(theirs, max(b - a, 0))
        return lead + face * (won - lost), ours - won, theirs - lost

    methods = {"initial_state": initial_state, "next_state": next_state}
    evaluator = type("Grapple", (icepool.MultisetEvaluator,), methods)()
    return [odds(evaluator.evaluate(d10.pool(6), d10.pool(5)).marginals[0])]


def grapeshot() -> list[Odds]:
    states: dict[Faces, float] = {(0,) * 6: 1.0}
    for _ in range(8):
        after: dict[Faces, float] = defaultdict(float)
        for wounds, p in states.items():
            for n, faces in enumerate((2, 8, 2, 2, 3, 3)):
                for damage in range(1, 5):
                    after[(*wounds[:n], min(5, wounds[n] + damage), *wounds[n + 1 :])] += (
                        p * faces / 80
                    )
        states = after
    crippled: Odds = defaultdict(float)
    for wounds, p in states.items():
        crippled[wounds.count(5)] += p
    return [crippled]


QUESTIONS: list[Callable[[], list[Odds]]] = [
    craftwork,
    effort,
    clash,
    creation,
    salvage,
    duel,
    step_dice,
    shot,
    feat,
    grapple,
    grapeshot,
]

if __name__ == "__main__":
    question = {q.__name__: q for q in QUESTIONS}[sys.argv[1]]
    print(json.dumps([list(point.items()) for point in question()]))
