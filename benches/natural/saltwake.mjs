// Saltwake's melee as a plain script: `node saltwake.mjs TRIALS`.
import { d, report } from "./trials.mjs";

function fighter(crew, hp, guard, attack, dice, sides, plus, grace, inflicts) {
  return {
    crew,
    hp,
    guard,
    attack,
    dice,
    sides,
    plus,
    grace,
    inflicts,
    init: 0,
    bleeding: false,
    stunned: false,
    shaken: false,
  };
}
const up = (who) => who.hp > 0;

function takeTurn(who, foes) {
  if (who.bleeding) {
    who.hp--;
    if (d(6) >= 5) who.bleeding = false;
    if (!up(who)) return;
  }
  if (who.stunned) {
    who.stunned = false;
    return;
  }
  let foe = null;
  for (const other of foes) if (up(other) && (!foe || other.hp < foe.hp)) foe = other;
  if (!foe) return;
  const natural = who.shaken ? Math.min(d(20), d(20)) : d(20);
  who.shaken = false;
  if (natural === 20 || natural + who.attack + (foe.stunned ? 2 : 0) >= foe.guard) {
    foe.hp -= who.plus;
    for (let n = natural === 20 ? 2 * who.dice : who.dice; n > 0; n--) foe.hp -= d(who.sides);
    if (who.inflicts && !foe[who.inflicts] && d(20) + 3 < 14) foe[who.inflicts] = true;
  }
}

function melee() {
  const crew = [
    fighter(true, 24, 14, 5, 1, 8, 2, 5, "bleeding"),
    fighter(true, 30, 12, 4, 2, 6, 0, 1, "stunned"),
    fighter(true, 16, 12, 5, 1, 10, 0, 3, "shaken"),
    fighter(true, 18, 15, 4, 1, 6, 1, 6, null),
  ];
  const revenue = [fighter(false, 28, 14, 5, 1, 8, 1, 3, "shaken")];
  for (let n = 0; n < 4; n++) revenue.push(fighter(false, 14, 12, 3, 1, 6, 1, 2, "bleeding"));
  const order = [...crew, ...revenue];
  for (const who of order) who.init = d(20) + who.grace;
  order.sort((a, b) => b.init - a.init);
  while (crew.some(up) && revenue.some(up)) {
    for (const who of order) if (up(who)) takeTurn(who, who.crew ? revenue : crew);
  }
  return crew.filter(up).length;
}

report(melee);
