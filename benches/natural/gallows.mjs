// The gunfight of Gallows as a plain script: `node gallows.mjs TRIALS`.
import { d, report } from "./trials.mjs";

function gunhand(hero, aim, guard, armour, nerve, hp, dice, sides, plus, draws) {
  return {
    hero,
    aim,
    guard,
    armour,
    nerve,
    hp,
    dice,
    sides,
    plus,
    draws,
    bleeding: false,
    stunned: false,
    fled: false,
    saves: 0,
    fails: 0,
    card: 0,
  };
}
const active = (side) => side.filter((who) => who.hp > 0 && !who.fled);

// A card is its rank in the deck, so the jokers are 52 and 53.
const DECK = Array.from({ length: 54 }, (_, card) => card);

function shoot(who, foe) {
  const die = foe.stunned ? Math.max(d(20), d(20)) : d(20);
  if (die === 1 || (die < 20 && die + who.aim < foe.guard)) return;
  let harm = who.plus;
  for (let n = 0; n < who.dice * (die === 20 ? 2 : 1); n++) harm += d(who.sides);
  const place = d(100);
  if (place <= 9) harm += d(6);
  else if (place >= 45 && place <= 79) harm -= foe.armour;
  foe.hp -= Math.max(harm, 1);
  if (die === 20) {
    const luck = d(100);
    if (luck <= 60) foe.bleeding = true;
    if (luck > 40) foe.stunned = true;
  }
}

function deathSave(who) {
  if (who.saves >= 3 || who.fails >= 3) return;
  const die = d(20);
  if (die === 1) who.fails += 2;
  else if (die < 10) who.fails++;
  else if (die < 20) who.saves++;
  else {
    who.hp = 1;
    who.saves = who.fails = 0;
    who.bleeding = false;
  }
}

function takeTurn(who, posse, gang) {
  if (who.hp <= 0) {
    if (who.hero) deathSave(who);
    return;
  }
  if (who.bleeding) who.hp -= d(4);
  if (who.hp <= 0) return;
  if (who.stunned) {
    who.stunned = false;
    return;
  }
  if (!who.hero && active(gang).length * 2 < gang.length && d(100) > who.nerve) {
    who.fled = true;
    return;
  }
  const foes = active(who.hero ? gang : posse);
  shoot(who, who.hero ? foes.reduce((a, b) => (b.hp < a.hp ? b : a)) : foes[d(foes.length) - 1]);
}

function gunfight() {
  const posse = [
    gunhand(true, 6, 15, 2, 70, 26, 1, 10, 3, 1),
    gunhand(true, 5, 14, 0, 60, 18, 2, 6, 1, 2),
    gunhand(true, 4, 13, 1, 80, 22, 1, 8, 2, 1),
    gunhand(true, 7, 14, 1, 65, 20, 1, 8, 3, 1),
  ];
  const gang = [gunhand(false, 6, 15, 2, 75, 30, 2, 6, 3, 2)];
  for (let n = 0; n < 4; n++) gang.push(gunhand(false, 4, 12, 1, 50, 15, 1, 8, 2, 1));
  const over = () => !active(posse).length || !active(gang).length;
  let pile = [...DECK];
  const draw = () => {
    const at = d(pile.length) - 1;
    const card = pile[at];
    pile[at] = pile[pile.length - 1];
    pile.pop();
    return card;
  };
  for (let round = 0; round < 30 && !over(); round++) {
    const order = [...posse, ...active(gang)];
    for (const who of order) who.card = who.draws === 2 ? Math.max(draw(), draw()) : draw();
    for (const who of order.sort((a, b) => b.card - a.card)) {
      if (over()) break;
      takeTurn(who, posse, gang);
    }
    if (order[0].card >= 52 || pile.length < 12) pile = [...DECK];
  }
  return active(posse).length;
}

report(gunfight);
