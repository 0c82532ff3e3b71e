//! Lists that grow in loops and are kept as totals, against playing every roll.

use super::{assert_solved_as_played, chances, game};
use crate::SimulateOptions;

const RULES: &str = "deck pack = [1, 1, 2, 3, 3, 4]
    record Card { rank: int, red: bool }
    deck cards = [Card(2, true), Card(1, true), Card(2, false), Card(3, true), Card(1, false)]
    field held: [int] = [2]";

/// Each gives `xs`. The turns of `while n < 3 { n += d2 … }` can't be counted off.
const LOOPS: [&str; 12] = [
    "let xs: [int] = []; while n < 3 { n += d2; xs += d3 }",
    "let xs = [d2, 4]; while n < 3 { n += d2; if d2 == 1 { xs += d3 - 2 } }",
    "let xs: [int] = []; while sum(xs) < 5 { xs += 1 + d3 }",
    "let xs = draw(pack, 2); while sum(xs) < 7 { xs += draw(pack) }",
    "let xs = [1]; while count(unique(xs)) == count(xs) { xs += draw(pack) }",
    "let xs: [int] = []; while n < 3 { n += d2; xs += pool((n - 1)d2) }",
    "let xs = [1, 2, 2]; while n < 3 { n += d2; let x = d3; if x in xs { xs -= x } else { xs += x } }",
    "let xs = [3]; while n < 3 { n += d2; xs = if d2 == 1 { [d2] + xs } else { reversed(xs) } }",
    "let xs = [3]; while n < 3 { n += d2; xs = take([d3] + xs, 2) }",
    "let xs: [int] = []; while n < 2 { n += 1; let m = 0; while m < 2 { m += d2; xs += n + m } }",
    "while n < 3 { n += d2; ann.held += d3 }; let xs = ann.held",
    "while n < 3 { n += d2; draw(pack) }; let xs = pack.pile",
];

const READERS: [&str; 14] = [
    "xs",
    "(sum(xs), count(xs))",
    "count(x for x in xs if x >= 2) >= 2",
    "sum(2 - x for x in xs)",
    "(max(xs), min(xs), any(x == 3 for x in xs))",
    "count(x for x in xs if x >= n)",
    "(2 in xs, d3 in xs)",
    "position(xs, 2)",
    "count(unique(x / 2 for x in xs))",
    "sorted(x % 2 for x in xs if x > 1)",
    "[x * 2 for x in xs if x > 1]",
    "first(x for x in xs if x > 1)",
    "sum(d(x + 2) for x in xs if x < 2)",
    "require d2 + 1 in xs + [2] else \"no 3\"; sum(12 / (x + 2) for x in xs)",
];

/// The odds are those of every roll, and a simulation comes near them.
fn assert_right(query: &str, trials: u64) {
    let session = game(RULES, "[ann]");
    let listed = assert_solved_as_played(&session, query);
    if trials > 0 {
        let sample = session.simulate(query, &SimulateOptions { trials, ..Default::default() });
        for (ending, share) in chances(&sample.unwrap().points[0]) {
            let gap = (share - &listed.chances[&ending]).to_f64_fast();
            assert!(
                gap.abs() < 2.5 / (trials as f64).sqrt(),
                "{query}\n{ending:?} is out by {gap}"
            );
        }
    }
}

#[test]
fn every_reader_of_every_growing_list() {
    for (n, grows) in LOOPS.iter().enumerate() {
        for (m, reader) in READERS.iter().enumerate() {
            let trials = if (n + m) % 5 == 0 { 10_000 } else { 0 };
            assert_right(&format!("let n = 0; {grows}\n{reader}"), trials);
        }
    }
}

#[test]
fn cards_that_are_drawn_compared_and_discarded_in_a_loop() {
    for score in [
        "max(hand)",
        "min(hand) > Card(1, true)",
        "sorted(hand)",
        "count(c for c in cards.discards if c.red)",
        "cards.discards",
        "sum(c.rank * count(shuffle(cards.pile)) for c in cards.pile)",
    ] {
        let query = format!(
            "let hand: [Card] = []
            while count(cards.pile) > 2 {{ discard(cards, hand); hand = draw(cards, d2) }}
            {score}"
        );
        assert_right(&query, 10_000);
    }
}

#[test]
fn the_different_faces_of_a_pool() {
    for reader in ["kept", "sum(kept)", "d4 in kept + [d4, d3, d2]", "count(unique(kept + [d4]))"] {
        assert_right(&format!("let kept = unique([d3, d4 - 1, 2, d2]); {reader}"), 0);
    }
}

#[test]
fn a_count_in_a_loop_stops_only_where_nothing_tells() {
    for reader in ["hits >= 2", "hits == 2", "min(hits, 1) + n", "(hits < 1, hits > 3)", "hits"] {
        for until in ["n < 3", "n < 4 and hits < 3", "n < 3 and hits != 1"] {
            let grows = format!("while {until} {{ n += d2; hits += d3 - 1 }}");
            assert_right(&format!("let n = 0; let hits = 0; {grows}; {reader}"), 0);
        }
    }
}
