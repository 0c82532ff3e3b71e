//! Cards that are compared with one another, against playing every draw.

use dashu_ratio::RBig;

use super::{assert_solved_as_played, chances, game};
use crate::{OddsOptions, Value};

const RULES: &str = "enum Suit { cups, wands }
    record Card { rank: int, suit: Suit }
    field quick: bool = false
    rule card_for(who: Character) -> Card {
      let card = draw(pack)
      while who.quick and card.rank <= 1 { card = draw(pack) }
      card
    }";
const CAST: &str = "[ann]\nquick = true\n[bob]\n[cy]\n[di]\nquick = true\n[ed]\n[flo]\n[gus]";

/// Each gives the cards `a`, `b` and `c`. In the later ones, two may be equal.
const DRAWS: [&str; 15] = [
    "pack -= Card(3, cups); let a = if d2 == 1 { card_for(bob) } else { Card(3, cups) }; let (b, c) = (card_for(bob), Card(1, cups))",
    "let (a, b, c) = (card_for(bob), card_for(cy), card_for(ed))",
    "let (a, b, c) = (card_for(ann), card_for(cy), card_for(di))",
    "let a = max(card_for(bob), card_for(ann)); let b = card_for(bob); let c = card_for(cy)",
    "let a = card_for(bob); let b = if d2 == 1 { card_for(bob) } else { min(card_for(bob), card_for(cy)) }; let c = card_for(cy)",
    "let a = card_for(bob); let b = if a.rank < 2 { card_for(ann) } else { Card(3, cups) }; let c = card_for(cy)",
    "let a = card_for(bob); let b = card_for(bob); while b < a and count(pack.pile) > 6 { b = card_for(bob) }; let c = card_for(cy)",
    "let a = card_for(bob); let b = card_for(bob); let c = b; while c.rank < 2 { b = c; c = card_for(cy) }",
    "let a = card_for(bob); let b: Card = pick(pack.pile); let c = card_for(cy)",
    "let full = pack.pile; let a = card_for(bob); pack.pile = full; let b = card_for(bob); let c = card_for(cy)",
    "let full = pack.pile; let a = card_for(bob); if d2 == 1 { pack.pile = full }; let b = card_for(bob); let c = card_for(cy)",
    "let a = card_for(bob); discard(pack, a); reshuffle(pack); let b = card_for(bob); let c = card_for(cy)",
    "let a = card_for(bob); pack += [a, a]; let b = card_for(bob); let c = card_for(cy)",
    "pack += Card(3, cups); let (a, b, c) = (card_for(bob), card_for(cy), card_for(ed))",
    "let a = card_for(bob); let b = if d2 == 1 { a } else { card_for(bob) }; let c = card_for(cy)",
];

const READERS: [&str; 9] = [
    "(a < b, b <= c)",
    "(a == b, a < c)",
    "(a < b, c < b, a.rank == 1)",
    "(a < b, a.suit)",
    "(max(a, b) > c, b > Card(2, cups))",
    "max(a, b, c)",
    "[n for (card, n) in sorted([(a, 1), (b, 2), (c, 3)])]",
    "sorted(n for (card, n) in [(a, 1), (b, 2), (c, 3)] prefer card)",
    "(a < b, count(pack.pile), Card(4, cups) in pack.pile)",
];

fn with_ranks(ranks: u32) -> crate::Session {
    let pack = format!("deck pack = [Card(rank, suit) for rank in 1..{ranks} for suit in Suit]");
    game(&format!("{RULES}\n{pack}"), CAST)
}

#[test]
fn every_comparison_of_every_draw() {
    let session = with_ranks(4);
    for draws in DRAWS {
        for reader in READERS {
            assert_solved_as_played(&session, &format!("{draws}\n{reader}"));
        }
    }
}

#[test]
fn cards_that_are_numbers() {
    let session = game("deck pack = [2 * n for n in 1..7]\nrule card() -> int = draw(pack)", "");
    for query in [
        "let mine = max(card(), card()); all(card() < mine for n in 1..2)",
        "let (a, b, c) = (card(), card(), card()); (min(a, b) < c, max(a, c) > 6)",
        "let (a, b) = (card(), card()); (a < b, a < d6)",
        "let (a, b) = (card(), card()); max(a, b)",
        "let a = if d2 == 1 { card() } else { 7 }; a < card()",
        "let (a, b) = (card(), card()); (a < b, a + 1 < b)",
        "let (a, b) = (card(), card()); (a < b, -a < -b)",
        "[n for (it, n) in sorted((card(), n) for n in 1..3)]",
        "let hand = draw(pack, 2); discard(pack, hand); reshuffle(pack); max(hand) < card()",
        "let hand = draw(pack, 2); discard(pack, hand[1]); reshuffle(pack); max(hand) < card()",
    ] {
        assert_solved_as_played(&session, query);
    }
}

#[test]
fn an_order_of_turns_from_a_whole_pack_takes_little_work() {
    let session = with_ranks(26);
    let first = |query: &str| {
        let options =
            OddsOptions { budget: Some(100_000_000), never_sample: true, ..Default::default() };
        chances(&session.odds(query, &options).unwrap().points[0])[&Ok(Value::Int(1))].clone()
    };
    let order = "sorted(who for who in [bob, cy, ed, flo, gus] prefer
        if who == bob { max(card_for(who), card_for(who)) } else { card_for(who) })";
    assert_eq!(first(&format!("position({order}, bob)")), "1/3".parse::<RBig>().unwrap());
    // She throws back up to two low cards, and keeps any of the best fifty.
    let chance = |(thrown, chance): (i32, f64), below: i32| {
        let lower = |n: i32| f64::from((below - thrown - n).max(0)) / f64::from(51 - thrown - n);
        chance / 50.0 * (0..5).map(lower).product::<f64>()
    };
    let throws = [(0, 50.0 / 52.0), (1, 100.0 / 2_652.0), (2, 2.0 / 2_652.0)];
    let expected: f64 =
        throws.iter().flat_map(|&it| (2..52).map(move |below| chance(it, below))).sum();
    let found = first(
        "let hers = card_for(ann); if all(hers > card_for(bob) for n in 1..5) { 1 } else { 0 }",
    );
    assert!((found.to_f64_fast() - expected).abs() < 1e-12, "{found}");
}
