//! Fights to the end, whose deeds are solved by themselves, against solving them as they are written.

use super::generated::for_most;
use super::{chances, game};
use crate::{Method, OddsOptions, Session};

const RULES: &str = "clock round
    track hp: 0..3 = 2
    track plates: 0..1 = 1
    field speed: int = 0
    field limbs: [int] = [1, 1]
    field faces: [int] = []
    resource parries: 0..1 = 1, refresh every round
    timer dazed
    event hurt(who: Character)
    on hurt { if d2 == 1 { dazed = round(2) } }
    rule test(who: Character) -> int { if d3 == 1 { who.parries = 0 }; d2 + d2 + who.speed }
    rule wound(foe: Character) {
      let limb = d2
      while foe.limbs[limb] == 0 and sum(foe.limbs) > 0 { limb = d2 }
      if foe.limbs[limb] > 0 { foe.limbs[limb] -= 1 } else { foe.hp -= d2 }
    }
    rule jab(who: Character, foe: Character) { if d4 > 1 { foe.hp -= d2 } }
    rule fence(who: Character, foe: Character) {
      if who.dazed or test(who) < 3 { return }
      if foe.parries > 0 and d2 == 1 { foe.parries -= 1; return }
      foe.hp -= 1
      emit hurt(foe)
    }
    rule maul(who: Character, foe: Character) { for n in 1..d2 { wound(foe) } }
    rule contest(who: Character, foe: Character) {
      if test(who) >= test(foe) { foe.hp -= 1 } else if who.plates > 0 { who.plates -= 1 } else { who.hp -= 1 }
    }
    rule gamble(who: Character, foe: Character) {
      require d6 > 1 or who.hp > 1 else \"{who} flees\"
      foe.hp -= d3 - 1
    }
    rule ready(who: Character) { who.faces = [d2, d2, d2] }
    rule volley(who: Character, foe: Character) { ready(who); foe.hp -= count(f for f in who.faces if f == 2) }
    rule lunge(who: Character, foe: Character) {
      let target = if d3 == 1 { who } else { foe }
      if d2 == 1 { target.hp -= d2 }
    }
    rule standing(side: [Character]) = [c for c in side if c.hp > 0]";

const CAST: &str = "[ann]\nspeed = 1\nhp = 3\n[idle]\n[bob]\n[cy]\nhp = 1";

const DEEDS: [&str; 7] = ["jab", "fence", "maul", "contest", "gamble", "volley", "lunge"];
const ORDERS: [&str; 5] = [
    "ours + theirs",
    "shuffle(ours + theirs)",
    "sorted(c for c in ours + theirs prefer d2 + c.speed)",
    "[c for (roll, c) in sorted((d2 - c.hp, c) for c in standing(ours + theirs))]",
    "order",
];
const FOES: [&str; 3] = ["first(foes)", "pick(foes)", "best(c for c in foes prefer -c.hp)"];
const ANSWERS: [&str; 4] =
    ["ann.hp", "(ann.hp, bob.hp, ann.limbs)", "min(rounds, 3)", "bob.hp > 0"];

fn fight(seed: u64) -> String {
    let mut generator = crate::core::dice::Generator::new(seed, 0);
    let mut pick = |all: &[&'static str]| all[generator.below(all.len() as u64) as usize];
    let (own, other) = (pick(&DEEDS), pick(&DEEDS));
    let (theirs, order, foe, answer) =
        (pick(&["bob", "bob", "bob, cy"]), pick(&ORDERS), pick(&FOES), pick(&ANSWERS));
    format!(
        "let (ours, theirs) = ([ann], [{theirs}]); let order = shuffle(ours + theirs); let rounds = 0
        while count(standing(ours)) > 0 and count(standing(theirs)) > 0 {{
          rounds += 1
          for who in {order} {{
            let foes = standing(if who in ours {{ theirs }} else {{ ours }})
            let foe = {foe}
            if who.hp == 0 or foe == none {{ continue }}
            if who == ann {{ {own}(who, foe) }} else {{ {other}(who, foe) }}
          }}
          advance(1, round)
        }}
        ({answer}, count(order) + min(rounds, 0))"
    )
}

fn solved(session: &Session, query: &str, unoptimised: bool) -> crate::Distribution {
    let options =
        OddsOptions { float: true, unoptimised, budget: Some(1_000_000_000), ..Default::default() };
    let answer = session.odds(query, &options);
    answer.unwrap_or_else(|error| panic!("{query}\n{}", error.render(false))).points.remove(0)
}

#[test]
fn generated_fights() {
    let session = game(RULES, CAST);
    for_most(24, |seed| {
        let query = fight(seed);
        let points = [false, true].map(|unoptimised| solved(&session, &query, unoptimised));
        if points.iter().any(|point| matches!(point.method, Method::Sampled { .. })) {
            return false;
        }
        let [fast, plain] = points.each_ref().map(chances);
        assert!(fast.keys().eq(plain.keys()), "{query}");
        for (ending, chance) in fast {
            assert!((chance - &plain[&ending]).to_f64_fast().abs() < 1e-11, "{query}\n{ending:?}");
        }
        true
    });
}

#[test]
fn a_rolled_order_adds_few_states() {
    let rules = RULES.replace("0..3 = 2", "0..12 = 5");
    let session = game(&rules, "[ann]\nhp = 9\n[bob]\n[cy]\n[idle]");
    let query = "while ann.hp > 0 and bob.hp + cy.hp > 0 {
          for who in sorted(c for c in [ann, bob, cy] prefer d10) {
            let foe = first(standing(if who == ann { [bob, cy] } else { [ann] }))
            if who.hp > 0 and foe != none { fence(who, foe) }
          }
          advance(1, round)
        }
        ann.hp > 0";
    let point = solved(&session, query, false);
    assert!(!matches!(point.method, Method::Sampled { .. }));
    let options = crate::SimulateOptions { trials: 20_000, ..Default::default() };
    let sample = session.simulate(query, &options).unwrap().points.remove(0);
    assert!((sample.mean().unwrap() - point.mean().unwrap()).abs() < 0.012);
}
