"""The questions about fights with a rolled turn order. It is run like `peers.py`."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from icepool import Vector, d6

Odds = dict[Any, float]
Armour = tuple[int, ...]
# How many of 36 rolls hit the head, the torso, an arm and the legs.
LOCATIONS = (2, 16, 9, 9)


def odds(die: Any) -> Odds:
    return {outcome: n / die.denominator() for outcome, n in die.items()}


def wrecked(armour: Armour) -> bool:
    return armour[0] == 0 or armour[1] == 0


@cache
def volley(size: int, overdrive: bool) -> Odds:
    die = d6.reroll([2, 3, 4], depth=1) if overdrive else d6
    return odds(size @ die.map(lambda x: Vector((int(x >= 5), int(x == 1)))))


@cache
def struck(armour: Armour, hits: int) -> Odds:
    if hits == 0 or wrecked(armour):
        return {armour: 1}
    after: Odds = defaultdict(float)
    total = sum(weight for weight, left in zip(LOCATIONS, armour, strict=True) if left)
    for n, weight in enumerate(LOCATIONS):
        if armour[n]:
            for rest, p in struck((*armour[:n], armour[n] - 1, *armour[n + 1 :]), hits - 1).items():
                after[rest] += p * weight / total
    return after


@cache
def fire(dice: int, heat: int, target: Armour) -> Odds:
    """The attacker's heat and the target's armour after a turn."""
    if heat >= 4:
        return {(0, target): 1}
    after: Odds = defaultdict(float)
    for (hits, jams), p in volley(dice + (target[3] == 0), heat <= 1).items():
        cooled = max(0, min(6, heat + jams + (3 if heat <= 1 else 1)) - 2)
        for armour, q in struck(target, hits).items():
            after[cooled, armour] += p * q
    return after


@cache
def goes_first(edge: int) -> float:
    return sum(x + edge >= y for x in range(10) for y in range(10)) / 100


def mechs() -> list[Odds]:
    """The jackal against the wasp. A state is each one's armour and heat."""
    wins: Odds = defaultdict(float)

    def turn(states: Odds, who: int) -> Odds:
        after: Odds = defaultdict(float)
        for state, p in states.items():
            (own, heat), (other, their_heat) = state[who], state[1 - who]
            for (hot, hit), q in fire((3, 2)[who] - (own[2] == 0), heat, other).items():
                pair = (own, hot), (hit, their_heat)
                if wrecked(hit):
                    wins[("jackal", "wasp")[who]] += p * q
                else:
                    after[pair[::-1] if who else pair] += p * q
        return after

    states: Odds = {(((1, 3, 1, 1), 0), ((1, 3, 1, 1), 0)): 1}
    while sum(states.values()) > 1e-11:
        first = {s: p * goes_first(s[1][1] - s[0][1] - 2) for s, p in states.items()}
        second = {s: p - first[s] for s, p in states.items()}
        states = turn(turn(first, 0), 1)
        for state, p in turn(turn(second, 1), 0).items():
            states[state] += p
    return [wins]


class Sheet(NamedTuple):
    reflex: int
    sides: int
    bonus: int
    armor: int
    blade: int
    parry: int


class State(NamedTuple):
    hp: int
    bleeding: bool = False
    maimed: bool = False
    stunned: int = 0
    parries: int = 1


DOWN = State(0, parries=0)
Fighters = tuple[State, ...]


def hurt(who: State, harm: int) -> State:
    return who._replace(hp=who.hp - harm) if who.hp > harm else DOWN


def grades(chance: int) -> list[float]:
    return [0.02, (98 - chance) / 100, (chance - chance // 5) / 100, chance // 5 / 100]


@cache
def attack(who: Sheet, maimed: bool, foe: Sheet, before: State) -> Odds:
    """Whether the attacker fumbled, and the foe's state."""
    after: Odds = defaultdict(float)
    for grade, p in enumerate(grades(who.blade - 20 * maimed)):
        if grade < 2:
            after[grade == 0, before] += p
            continue
        parries = before.parries and not before.stunned
        state = before._replace(parries=0) if parries else before
        parried = sum(grades(foe.parry)[grade:]) if parries else 0
        if parried:
            after[False, state] += p * parried
        each = p * (1 - parried) / who.sides
        for harm in range(1 + who.bonus, who.sides + who.bonus + 1):
            if grade == 2:
                after[False, hurt(state, max(0, harm - foe.armor))] += each
                continue
            after[False, hurt(state._replace(bleeding=True), harm)] += each * 0.4
            after[False, hurt(state._replace(stunned=2), harm)] += each * 0.3
            after[False, hurt(state._replace(maimed=True), harm)] += each * 0.2
            for more in range(1, 7):
                after[False, hurt(state, harm + more)] += each / 60
    return after


@cache
def tick(who: State) -> State:
    return hurt(who._replace(stunned=max(0, who.stunned - 1), parries=1), who.bleeding)


def outnumbered() -> list[Odds]:
    """Edda against two boglings."""
    cast = [Sheet(13, 8, 0, 1, 65, 45)] + 2 * [Sheet(12, 4, 1, 0, 40, 20)]
    orders: Odds = defaultdict(float)
    for rolls in product(range(10), repeat=3):
        keys = [-roll - who.reflex for roll, who in zip(rolls, cast, strict=True)]
        orders[tuple(sorted(range(3), key=keys.__getitem__))] += 0.001

    @cache
    def turn(state: Fighters, who: int) -> list[tuple[Fighters, float]]:
        foe = 0 if who else 1 if state[1].hp else 2
        if not state[who].hp or state[who].stunned or not state[foe].hp:
            return [(state, 1)]
        outcomes = []
        for (fumbled, hit), p in attack(
            cast[who], state[who].maimed, cast[foe], state[foe]
        ).items():
            after = list(state)
            after[foe] = hit
            if fumbled:
                after[who] = state[who]._replace(parries=0)
            outcomes.append((tuple(after), p))
        return outcomes

    result: Odds = defaultdict(float)
    live: Odds = {(State(11), State(4), State(4)): 1}
    while live:
        ends: Odds = defaultdict(float)
        for order, q in orders.items():
            states = live
            for who in order:
                after: Odds = defaultdict(float)
                for state, p in states.items():
                    for outcome, r in turn(state, who):
                        after[outcome] += p * r
                states = after
            for state, p in states.items():
                ends[tuple(map(tick, state))] += p * q
        live = {}
        for state, p in ends.items():
            if not state[0].hp or not state[1].hp + state[2].hp:
                result[state[0].hp > 0] += p
            elif p > 1e-14:
                live[state] = p
    return [result]


QUESTIONS: list[Callable[[], list[Odds]]] = [mechs, outnumbered]

if __name__ == "__main__":
    question = {q.__name__: q for q in QUESTIONS}[sys.argv[1]]
    print(json.dumps([list(point.items()) for point in question()]))
