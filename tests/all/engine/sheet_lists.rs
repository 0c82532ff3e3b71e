//! Lists that are kept on sheets, against playing every roll: skills that are ticked and then improve,
//! and hands that are played from.

use super::{assert_solved_as_played, game};
use crate::{Method, OddsOptions, Session};

const RULES: &str = "attribute wits: 1..9 = 1
    skill search, lore, craft: 0..150 on wits
    field ticks: [Skill] = []
    field gained: int = 0
    record Card { rank: int, suit: int }
    deck pack = [Card(rank, suit) for rank in 1..3 for suit in 1..2]
    deck twins = [Card(rank, 1) for rank in [1, 1, 2, 2, 3]]
    deck tarot = [Card(rank, suit) for rank in 1..20 for suit in 1..4]
    field hand: [Card] = []
    rule tick(who: Character, what: Skill) { if d2 == 1 and what not in who.ticks { who.ticks += what } }
    rule mark(who: Character, what: Skill) { if d2 == 1 { who.ticks += what } }
    rule play(who: Character, need: int) -> int {
      let card = best(c for c in who.hand prefer (c.rank >= need, -c.rank))
      who.hand -= card
      card.rank
    }";

fn session() -> Session {
    game(RULES, "[ann]\nskills = { search = 2, lore = 1 }")
}

fn is_solved(session: &Session, query: &str, sweep: Option<&str>, budget: u64) -> bool {
    let sweeps = sweep.iter().map(|sweep| sweep.parse().unwrap()).collect();
    let options = OddsOptions { budget: Some(budget), sweeps, ..Default::default() };
    let answer = session.odds(query, &options).unwrap();
    answer.points.iter().all(|point| !matches!(point.method, Method::Sampled { .. }))
}

const TICKS: [&str; 3] = [
    "for n in 1..2 { tick(ann, lore); tick(ann, search) }; tick(ann, craft)",
    "for n in 1..2 { mark(ann, search); mark(ann, lore) }",
    "let turns = 0; while turns < 3 and d2 == 1 { tick(ann, if d2 == 1 { lore } else { search }); turns += 1 }",
];

/// The order of the turns shows in all but the first three.
const TURNS: [&str; 9] = [
    "if d3 > ann[what] { ann[what] += 1 }",
    "ann[what] *= 2; more += ann[what]",
    "if what == lore { ann.lore += d2 } else { ann.gained += 1 }",
    "ann[what] += ann.lore",
    "ann[what] += more; more += 1",
    "ann[what] += 1; more = ann[what]",
    "ann[what] += 1; ann.gained = 2 * ann.gained + ann[what]",
    "ann[what] += 1; if what == lore { break }",
    "if ann[what] > 2 { ann.lore += 5 }; ann[what] += 2",
];

#[test]
fn every_turn_over_every_list_of_ticks() {
    let session = session();
    for ticks in TICKS {
        for turn in TURNS {
            let improve = format!("let more = 0; for what in ann.ticks {{ {turn} }}");
            let answer = "(ann.search, ann.lore, ann.craft, ann.gained, more)";
            assert_solved_as_played(&session, &format!("{ticks}\n{improve}\n{answer}"));
        }
    }
}

#[test]
fn one_skill_improves_apart_from_the_others() {
    let query = "for session in 1..sessions {
          for scene in 1..3 { tick(ann, search); tick(ann, lore); tick(ann, craft) }
          for what in ann.ticks { if d100 > ann[what] { ann[what] = min(ann[what] + d10, 150) } }
          ann.ticks = []
        }
        ann.lore";
    assert!(is_solved(&session(), query, Some("sessions=5,10"), 200_000_000));
}

#[test]
fn hands_that_are_played_from() {
    let session = session();
    for deck in ["pack", "twins"] {
        for plays in [
            "(play(ann, d3), play(ann, d3), play(ann, 2))",
            "let first = play(ann, d3); (first, ann.hand)",
            "let card = max(ann.hand); ann.hand = [c for c in ann.hand if c != card]; (count(ann.hand), play(ann, 1))",
            "play(ann, 2); ann.hand += draw(DECK); play(ann, d2); ann.hand",
            "let full = DECK.pile; let a = draw(DECK); DECK.pile = full; let b = draw(DECK); (a == b, max(a, b) in ann.hand)",
        ] {
            let query = format!("ann.hand = draw(DECK, 3); {plays}").replace("DECK", deck);
            let has_twins = deck == "twins" && plays.contains("!=");
            assert_solved_as_played(
                &session,
                &if has_twins { query.replace("play(ann, 1)", "0") } else { query },
            );
        }
    }
    let query = "ann.hand = draw(tarot, 3); count(n for n in 1..3 if play(ann, 2d6) > 9)";
    assert!(is_solved(&session, query, None, 100_000_000));
}

