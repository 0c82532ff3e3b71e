// Underhill's campaign as a plain script: `node underhill.mjs TRIALS`.
import { d, report } from "./trials.mjs";
const roll = (n, s) => {
  let t = 0;
  for (let i = 0; i < n; i++) t += d(s);
  return t;
};
const sum = (xs, f) => xs.reduce((t, x) => t + f(x), 0);
const make = (o) => ({
  might: 0,
  health: 10,
  attack: 0,
  die: 6,
  morale: 12,
  monster: false,
  book: [],
  prepared: [],
  dead: false,
  fled: false,
  asleep: false,
  hp: o.max,
  ...o,
});
const heroes = () => [
  make({ might: 2, health: 13, max: 16, ac: 16, attack: 2, die: 8 }),
  make({ might: 1, health: 12, max: 12, ac: 15, attack: 1, book: ["mend", "mend"] }),
  make({ max: 9, ac: 13, attack: 1 }),
  make({ might: -1, health: 9, max: 7, ac: 11, die: 4, book: ["slumber", "dart", "slumber"] }),
];
const RAT = { max: 2, ac: 11, die: 3, morale: 5 },
  GOBLIN = { max: 5, ac: 13, attack: 1, morale: 7 };
const SKELETON = { max: 6, ac: 13, attack: 1 },
  OGRE = { might: 2, max: 22, ac: 14, attack: 3, die: 10, morale: 9 };
const mob = (kind, n) => Array.from({ length: n }, () => make({ ...kind, monster: true }));
const fighting = (c) => c.hp > 0 && !c.fled && !c.asleep;
const active = (side) => side.filter(fighting);
const change = (c, n) => {
  c.hp = Math.min(Math.max(c.hp + n, 0), c.max);
};

function spend(c, spell) {
  const i = c.prepared.indexOf(spell);
  if (i >= 0) c.prepared.splice(i, 1);
  return i >= 0;
}

function act(c, friends, foes) {
  const targets = active(foes);
  if (!targets.length) return;
  const hurt = active(friends).find((f) => f.hp * 2 <= f.max);
  if (targets.length >= 3 && spend(c, "slumber")) {
    for (const t of targets.slice(0, d(4))) if (d(20) > 6) t.asleep = true;
  } else if (hurt && spend(c, "mend")) change(hurt, d(6) + 1);
  else if (spend(c, "dart")) change(targets[0], -d(6) - 1);
  else {
    const t = targets[c.monster ? d(targets.length) - 1 : 0],
      r = d(20);
    if (r === 20 || (r > 1 && r + c.attack + c.might >= t.ac))
      change(t, -Math.max(roll(r === 20 ? 2 : 1, c.die) + c.might, 1));
  }
}
const sideActs = (side, foes) => {
  for (const c of side) if (fighting(c)) act(c, side, foes);
};

function battle(hs, ms) {
  let checked = false;
  while (active(hs).length && active(ms).length) {
    if (d(6) >= d(6)) {
      sideActs(hs, ms);
      sideActs(ms, hs);
    } else {
      sideActs(ms, hs);
      sideActs(hs, ms);
    }
    if (!checked && active(hs).length && sum(ms, (m) => m.hp) * 2 <= sum(ms, (m) => m.max)) {
      checked = true;
      for (const m of active(ms)) if (roll(2, 6) > m.morale) m.fled = true;
    }
  }
  return !active(hs).length ? "wiped_out" : ms.some((m) => m.fled) ? "routed_them" : "slew_them";
}

function encounter() {
  const r = d(8);
  return r <= 3
    ? mob(RAT, roll(2, 4))
    : r <= 5
      ? mob(GOBLIN, d(6))
      : r <= 7
        ? mob(SKELETON, d(4))
        : mob(OGRE, 1);
}
const gem = () => [10, 10, 10, 50, 50, 100][d(6) - 1];
const jewel = () => (d(6) <= 4 ? roll(2, 6) * 10 : 100 + gem() + gem());

function treasure() {
  const r = d(10);
  return r <= 3
    ? 0
    : r <= 6
      ? roll(3, 6)
      : r <= 8
        ? sum(Array.from({ length: d(4) }), gem)
        : r === 9
          ? jewel()
          : jewel() + gem() + roll(3, 6);
}

function deathSaves(health) {
  let passes = 0,
    failures = 0;
  while (passes < 2 && failures < 2) {
    const r = d(20);
    if (r === 1 || r === 20) return r === 1;
    if (r <= health) passes++;
    else failures++;
  }
  return passes === 2;
}

function fountain(c) {
  const f = [d(6), d(6), d(6)].sort((a, b) => b - a);
  if (f[0] === f[2]) c.hp = c.max;
  else if (f[0] === f[1] || f[1] === f[2]) change(c, f[1]);
  else if (d(20) > c.health) c.hp = Math.max(c.hp - f[2], 1);
}

function campaign() {
  const hs = heroes(),
    living = () => hs.filter((h) => !h.dead);
  let gold = 0;
  for (let delve = 0; delve < 12; delve++) {
    let torches = 8;
    for (const h of living()) {
      h.hp = h.max;
      h.prepared = [...h.book];
    }
    for (let room = 0; room < 8; room++) {
      if (d(torches) <= 2) torches -= 2;
      if (torches < 4) break;
      if (d(6) <= 2) {
        if (battle(hs, encounter()) === "wiped_out") return 0;
        for (const h of living())
          if (h.hp === 0) {
            if (deathSaves(h.health)) h.hp = 1;
            else h.dead = true;
          }
        gold += treasure() + treasure();
      } else if (d(6) === 1)
        fountain(active(hs).reduce((a, b) => (b.max - b.hp > a.max - a.hp ? b : a)));
      if (sum(hs, (h) => h.hp) * 2 < sum(living(), (h) => h.max)) break;
    }
    if (gold >= 300) {
      gold -= 300;
      for (const h of living()) {
        h.max += d(6);
        h.attack++;
      }
    }
  }
  return living().length;
}

report(campaign);
