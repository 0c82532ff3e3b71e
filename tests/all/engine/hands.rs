//! Hands that are dealt from a deck, and lists that are read without being sorted or searched,
//! against playing every draw.

use super::{assert_solved_as_played, game};

const RULES: &str = "enum Suit { cups, wands }
    record Card { rank: int, suit: Suit }
    deck pack = [Card(1, cups), Card(1, wands), Card(2, cups), Card(2, cups), Card(3, wands), Card(4, cups)]
    field held: [Card] = []
    field speed: int = 0";

/// Each gives `hand`, and a `card` that may be from the same pack.
const DEALS: [&str; 12] = [
    "let card = Card(2, cups); let hand = draw(pack, 4)",
    "let card = Card(2, cups); let hand = draw(pack, 2 + d3)",
    "let card = Card(2, cups); let hand: [Card] = [draw(pack) for i in 1..(5 - d2)]",
    "let card = Card(2, cups); let hand = if d2 == 1 { draw(pack, 4) } else { draw(pack, 2) }",
    "let card = Card(2, cups); let hand = take(draw(pack, 4), 1 + d2)",
    "let card: Card = draw(pack); let hand = draw(pack, 4)",
    "let hand = draw(pack, 4); let card: Card = draw(pack)",
    "let hand = draw(pack, 4); let card: Card = max(draw(pack, 2))",
    "let hand = draw(pack, 4); let card: Card = min(draw(pack, d2))",
    "let hand = draw(pack, 4); let card = hand[2]",
    "ann.held = draw(pack, 4); let hand = ann.held; let card = max(draw(pack, count(c for c in hand if c.rank == 1))) ?? Card(0, cups)",
    "let all = draw(pack, 4); let card = Card(1, wands); let hand = all - [c for c in all if c.suit == wands] + draw(pack, 1)",
];

const READERS: [&str; 20] = [
    "hand",
    "sorted(hand)",
    "(sum(c.rank for c in hand), card)",
    "count(c for c in hand if c > card)",
    "(max(hand), min(hand), max(hand) > card)",
    "(first(hand), last(sorted(hand)))",
    "take(reversed(sorted(hand)), 2)",
    "sum(c.rank for c in drop(sorted(hand), 1))",
    "unique(c.rank for c in hand)",
    "sorted(count(c for c in hand if c.rank == r) for r in unique(c.rank for c in hand))",
    "(card in hand, position(sorted(hand), card))",
    "position(hand, card)",
    "sorted(c for c in hand by c.suit)",
    "best(c for c in hand prefer c.suit)",
    "(count(unique(c.suit for c in hand)), count(pack.pile))",
    "(count(c for c in hand if c.rank == 2), pack.pile)",
    "sorted(hand - [c for c in hand if c.rank < card.rank])",
    "hand - [c for c in hand if c.rank == 2]",
    "require any(c.rank == 4 for c in hand) else \"low\"; count(c for c in hand + [card] if c.suit == cups)",
    "let run = 0; for c in hand { if c.suit == wands { break }; run += c.rank }; run",
];

fn assert_right(query: &str) {
    let session = game(RULES, "[ann]\n[bob]\nspeed = 1\n[cy]\n[di]\nspeed = 1");
    assert_solved_as_played(&session, query);
}

#[test]
fn every_reader_of_every_hand() {
    for deal in DEALS {
        READERS.iter().for_each(|reader| assert_right(&format!("{deal}\n{reader}")));
    }
}

#[test]
fn a_place_in_a_rolled_order() {
    for order in ["by", "prefer"] {
        let sorted = format!(
            "sorted(who for who in Character if who != cy or d2 == 1 {order} d3 + who.speed)"
        );
        for who in ["ann", "bob", "cy", "di"] {
            assert_right(&format!("position({sorted}, {who})"));
            assert_right(&format!("position(reversed({sorted}), {who})"));
        }
    }
}

#[test]
fn a_list_less_some_of_its_own_items() {
    for gone in [
        "x for x in xs if x > 1",
        "x for x in xs if d2 == 1",
        "x for n, x in enumerate(xs) if n > 1",
        "x for x in xs if x == xs[3]",
    ] {
        assert_right(&format!("let xs = [d3, d2, d3]; xs - [{gone}]"));
        assert_right(&format!(
            "let xs = [x for x in [d3, d2, d3, 2, 2, 1] if x < 3]; xs - [{gone}]"
        ));
    }
}

#[test]
fn a_list_that_is_written_at_a_rolled_place() {
    for write in [
        "xs[d3] += d2",
        "xs[d3] = d2",
        "let n = d3; xs[n] = xs[n] * 2 + xs[d2]",
        "if d2 == 1 { xs[d3] -= 1 }",
        "if d2 == 1 { xs[d2] += 1 } else { xs[3] += xs[1] }",
        "let n = d2; xs[n] += 1; xs = reversed(xs)",
    ] {
        for reader in ["xs", "count(x for x in xs if x >= 2)"] {
            assert_right(&format!("let xs = [0, 1, d2]; for i in 1..2 {{ {write} }}; {reader}"));
        }
    }
    assert_right("let xs = [x for x in [0, 1, d2] if x < 2]; xs[d2] += 5; xs");
    assert_right(
        "ann.held = [Card(1, cups), Card(2, cups), Card(3, wands)]
        for i in 1..3 { ann.held[d3].rank += d2 }; ann.held",
    );
}

#[test]
fn the_best_of_those_who_may_be_there() {
    for key in ["-x", "x / 2", "x - 9223372036854775807"] {
        let options = "[x for x in [d3, d3, d3] if x > 1]";
        assert_right(&format!("best(x for x in {options} prefer {key})"));
        assert_right(&format!("choose x in {options} prefer {key} else 0; x"));
    }
}
