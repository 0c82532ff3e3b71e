"""The questions about rules that call hooks, in Python with Icepool. It is run like `peers.py`."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from math import comb
from typing import Any

from icepool import Die, d2, d6, d8, d20, d100, tupleize

Odds = dict[Any, float]
Chances = list[tuple[Any, float]]
# Stress, health, turns left frozen, and 1 for nightmares.
Sheet = tuple[int, int, int, int]
# Vasko's sheet, and a number for his foe.
Fight = tuple[Sheet, int]


def chances(die: Any) -> Chances:
    return [(outcome, n / die.denominator()) for outcome, n in die.items()]


def step(states: Odds, move: Callable[[Any], Iterable[tuple[Any, float]]]) -> Odds:
    after: Odds = defaultdict(float)
    for state, p in states.items():
        for outcome, q in move(state):
            after[outcome] += p * q
    return after


def sixes(dice: int) -> Chances:
    return [(n, comb(dice, n) * (1 / 6) ** n * (5 / 6) ** (dice - n)) for n in range(dice + 1)]


@cache
def throw(base: int, strain: int) -> Chances:
    """The sixes on each kind of dice, and whether a stress die shows a one."""
    result: Odds = defaultdict(float)
    for base_hits, p in sixes(base):
        for strain_hits, q in sixes(strain):
            calm = 0.8 ** (strain - strain_hits)
            result[base_hits, strain_hits, False] += p * q * calm
            result[base_hits, strain_hits, True] += p * q * (1 - calm)
    return [entry for entry in result.items() if entry[1]]


@cache
def check(who: Sheet, dice: int) -> Chances:
    """The sheet after a check, and the hits."""
    stress, health, frozen, nightmares = who
    if frozen:
        return [((who, 0), 1)]
    size = max(1, dice - (stress >= 6) - nightmares)
    rolled: Odds = defaultdict(float)
    for (base, strain, one), p in throw(size, stress):
        if base + strain == 0 and not one and stress < 5:
            for (new_base, new_strain, new_one), q in throw(size, stress + 1):
                rolled[stress + 1, new_base + new_strain, new_one] += p * q
        else:
            rolled[stress, base + strain, one] += p
    result: Odds = defaultdict(float)
    for (stress, hits, one), p in rolled.items():
        for face in range(1, 7):
            panic = face + stress if one else 0
            if panic < 7:
                after = stress, health, 0, nightmares
            elif panic < 9:
                after = min(8, stress + 1), health, 0, nightmares
            elif panic < 11:
                after = stress, health, 2, nightmares
            elif panic < 13:
                after = stress - 1, health, 0, nightmares
            else:
                after = stress - 3, max(0, health - 1), 0, 1
            result[after, hits] += p / 6
    return list(result.items())


def tick(who: Sheet) -> Sheet:
    return who[0], who[1], max(0, who[2] - 1), who[3]


@cache
def wound(hits: int) -> Chances:
    return chances(d6.pool(hits + 2).largest_count()) if hits else [(0, 1)]


@cache
def shoot(who: Sheet, dice: int) -> Chances:
    """The sheet after a shot, and the harm done."""

    def land(checked: tuple[Sheet, int]) -> Chances:
        after, hits = checked
        return [((after, harm), p) for harm, p in wound(hits)]

    return list(step(dict(check(who, dice)), land).items())


def volley() -> list[Odds]:
    """Vasko shoots three times. A state is his sheet, and the harm so far."""

    def fire(state: Fight) -> Chances:
        vasko, total = state
        return [((tick(after), min(24, total + harm)), p) for (after, harm), p in shoot(vasko, 7)]

    states: Odds = {((2, 5, 0, 0), 0): 1}
    for _ in range(3):
        states = step(states, fire)
    return [step(states, lambda state: [(state[1], 1)])]


def standoff() -> list[Odds]:
    """Vasko against the hunter. A state is his sheet, and its health."""
    bites = step(dict(sixes(7)), wound).items()

    def both_up(state: Fight) -> bool:
        return state[0][1] > 0 and state[1] > 0

    def his_turn(state: Fight) -> Chances:
        if not both_up(state):
            return [(state, 1)]
        vasko, hunter = state
        return [((after, max(0, hunter - harm)), p) for (after, harm), p in shoot(vasko, 7)]

    def its_turn(state: Fight) -> Chances:
        if not both_up(state):
            return [(state, 1)]
        vasko, hunter = state
        return [(((vasko[0], max(0, vasko[1] - harm), *vasko[2:]), hunter), p) for harm, p in bites]

    states: Odds = {((0, 5, 0, 0), 6): 1}
    result: Odds = defaultdict(float)
    while sum(states.values()) > 1e-12:
        after: Odds = defaultdict(float)
        for q, first, second in ((15 / 36, his_turn, its_turn), (21 / 36, its_turn, his_turn)):
            for state, p in step(step(states, first), second).items():
                if both_up(state):
                    after[tick(state[0]), state[1]] += p * q
                else:
                    result[state[0][1] > 0] += p * q
        states = after
    return [result]


def long_night() -> list[Odds]:
    def sight(sanity: int, fits: int) -> Any:
        def suffer(loss: int) -> Any:
            return tupleize(max(sanity - loss, 0), fits + (d20 <= 12) if loss >= 5 else fits)

        return (d100 <= sanity).if_else(d2 - 1, d8).map(suffer)

    return [dict(chances(Die([(60, 0)]).map(sight, star=True, repeat=8).marginals[1]))]


def forge() -> list[Odds]:
    def again(faces: tuple[int, ...]) -> Any:
        kept = list(set(faces))
        return (d6.pool(7 - len(kept)) + kept).largest_straight()

    return [dict(chances(d6.pool(7).expand().map(again, star=False)))]


QUESTIONS: list[Callable[[], list[Odds]]] = [volley, standoff, long_night, forge]

if __name__ == "__main__":
    question = {q.__name__: q for q in QUESTIONS}[sys.argv[1]]
    print(json.dumps([list(point.items()) for point in question()]))
