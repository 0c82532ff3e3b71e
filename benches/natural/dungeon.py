"""The questions about Underhill. It is run like `peers.py`."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

Odds = dict[Any, float]


def then(odds: Odds, step: Callable[[Any], Odds]) -> Odds:
    result: Odds = defaultdict(float)
    for state, p in odds.items():
        for after, q in step(state).items():
            result[after] += p * q
    return result


def mapped(odds: Odds, change: Callable[[Any], Any]) -> Odds:
    return then(odds, lambda state: {change(state): 1})


def mix(*parts: tuple[float, Odds]) -> Odds:
    return then({n: p for n, (p, _) in enumerate(parts) if p}, lambda n: parts[n][1])


@cache
def dice(count: int, sides: int) -> Odds:
    if count == 0:
        return {0: 1}
    return then(dice(count - 1, sides), lambda n: {n + f + 1: 1 / sides for f in range(sides)})


def bonus(score: int) -> int:
    return sum(score >= least for least in (4, 6, 9, 13, 16, 18)) - 3


def roll_up() -> list[Odds]:
    from icepool import Reroll, d6
    from icepool import map as map_dice

    def sheet(others: tuple[int, int], health: int, roll: int) -> Any:
        total = others[0] + health
        qualifies = total >= 0 and max(others[1], health) >= 1
        return (total, max(roll + health, 1)) if qualifies else Reroll

    one = (3 @ d6).map(bonus)
    five = one.pool(5).expand().map(lambda rolls: (sum(rolls), max(rolls)), star=False)
    die = map_dice(sheet, five, one, d6)
    return [{outcome: n / die.denominator() for outcome, n in die.items()}]


class Fighter(NamedTuple):
    hp: int
    ac: int
    attack: int
    might: int
    die: int
    morale: int


class Battle(NamedTuple):
    hero: int
    # The hit points of those that are still there.
    monsters: tuple[int, ...]
    checked: bool = False
    fled: bool = False


BRAND = Fighter(16, 16, 2, 2, 8, 12)


@cache
def struck(who: Fighter, ac: int, hp: int) -> Odds:
    def blow(natural: int) -> Odds:
        if natural < 20 and (natural == 1 or natural + who.attack + who.might < ac):
            return {hp: 1}
        rolled = dice(2 if natural == 20 else 1, who.die)
        return mapped(rolled, lambda n: max(hp - max(n + who.might, 1), 0))

    return then(dice(1, 20), blow)


def battle(foe: Fighter, number: int) -> Odds:
    flees = sum(p for roll, p in dice(2, 6).items() if roll > foe.morale)

    @cache
    def hero(s: Battle) -> Odds:
        if not s.hero or not s.monsters:
            return {s: 1}
        left = struck(BRAND, foe.ac, s.monsters[0])
        return mapped(left, lambda hp: s._replace(monsters=(hp,) * (hp > 0) + s.monsters[1:]))

    @cache
    def monster(n: int, s: Battle) -> Odds:
        if not s.hero or n >= len(s.monsters):
            return {s: 1}
        return mapped(struck(foe, BRAND.ac, s.hero), lambda hp: s._replace(hero=hp))

    def monsters(odds: Odds) -> Odds:
        for n in range(number):
            odds = then(odds, partial(monster, n))
        return odds

    def check(hp: int, others: tuple[int, ...]) -> Odds:
        return {(*others, hp): 1 - flees, others: flees}

    @cache
    def morale(s: Battle) -> Odds:
        if s.checked or not s.hero or 2 * sum(s.monsters) > foe.hp * number:
            return {s: 1}
        staying: Odds = {(): 1}
        for hp in s.monsters:
            staying = then(staying, partial(check, hp))
        return mapped(staying, lambda left: Battle(s.hero, left, True, left != s.monsters))

    result: Odds = defaultdict(float)
    live: Odds = {Battle(BRAND.hp, (foe.hp,) * number): 1}
    while sum(live.values()) > 1e-11:
        orders = (21 / 36, monsters(then(live, hero))), (15 / 36, then(monsters(live), hero))
        live = then(mix(*orders), morale)
        for s in [s for s in live if not s.hero or not s.monsters]:
            won = "routed_them" if s.fled else "slew_them"
            result[won if s.hero else "wiped_out"] += live.pop(s)
    return result


def wandering() -> list[Odds]:
    table = [
        (3 / 8, Fighter(2, 11, 0, 0, 3, 5), dice(2, 4)),
        (2 / 8, Fighter(5, 13, 1, 0, 6, 7), dice(1, 6)),
        (2 / 8, Fighter(6, 13, 1, 0, 6, 12), dice(1, 4)),
        (1 / 8, Fighter(22, 14, 3, 2, 10, 9), dice(1, 1)),
    ]
    return [mix(*[(p, then(number, partial(battle, foe))) for p, foe, number in table])]


def funnel() -> list[Odds]:
    # Only agility is tested twice, so a peasant is hit points and whether that first test failed.
    once, twice = (sum(p * (1 - a / 20) ** n for a, p in dice(3, 6).items()) for n in (1, 2))
    again = {None: once, True: twice / once, False: (once - twice) / (1 - once)}

    def spring(trap: int, sides: int, who: int | None, party: tuple[Any, ...]) -> Odds:
        n = max(range(4), key=lambda n: party[n][0]) if who is None else who
        hp, known = party[n]
        if not hp:
            return {party: 1}

        def after(harm: int) -> tuple[Any, ...]:
            own = (max(hp - harm, 0), harm > 0 if trap == 0 else known)
            return (*party[:n], own, *party[n + 1 :])

        fails = again[known] if trap == 4 else once
        return mix((fails, mapped(dice(1, sides), after)), (1 - fails, {after(0): 1}))

    odds: Odds = {tuple((hp, None) for hp in hps): 4**-4 for hps in product(range(1, 5), repeat=4)}
    for trap, sides in enumerate((6, 3, 8, 6, 4)):
        for who in (0, 1, 2, 3) if trap in (1, 4) else (None,):
            odds = then(odds, partial(spring, trap, sides, who))
    return [mapped(odds, lambda party: sum(hp > 0 for hp, _ in party))]


QUESTIONS: list[Callable[[], list[Odds]]] = [roll_up, wandering, funnel]

if __name__ == "__main__":
    question = {q.__name__: q for q in QUESTIONS}[sys.argv[1]]
    print(json.dumps([list(point.items()) for point in question()]))
