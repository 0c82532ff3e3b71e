// Dead Signal's firefight and jobs as a plain script: `node dead_signal.mjs NAME TRIALS`.
import process from "node:process";
import { d, report } from "./trials.mjs";

function character(human, maxHealth, shooting, repair) {
  return {
    human,
    maxHealth,
    health: maxHealth,
    shooting,
    repair,
    stress: 0,
    frozen: 0,
    nightmares: 0,
  };
}
const newCrew = () => [
  character(true, 5, 7, 3),
  character(true, 5, 4, 7),
  character(true, 5, 4, 3),
  character(true, 5, 5, 3),
];
const husks = (length) => Array.from({ length }, () => character(false, 4, 4, 3));
const up = (who) => who.health > 0;

function pool(size) {
  const faces = [];
  while (size--) faces.push(d(6));
  return faces;
}
const sixes = (faces) => faces.filter((face) => face === 6).length;
const push = (faces) => faces.map((face) => (face === 6 ? 6 : d(6)));

function addStress(who, amount) {
  who.stress = Math.max(0, Math.min(8, who.stress + amount));
}

function panic(who, crew) {
  const total = d(6) + who.stress;
  if (total < 7) return;
  if (total < 9) {
    addStress(who, 1);
  } else if (total < 11) {
    who.frozen = 2;
  } else if (total < 13) {
    addStress(who, -1);
    for (const other of crew) if (other !== who && up(other)) addStress(other, 1);
  } else {
    who.health = Math.max(0, who.health - 1);
    addStress(who, -3);
    who.nightmares ||= 4;
  }
}

function check(who, dice, crew) {
  if (who.frozen) return 0;
  let base = pool(Math.max(1, dice - (who.stress >= 6) - (who.nightmares > 0)));
  let strain = pool(who.stress);
  let hits = sixes(base) + sixes(strain);
  if (!hits && who.human && !strain.includes(1) && who.stress < 5) {
    addStress(who, 1);
    base = push(base);
    strain = [...push(strain), d(6)];
    hits = sixes(base) + sixes(strain);
  }
  if (strain.includes(1)) panic(who, crew);
  return hits;
}

function wound(target, dice) {
  const counts = [0, 0, 0, 0, 0, 0];
  while (dice--) counts[d(6) - 1]++;
  target.health = Math.max(0, target.health - Math.max(...counts));
}

function fight(crew, things) {
  const order = [...crew, ...things];
  for (let i = order.length - 1; i > 0; i--) {
    const j = d(i + 1) - 1;
    [order[i], order[j]] = [order[j], order[i]];
  }
  while (crew.some(up) && things.some(up)) {
    for (const who of order) {
      const foes = (who.human ? things : crew).filter(up);
      if (up(who) && foes.length) {
        const target = who.human ? foes[0] : foes[d(foes.length) - 1];
        const hits = check(who, who.shooting, crew);
        if (hits) wound(target, hits + 2);
      }
    }
    for (const who of crew) if (who.frozen) who.frozen--;
  }
}

function firefight() {
  const crew = newCrew();
  fight(crew, husks(5));
  return crew.filter(up).length;
}

const [SILENCE, NOISE, SALVAGE, BREACH] = [0, 1, 2, 3];
// The last kind of token is the stalker.
const BAG = [6, 5, 4, 3, 2].flatMap((copies, token) => Array(copies).fill(token));

function explore(who, ship) {
  const bag = [...BAG];
  for (let room = 0; room < 2 && up(who); room++) {
    const token = bag.splice(d(bag.length) - 1, 1)[0];
    if (token === SILENCE) addStress(who, -1);
    else if (token === NOISE) addStress(who, 1);
    else if (token === SALVAGE) ship.credits += 2;
    else if (token === BREACH) ship.hull = Math.max(0, ship.hull - 1);
    else {
      addStress(who, 1);
      wound(who, 4);
    }
  }
}

function jobs() {
  const crew = newCrew();
  const ship = { hull: 10, credits: 6 };
  for (let job = 1; job <= 12; job++) {
    for (const who of crew) explore(who, ship);
    if (d(6) >= 5) fight(crew, husks(d(2)));
    const alive = crew.filter(up);
    if (!alive.length || !ship.hull) return job - 1;
    for (const who of crew) who.frozen = 0;
    const engineer = alive.reduce((a, b) => (b.repair > a.repair ? b : a));
    ship.hull = Math.min(10, ship.hull + check(engineer, engineer.repair, crew));
    for (const who of alive) {
      if (who.health >= 1 && who.health <= 3 && ship.credits >= 2) {
        ship.credits -= 2;
        who.health += 2;
      }
    }
    for (const who of crew) {
      if (who.nightmares) who.nightmares--;
      addStress(who, -2);
    }
  }
  return 12;
}

report({ firefight, jobs }[process.argv[2]]);