#[test]
fn scores_that_are_rolled_at_once_and_tested_as_the_dice_choose() {
    let rules = "field grace: int = 0
        field hp: int = 2
        rule spring(who: Character) { if d2 > who.grace - 1 { who.hp -= 1 } }
        rule healthiest() = best(who for who in Character prefer who.hp)";
    let session = game(rules, "[ann]\n[bob]\n[cy]");
    for traps in [
        "spring(pick(Character)); spring(ann); spring(bob)",
        "spring(pick(Character)); spring(healthiest()); spring(pick([ann, cy]))",
        "if d2 == 1 { spring(pick([ann, bob])) }; for who in Character { spring(who) }",
        "spring(pick(Character)); let turns = 0; while turns < 2 and ann.hp > 1 { spring(ann); turns += 1 }",
        "bob.hp = if d2 == 1 { ann.grace } else { 0 }; spring(cy); cy.hp += if d2 == 1 { 0 } else { ann.grace }",
    ] {
        for answer in ["(ann.hp, bob.hp, cy.hp)", "ann.grace", "(bob.hp, cy.grace)"] {
            let query = format!("for who in Character {{ who.grace = d3 }}; {traps}; {answer}");
            assert_solved_as_played(&session, &query);
        }
    }
}

#[test]
fn a_sheet_that_is_rolled_until_its_bonuses_add_up() {
    let rules = "attribute might, wits, wisdom, agility, health, charm: 3..18 = 10
        table bonus(score: 3..18) -> int { 3..8 -> -1; 9..12 -> 0; 13..18 -> 1 }
        rule total(who: Character) = sum(bonus(who[what]) for what in Attribute)";
    let (session, roll) = (game(rules, "[ann]"), "for what in Attribute { ann[what] = 3d6 }");
    let options =
        OddsOptions { budget: Some(50_000_000), never_sample: true, ..Default::default() };
    let [again, given] = [
        format!("while true {{ {roll}; if total(ann) >= 0 {{ break }} }}; total(ann)"),
        format!("{roll}; given total(ann) >= 0; total(ann)"),
    ]
    .map(|query| super::chances(&session.odds(&query, &options).unwrap().points[0]));
    assert_eq!(again, given);
}

#[test]
fn a_pool_whose_items_are_replaced() {
    let session = session();
    for change in [
        "doom = replace(doom, min(doom) ?? 0, d3)",
        "if 2 in doom { doom = replace(doom, 2, 3) }",
        "doom[position(doom, max(doom) ?? 0) ?? 1] = d2",
        "doom[1] = 3",
    ] {
        for answer in
            ["sum(doom)", "doom", "doom[2]", "position(doom, 3)", "(2 in doom, sorted(doom))"]
        {
            let query = format!(
                "let (doom, turns) = ([2, 1], 0)
                while turns < 3 and d3 > 1 {{ turns += 1; if d2 == 1 {{ doom += d2 }} else {{ {change} }} }}
                {answer}"
            );
            assert_solved_as_played(&session, &query);
        }
    }
}

#[test]
fn dice_on_whichever_sheet_acts_simulate_as_they_solve() {
    let session = game(
        "field sizes: [int]\nfield mood: 0..6 = 0",
        "[ann]\nsizes = [2, 4]\n[bob]\nsizes = [3]\n[cy]",
    );
    let query = "ann.mood = d3
        let who = pick([c for c in Character if c.mood != 2])
        let rolled = [(d(size), size) for size in who.sizes + if d2 == 1 { [2] } else { [] }]
        [size for (face, size) in sorted(it for it in rolled prefer it)]";
    assert_solved_as_played(&session, query);
    super::assert_simulated_as_played(&session, query);
}
