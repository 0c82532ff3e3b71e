// Barrowlight's fight and delve as a plain script: `node barrowlight.mjs NAME TRIALS`.
import process from "node:process";
import { d, report } from "./trials.mjs";

function roll(dice, sides) {
  let total = 0;
  while (dice--) total += d(sides);
  return total;
}

function character(
  role,
  might,
  agility,
  wits,
  armour,
  maxHp,
  dice,
  sides,
  maxSlots = 0,
  attacks = 1,
  venomous = false,
) {
  return {
    role,
    might,
    agility,
    wits,
    armour,
    maxHp,
    hp: maxHp,
    dice,
    sides,
    maxSlots,
    slots: maxSlots,
    attacks,
    venomous,
    breathReady: true,
    reactions: 1,
    blessed: 0,
    held: 0,
    poisoned: 0,
    warded: 0,
    init: 0,
  };
}
const newParty = () => [
  character("warrior", 16, 12, 10, 17, 31, 1, 10),
  character("mage", 10, 14, 17, 12, 18, 1, 4, 3),
  character("priest", 14, 10, 16, 16, 24, 1, 6, 3),
  character("thief", 10, 17, 10, 14, 21, 2, 6),
];
const goblin = () => character("brute", 10, 14, 10, 13, 9, 1, 6);
const orc = () => character("brute", 16, 12, 10, 13, 22, 1, 12);
const spider = () => character("brute", 10, 15, 10, 13, 16, 1, 6, 0, 1, true);
const ogre = () => character("brute", 19, 8, 7, 11, 59, 2, 8);
const copies = (make, length) => Array.from({ length }, make);

const up = (who) => who.hp > 0;
const bonus = (score) => Math.floor((score - 10) / 2);
const ac = (who) => who.armour + (who.warded ? 5 : 0);
const save = (who, score, dc) => d(20) + bonus(score) + (who.blessed ? d(4) : 0) >= dc;

/** A negative amount heals. */
function hurt(who, amount) {
  who.hp = Math.min(who.maxHp, Math.max(0, who.hp - amount));
}

function strike(who, target) {
  const die = target.held ? Math.max(d(20), d(20)) : d(20);
  const edge = bonus(Math.max(who.might, who.agility));
  const total = die + edge + 2 - (who.poisoned ? 2 : 0) + (who.blessed ? d(4) : 0);
  if (die === 1) return;
  if (die < 20 && total >= ac(target) && target.role === "mage") {
    if (target.slots && target.reactions && !target.warded && total < ac(target) + 5) {
      target.slots--;
      target.reactions--;
      target.warded = 1;
    }
  }
  if (die === 20 || total >= ac(target)) {
    hurt(target, roll(die === 20 ? 2 * who.dice : who.dice, who.sides) + edge);
    if (who.venomous && !save(target, target.might, 12)) target.poisoned = 3;
  }
}

function blast(targets, damage, dc) {
  for (const who of targets) hurt(who, save(who, who.agility, dc) ? damage >> 1 : damage);
}

function act(who, friends, enemies) {
  const foes = enemies.filter(up);
  if (!up(who) || who.held || !foes.length) return;
  if (who.role === "mage" && who.slots) {
    if (foes.length >= 3) {
      who.slots--;
      blast(foes.slice(0, 4), roll(4, 6), 14);
      return;
    }
    const foe = foes[0];
    if (who.slots > 1 && foe.hp > 30 && !foe.held) {
      who.slots--;
      if (!save(foe, foe.wits, 14)) foe.held = 10;
      return;
    }
  }
  if (who.role === "priest" && who.slots) {
    const fallen = friends.find((friend) => !up(friend));
    if (fallen) {
      who.slots--;
      hurt(fallen, -roll(2, 8) - 3);
      return;
    }
    if (!who.blessed && who.slots > 2) {
      who.slots--;
      for (const friend of friends) if (up(friend)) friend.blessed = 10;
      return;
    }
  }
  if (who.role === "dragon" && (who.breathReady || d(6) >= 5)) {
    who.breathReady = false;
    blast(foes, roll(5, 6), 13);
    return;
  }
  for (let n = 0; n < who.attacks; n++) {
    const left = enemies.filter(up);
    if (!left.length) break;
    const wild = who.role === "brute" || who.role === "dragon";
    strike(who, wild ? left[d(left.length) - 1] : left.reduce((a, b) => (b.hp < a.hp ? b : a)));
  }
}

function tick(who) {
  if (who.blessed) who.blessed--;
  if (who.held) who.held--;
  if (who.poisoned) who.poisoned--;
  who.warded = 0;
  who.reactions = 1;
  if (who.poisoned && up(who)) hurt(who, d(4));
  if (who.held && up(who) && save(who, who.wits, 14)) who.held = 0;
}

function fight(heroes, monsters) {
  const order = [...heroes, ...monsters];
  for (const who of order) who.init = d(20) + bonus(who.agility);
  order.sort((a, b) => b.init - a.init);
  while (heroes.some(up) && monsters.some(up)) {
    for (const who of order) {
      if (heroes.includes(who)) act(who, heroes, monsters);
      else act(who, monsters, heroes);
    }
    order.forEach(tick);
  }
  return heroes.some(up);
}

function party() {
  const heroes = newParty();
  fight(heroes, [...copies(orc, 3), ...copies(goblin, 4)]);
  return heroes.filter(up).length;
}

function encounter() {
  const face = d(6);
  if (face <= 3) return copies(goblin, d(4) + 1);
  if (face === 4) return copies(orc, 2);
  return face === 5 ? copies(spider, 2) : [ogre()];
}

function delve() {
  const heroes = newParty();
  for (let room = 1; room <= 10; room++) {
    if (!fight(heroes, encounter())) return room - 1;
    for (const who of heroes) {
      while (who.poisoned) tick(who);
      who.blessed = 0;
      hurt(who, -d(8));
      if (room === 5) who.slots = who.maxSlots;
    }
  }
  return 10;
}

report({ party, delve }[process.argv[2]]);
