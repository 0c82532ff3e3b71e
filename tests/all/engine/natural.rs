//! Rules as people write them are solved, within a small budget, and what can't be is sampled.

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{chances, game, session};
use crate::{Answer, Error, Kind, Method, OddsOptions, Session, SimulateOptions, Value};

/// A fiftieth of the usual budget.
const BUDGET: u64 = 200_000_000;

fn odds(session: &Session, query: &str, sweep: Option<&str>) -> Result<Answer, Error> {
    let sweeps = sweep.iter().map(|sweep| sweep.parse().unwrap()).collect();
    session.odds(query, &OddsOptions { budget: Some(BUDGET), sweeps, ..Default::default() })
}

/// The solved mean, with which a simulation agrees.
fn mean(session: &Session, query: &str) -> f64 {
    let solved = odds(session, query, None).unwrap().points.remove(0);
    assert!(!matches!(solved.method, Method::Sampled { .. }), "{query} was sampled");
    let options = SimulateOptions { trials: 20_000, ..Default::default() };
    let sample = session.simulate(query, &options).unwrap().points.remove(0);
    let (exact, sampled) = (chances(&solved), chances(&sample));
    assert!(sampled.keys().all(|ending| exact.contains_key(ending)), "{query}");
    for (ending, chance) in exact {
        let gap = sampled.get(&ending).cloned().unwrap_or_default() - chance;
        assert!(gap.to_f64_fast().abs() < 0.016, "{query}: {ending:?} is out by {gap}");
    }
    solved.mean().unwrap()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found}, not {expected}");
}

#[test]
fn a_pool_that_is_rerolled_in_part_and_counted_twice() {
    let query = "let faces = [if f in [1, 6] { f } else { d6 } for f in pool(14d6)]
        count(f for f in faces if f == 6) + 2 * count(f for f in faces if f == 1)";
    assert_close(mean(&session(), query), 3.0 * 14.0 * (1.0 / 6.0 + 4.0 / 36.0));
}

#[test]
fn sorted_rolls_and_rolling_until_they_qualify() {
    let session = session();
    let highest: f64 = (0..12).map(|below| 1.0 - (f64::from(below) / 12.0).powi(8)).sum();
    assert_close(mean(&session, "reversed(sorted([d12 for i in 1..8]))[1]"), highest);
    // Totals from 27 to 30 come in 35, 15, 5 and 1 ways.
    let rare = "let xs = [0]; while sum(xs) < 27 { xs = sorted([d6 for i in 1..5]) }; sum(xs)";
    assert_close(mean(&session, rare), f64::from(27 * 35 + 28 * 15 + 29 * 5 + 30) / 56.0);
}

#[test]
fn exploding_dice_that_are_sorted_and_then_held_against_a_target() {
    let session = session();
    for target in ["6", "d4 + 3"] {
        let rolls = format!("let need = {target}; let rolls = [d8!! for n in 1..7] + [d6!!]");
        let hits = "for r in take(reversed(sorted(rolls)), 5) if r - 2 >= need";
        let sorted = mean(&session, &format!("{rolls}; count(r {hits})"));
        let plain =
            mean(&session, &format!("{rolls}; min(5, count(r for r in rolls if r >= need + 2))"));
        assert_close(sorted, plain);
    }
}

#[test]
fn a_loop_that_ends_with_its_deck_is_solved_in_fractions() {
    let session = game("deck bag = [1, 1, 2, 3]", "");
    let query = "let total = 0
        while total < 9 { let token = draw(bag); if token == none { break }; total += token + d2 - 1 }
        total";
    super::assert_solved_as_played(&session, query);
    assert_eq!(odds(&session, query, None).unwrap().points[0].method, Method::Exact);
}

const CARDS: &str = "enum Suit { clubs, diamonds, hearts, spades }
    record Card { rank: int, suit: Suit }
    deck pack = [Card(rank, suit) for rank in 2..14 for suit in Suit]";

#[test]
fn a_hand_of_cards() {
    let query = "let hand = [draw(pack) for i in 1..5]; all(c.suit == hand[1].suit for c in hand)";
    assert_close(mean(&game(CARDS, ""), query), 5_148.0 / 2_598_960.0);
}

#[test]
fn large_hands_are_read_in_any_order() {
    let session = game(CARDS, "");
    let quads =
        "any(count(c for c in hand if c.rank == r) == 4 for r in unique(c.rank for c in hand))";
    assert_close(mean(&session, &format!("let hand = draw(pack, 7); {quads}")), 1.0 / 595.0);
    let rolled = mean(&session, &format!("let hand = draw(pack, 3 + 2 * d2); {quads}"));
    assert_close(rolled, (1.0 / 4_165.0 + 1.0 / 595.0) / 2.0);
    assert_close(mean(&session, "max(draw(pack, 13)) == Card(14, spades)"), 0.25);
    assert_close(
        mean(&session, "reversed(sorted(draw(pack, 13)))[2] == Card(14, hearts)"),
        1.0 / 17.0,
    );
    let redraw = "let hand = draw(pack, 5); let junk = [c for c in hand if c.suit != hearts]
        hand -= junk; hand += draw(pack, count(junk)); count(c for c in hand if c.suit == hearts)";
    assert_close(mean(&session, redraw), 75.0 / 34.0);
}

#[test]
fn a_place_among_many_who_roll_for_turn_order() {
    let session = game("", &String::from_iter((0..13).map(|n| format!("[c{n}]\n"))));
    // The six who win ties against c6 make up for the six who lose them.
    assert_close(mean(&session, "position(sorted(c for c in Character prefer d10), c6)"), 7.0);
}

#[test]
fn turn_order_by_cards_that_may_run_out() {
    let rules = "record Card { rank: int, suit: int }
        deck pack = [Card(-1, 2), Card(-1, 1), Card(5, 0)]";
    let query = "let order = [n for (card, n) in sorted((draw(pack), n) for n in 1..4)]
        10 * order[1] + order[4]";
    assert_close(mean(&game(rules, ""), query), 42.0);
}

#[test]
fn a_hand_that_grows_until_it_is_worth_enough() {
    let session = game(CARDS, "");
    let grow = "let hand: [Card] = []
        while sum(min(c.rank, 10) for c in hand) < 25 { hand += draw(pack) ?? Card(2, clubs) }";
    assert!(mean(&session, &format!("{grow}; count(hand)")) > 3.0);
    // The first card is any card, so the order must be kept where it is read.
    let first = "let hand: [Card] = []
        while sum(c.rank for c in hand) < 14 { hand += draw(pack) }
        hand[1].rank";
    assert_close(mean(&session, first), 8.0);
    // Each of the 48 other cards comes before all four aces one time in five.
    let dig = "let dug = 0; let card: Card = draw(pack)
        while card.rank < 14 { card = draw(pack); dug += 1 }
        dug";
    assert_close(mean(&session, dig), 48.0 / 5.0);
    assert_eq!(odds(&session, dig, None).unwrap().points[0].method, Method::Exact);
}

#[test]
fn a_fight_with_rolled_turn_order_among_bystanders() {
    let rules = "track hp: 0..12 = 12
        rule fight(a: Character, b: Character) -> bool {
          let order = [who for (roll, who) in sorted([(d20, c) for c in [a, b]])]
          while a.hp > 0 and b.hp > 0 {
            for who in order {
              let foe = if who == a { b } else { a }
              if who.hp > 0 and d20 > 8 { foe.hp -= d8 }
            }
          }
          a.hp > 0
        }";
    let cast = String::from_iter((0..300).map(|n| format!("[c{n}]\n")));
    let session = game(rules, &cast);
    // A tie goes by the sheets' order, so whoever has it has one side of both fights.
    let (first, second) = (mean(&session, "fight(c7, c250)"), mean(&session, "fight(c250, c7)"));
    assert_close(first + second, 1.0);
    assert!(first > 0.5);
    assert_close(mean(&session, "for c in Character { c.hp -= d2 }; c0.hp"), 10.5);
    assert_close(mean(&session, "c9.hp = 0; pick(Character).hp"), 12.0 * 299.0 / 300.0);
}

#[test]
fn a_whole_sheet_that_is_rolled_until_it_qualifies() {
    let rules = "attribute arm, eye, leg, wit: 3..18 = 10";
    let query = "while true {
          for stat in Attribute { pc[stat] = 3d6 }
          if sum(pc[stat] for stat in Attribute) % 2 == 0 { break }
        }
        [pc[stat] for stat in Attribute][d4]";
    // 3d6 is as often odd as even, so the other three leave any one score as it was.
    assert_close(mean(&game(rules, "[pc]"), query), 10.5);
}

#[test]
fn two_dice_that_are_compared_and_short_branches_that_write() {
    let query = "while ann.harm < 5 and bob.luck < 4 {
          let hot = d6; let cold = d4
          let swing = if hot < cold { hot } else if cold < hot { -cold } else { 0 }
          if swing > 0 { ann.harm += 1 } else if swing < -2 { bob.luck += 1 }
        }
        10 * ann.harm + bob.luck";
    assert!(mean(&session(), query) > 20.0);
}

#[test]
fn rounds_are_counted_past_a_refusal_and_into_a_record() {
    let session = game("resource grit: 0..9 = 2", "[ann]");
    let fight = "let rounds = 0; let harm = 0
        while harm < 6 { rounds += 1; if d20 == 1 { ann.grit -= 1 }; if d4 == 1 { harm += d3 } }";
    for answer in ["rounds", "(harm > 6, rounds + harm, ann.grit)"] {
        let query = format!("{fight}; {answer}");
        let [counted, plain] = [false, true].map(|unoptimised| {
            let options = OddsOptions { unoptimised, float: true, ..Default::default() };
            chances(&session.odds(&query, &options).unwrap().points[0])
        });
        assert!(counted.keys().any(Result::is_err));
        for (ending, chance) in plain {
            let gap = counted.get(&ending).cloned().unwrap_or_default() - chance;
            assert!(gap.to_f64_fast().abs() < 1e-12, "{answer}: {ending:?} is out by {gap}");
        }
    }
    // With the count in its states, this has a hundred times as many.
    let long = "let rounds = 0; let a = 0; let b = 0
        while a < 40 and b < 40 { rounds += 1; if d6 == 1 { a += d2 }; if d6 == 1 { b += d2 } }
        (a > b, rounds)";
    assert_eq!(odds(&session, long, None).unwrap().points[0].method, Method::Bounded);
}

#[test]
fn writes_by_a_rolled_key() {
    let query = "for term in 1..2 { ann[knack()] += 1; bob[knack()] -= 1 }; ann.wits";
    assert_close(mean(&session(), query), 4.0);
}

#[test]
fn each_point_of_a_sweep_is_solved_or_sampled_by_itself() {
    let query = "let seen = [(n)d[1..3] * d1000 for i in 1..n]; count(x for x in seen if x * 7 % 997 > sum(seen) % 991)";
    let answer = odds(&session(), query, Some("n=1,9")).unwrap();
    assert_eq!(answer.points[0].method, Method::Exact);
    assert!(matches!(answer.points[1].method, Method::Sampled { .. }));
}

#[test]
fn an_error_is_reported_though_the_answer_has_no_need_of_it() {
    let session = session();
    // The first is rare, and found for certain. The second is too costly for that.
    for unneeded in [
        "ann.harm += 6 / (4d20 - 4)",
        "let xs = [d1000 for i in 1..9]; ann.harm += 6 / ((sum(x * x for x in xs) * xs[1] + xs[2]) % 9)",
    ] {
        let error = odds(&session, &format!("{unneeded}; d6"), None).unwrap_err();
        assert_eq!(error.kind(), Kind::Runtime, "{unneeded}");
    }
    let safe = odds(&session, "ann.harm += 6 / (4d20 - 3); d2", None).unwrap();
    assert_eq!(chances(&safe.points[0])[&Ok(Value::Int(1))], RBig::ONE / RBig::from(2));
}

#[test]
fn hands_that_change_a_card_at_a_time_simulate_as_they_solve() {
    let query = "let total = 0
        while total < 9 {
          let omen = draw(omens)
          ann.hand = ann.hand + [omen]
          discard(omens, omen)
          if count(ann.hand) > 2 { total += ann.hand[1]; ann.hand = drop(ann.hand, 1) }
          if count(omens.pile) == 0 { reshuffle(omens) }
        }
        total + count(ann.hand)";
    assert!(mean(&session(), query) > 11.0);
}

#[test]
fn answers_too_large_to_keep_are_refused() {
    let options = SimulateOptions { trials: 1_000, ..Default::default() };
    let error = session().simulate("[n for n in 1..90000] + [d1000000]", &options).unwrap_err();
    assert!(error.to_string().contains("more different answers than can be kept"), "{error}");
}

#[test]
fn a_pile_that_was_set_aside_is_whole_after_more_draws() {
    let session = game("deck cards = 1..20", "");
    // Each pile is drawn from again after a shorter one was made from it.
    let query = "draw(cards); let long = cards.pile; draw(cards); let short = cards.pile
        draw(cards); cards.pile = long; draw(cards); cards.pile = short; draw(cards)";
    assert_close(mean(&session, query), 10.5);
    let whole = "for i in 1..(d2 + 1) { discard(cards, draw(cards)) }; let kept = cards.discards
        discard(cards, draw(cards)); cards.discards = kept; discard(cards, 100)
        sum(cards.discards) > 100 and count(cards.discards) == count(kept) + 1";
    assert_close(mean(&session, whole), 1.0);
}

#[test]
fn tuples_sort_by_their_parts_however_large_the_first_is() {
    let session = session();
    for scale in [1_i64, -1, 1 << 40, -(1 << 61)] {
        // The second is first if its roll is lower, or as low with a lower die after it.
        let pairs = format!("[({scale} * d3, d2, n) for n in 1..3 if n < 3 or d2 == 3]");
        let first = |list: &str| mean(&session, &format!("let (_, _, n) = {list}[1]; n"));
        assert_close(first(&format!("sorted({pairs})")), 1.0 + 5.0 / 12.0);
        assert_close(first(&format!("reversed(sorted({pairs}))")), 2.0 - 5.0 / 12.0);
    }
}

#[test]
fn a_set_of_rolls_that_is_made_again_until_it_qualifies() {
    let session = session();
    let rolling = |dice: &str, least: i32, asked: &str| {
        format!(
            "let scores = {dice}
            while sum(scores) < {least} or count(s for s in scores if s > 2) < 2 {{ scores = {dice} }}
            {asked}"
        )
    };
    let best = mean(&session, &rolling("[4d6kh3 for i in 1..6]", 70, "max(scores)"));
    assert!((16.0..17.0).contains(&best), "{best}");

    // Rolling again until it qualifies is rolling once, given that it does.
    let dice = "[d4 for i in 1..3]";
    for asked in [
        "max(scores)",
        "scores",
        "(scores[1] - scores[3], sum(scores))",
        "scores[2] + d4 * min(scores)",
        "let n = 0; while n < scores[1] + scores[2] { n += d3 }; n",
    ] {
        let once = format!(
            "let scores = {dice}; given sum(scores) >= 9 and count(s for s in scores if s > 2) >= 2; {asked}"
        );
        let [looped, once] = [rolling(dice, 9, asked), once]
            .map(|query| chances(&odds(&session, &query, None).unwrap().points[0]));
        assert_eq!(looped, once, "{asked}");
    }
    // A loop that is never entered leaves the values as they were.
    let sometimes = "let a = 7; let b = d2; let more = d2 == 1
        while more { a = d4; b = d4; more = a == b }
        a * b";
    assert_close(mean(&session, sometimes), (10.5 + 70.0 / 12.0) / 2.0);
}

#[test]
fn rerolling_the_dice_that_match_no_other() {
    let rules = "rule rite(n: int) -> int {
          let faces = pool((n)d6)
          let after = [if count(y for y in faces if y == x) > 1 { x } else { d6 } for x in faces]
          max(count(y for y in after if y == x) for x in after)
        }";
    let session = game(rules, "");
    assert!(mean(&session, "rite(10)") > mean(&session, "rite(8)"));
    // A point that is too big keeps no other from being solved.
    let points = odds(&session, "rite(n)", Some("n=8,40")).unwrap().points;
    assert_close(points[0].mean().unwrap(), 612_646.0 / 177_147.0);
    assert!(matches!(points[1].method, Method::Sampled { .. }));
}

#[test]
fn long_lists_that_are_built_in_a_loop_simulate_as_they_solve() {
    let session = session();
    let nested = |length| {
        format!("let extra = d3; let rows = [[i + j for j in 1..(i % 3)] for i in 1..({length} + extra)]
            sum(sum(row) for row in take(rows, {length}))")
    };
    let expected = |length| (1..=length).flat_map(|i| (1..=i % 3).map(move |j| i + j)).sum::<u32>();
    for length in [40, 1_500] {
        let options = SimulateOptions { trials: 3, ..Default::default() };
        let sample = session.simulate(&nested(length), &options).unwrap().points.remove(0);
        assert_close(sample.mean().unwrap(), expected(length).into());
    }
    let begun = "let side = d2; [if i < 3 { 7 } else { i * side } for i in 1..(40 + d2)][d4]";
    assert_close(mean(&session, begun), (7.0 + 7.0 + 4.5 + 6.0) / 4.0);
    assert_close(mean(&session, "position(shuffle([i for i in 1..12]), 5) == 1"), 1.0 / 12.0);
}

#[test]
fn dice_that_are_worked_out_simulate_as_they_solve() {
    assert!(mean(&session(), "(3 + d2)d6!!kh(d2) > 9") > 0.0);
    assert_close(mean(&session(), "(d3)d(d2 * 100)"), 151.0);
}

#[test]
fn keeping_the_commonest_face_and_rerolling_the_rest_twice() {
    let query = "let hand = pool(7d4)
        for again in 1..2 {
          let face = best(f for f in 1..4 prefer (count(x for x in hand if x == f), f))
          hand = [if x == face { x } else { d4 } for x in hand]
        }
        max(count(x for x in hand if x == f) for f in 1..4)";
    // Only the size of the largest set matters, from one roll to the next.
    let mut sizes = [0.0; 8];
    sizes[0] = 1.0;
    for _ in 0..3 {
        let before = std::mem::take(&mut sizes);
        for (kept, chance) in before.into_iter().enumerate() {
            let rolls = 1 << (2 * (7 - kept));
            for roll in 0..rolls {
                let mut counts = [kept, 0, 0, 0];
                (0..7 - kept).for_each(|die| counts[roll >> (2 * die) & 3] += 1);
                sizes[counts.into_iter().max().unwrap()] += chance / rolls as f64;
            }
        }
    }
    let expected = (0..).zip(sizes).map(|(size, chance)| f64::from(size) * chance).sum();
    assert_close(mean(&session(), query), expected);
}

#[test]
fn dice_that_cancel_one_for_one() {
    // Each different roll of so many d8s, as how many show each face, with its chance.
    let rolls = |dice| {
        (1..=8).combinations_with_replacement(dice).map(move |faces: Vec<usize>| {
            let mut shown = [0; 9];
            let orders = (1..).zip(faces).map(|(n, face)| {
                shown[face] += 1;
                f64::from(n) / shown[face] as f64 / 8.0
            });
            let chance: f64 = orders.product();
            (shown, chance)
        })
    };
    let best_two = |own: &[usize; 9], other: &[usize; 9]| -> usize {
        let left = |face: usize| std::iter::repeat_n(face, own[face].saturating_sub(other[face]));
        (1..=8).rev().flat_map(left).take(2).sum()
    };
    let (theirs, mut expected) = (Vec::from_iter(rolls(5)), 0.0);
    for ((a, p), (b, q)) in rolls(6).cartesian_product(&theirs) {
        expected += p * q * (best_two(&a, b) as f64 - best_two(b, &a) as f64);
    }
    for cancel in [
        "for die in ours { if die in theirs { ours -= die; theirs -= die } }",
        "let all = ours; ours -= theirs; theirs -= all",
    ] {
        let query = format!(
            "let ours = pool(6d8); let theirs = pool(5d8); {cancel}
            sum(take(ours, 2)) - sum(take(theirs, 2))"
        );
        assert_close(mean(&session(), &query), expected);
    }
}

#[test]
fn wounds_at_rolled_locations() {
    let session = game("field wounds: [int] = [0, 0, 0, 0, 0, 0]", "[ann]");
    let query = "for i in 1..10 { ann.wounds[d6] += d4 }; count(w for w in ann.wounds if w >= 2)";
    // A location is spared if it is never hit, or once for 1.
    let spared = (5.0_f64 / 6.0).powi(10) + 10.0 / 24.0 * (5.0_f64 / 6.0).powi(9);
    assert_close(mean(&session, query), 6.0 * (1.0 - spared));
}

#[test]
fn the_far_corners_of_several_exploding_dice_are_cut_off_and_counted() {
    let session = session();
    let by_hand = "let all: [int] = []
        for i in 1..4 {
          let face = d6; let total = face
          while face == 6 { face = d6; total += face }
          all += total
        }
        sum(take(reversed(sorted(all)), 3))";
    let [cut, whole] = [by_hand, "4d6!!kh3"].map(|it| odds(&session, it, None).unwrap());
    let (cut, whole) = (&cut.points[0], &whole.points[0]);
    assert!(cut.unresolved > 1e-17 && cut.unresolved <= cut.error && cut.error < 1e-12, "{cut:?}");
    let found = chances(cut);
    for (ending, chance) in chances(whole) {
        let gap = found.get(&ending).cloned().unwrap_or_default() - chance;
        assert!(gap.to_f64_fast().abs() <= cut.error + whole.error, "{ending:?} is out by {gap}");
    }
}

#[test]
fn conditions_that_come_and_go_simulate_as_they_solve() {
    let rules = "enum State { dazed, cut }\nfield states: [State]";
    let query = "let hits = 0
        while hits < 4 {
          let who = pick([ann, bob])
          if dazed in who.states { who.states -= dazed } else { who.states += pick(State) }
          if d2 == 1 { who.states -= cut }
          hits += d2
        }
        10 * count(ann.states) + count(bob.states)";
    assert!(mean(&game(rules, "[ann]\n[bob]"), query) > 0.0);
}

#[test]
fn a_rare_condition_keeps_the_far_corners() {
    let query = "let all: [int] = []
        for i in 1..3 {
          let face = d10; let total = face
          while face == 10 { face = d10; total += face }
          all += total
        }
        let best = sum(take(reversed(sorted(all)), 2))
        given best >= 140
        best / 10";
    let point = odds(&session(), query, None).unwrap().points.remove(0);
    assert!(point.method == Method::Bounded && point.unresolved < 1e-6, "{point:?}");
}

#[test]
fn a_pool_that_explodes_wave_by_wave() {
    let query = "let wave = pool(8d10); let faces = wave
        while 10 in wave { wave = pool((count(f for f in wave if f == 10))d10); faces += wave }
        count(f for f in faces if f >= 8)";
    assert_close(mean(&session(), query), 8.0 * 0.3 / 0.9);
}

#[test]
fn rolling_until_every_face_has_come_up() {
    let query = "let seen: [int] = []; let rolls = 0
        while count(seen) < 8 { let f = d8; rolls += 1; if f not in seen { seen += f } }
        rolls";
    assert_close(mean(&session(), query), (1..=8).map(|left| 8.0 / f64::from(left)).sum());
}

#[test]
fn keeping_one_of_each_face_and_rolling_the_rest_again() {
    let query = "let faces = pool(7d8)
        for again in 1..2 { let kept = unique(faces); faces = kept + pool((7 - count(kept))d8) }
        let run = 0
        while run + 1 in faces { run += 1 }
        run";
    // The chance of holding so many different faces. Any set of that size is as likely as another.
    let mut held = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for _ in 0..3 {
        let before = std::mem::take(&mut held);
        for (kept, chance) in before.into_iter().enumerate() {
            let mut own = [0.0; 9];
            own[kept] = chance;
            for _ in kept..7 {
                for n in (0..8).rev() {
                    own[n + 1] += own[n] * (8 - n) as f64 / 8.0;
                    own[n] *= n as f64 / 8.0;
                }
            }
            held.iter_mut().zip(own).for_each(|(sum, more)| *sum += more);
        }
    }
    let run = |(kept, chance): (usize, f64)| chance * kept as f64 / (9 - kept) as f64;
    assert_close(mean(&session(), query), held.into_iter().enumerate().map(run).sum());
}

#[test]
fn the_best_suit_of_a_hand() {
    let query =
        "let hand = draw(pack, 7); max(sum(c.rank for c in hand if c.suit == s) for s in Suit)";
    let holdings = Vec::from_iter((2..=14).powerset().map(|it| (it.len(), it.iter().sum::<u32>())));
    let at_most = |most: u32| {
        let sizes = holdings.iter().filter(|it| it.0 <= 7 && it.1 <= most).counts_by(|it| it.0);
        let hands = std::iter::repeat_n(Vec::from_iter(sizes), 4).multi_cartesian_product();
        let hands = hands.filter(|suits| suits.iter().map(|it| it.0).sum::<usize>() == 7);
        hands.map(|suits| suits.iter().map(|it| it.1 as f64).product::<f64>()).sum::<f64>()
    };
    let expected = (0..77).map(|most| 1.0 - at_most(most) / 133_784_560.0).sum();
    assert_close(mean(&game(CARDS, ""), query), expected);
}

#[test]
fn a_pool_whose_size_varies_is_pushed_and_then_searched() {
    let query = "let stress = 2; let hits = 0
        for turn in 1..4 {
          let faces = pool((3 + stress)d6)
          if 6 not in faces { faces = [if x == 1 { x } else { d6 } for x in faces] + [d6] }
          if 1 in faces { stress += 1 }
          hits += count(x for x in faces if x == 6)
        }
        hits";
    let (mut sizes, mut expected) = ([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0], 0.0);
    for _ in 0..4 {
        for (size, chance) in std::mem::take(&mut sizes).into_iter().enumerate().take(9) {
            let of = |sixths: f64| (sixths / 6.0).powi(size as i32);
            expected += chance * (size as f64 / 6.0 + of(5.0) * (0.8 * size as f64 + 1.0) / 6.0);
            let calm = of(5.0) - of(4.0) + of(4.0) * of(5.0) * 5.0 / 6.0;
            sizes[size] += chance * calm;
            sizes[size + 1] += chance * (1.0 - calm);
        }
    }
    assert_close(mean(&session(), query), expected);
}

#[test]
fn large_pools_that_cancel_are_shared_out_in_step() {
    let query = "let (ours, theirs) = (pool(8d10), pool(8d10))
        for die in ours { if die in theirs { ours -= die; theirs -= die } }
        (first(ours) ?? 0) - (first(theirs) ?? 0)";
    assert_close(mean(&session(), query), 0.0);
}

#[test]
fn a_swept_list_of_exploding_dice_with_a_modifier_on_each() {
    for (list, change) in [("reversed(sorted(rolls))", "- 2"), ("sorted(rolls)", "+ 2")] {
        let query = format!(
            "let rolls = [d8!! for n in 1..k] + [d6!!]; count(r for r in take({list}, k) if r {change} >= 6)"
        );
        let answer = odds(&session(), &query, Some("k=1..5")).unwrap();
        assert!(answer.points.iter().all(|it| !matches!(it.method, Method::Sampled { .. })));
        let alone = mean(&session(), &format!("let k = 4; {query}"));
        assert_close(answer.points[3].mean().unwrap(), alone);
    }
}

#[test]
fn pools_that_drop_their_ties() {
    let query = |pools: &str| {
        format!(
            "let (x, y) = {pools}
            while count(x) > 0 and count(y) > 0 and x[1] == y[1] {{ x = drop(x, 1); y = drop(y, 1) }}
            let (mine, theirs) = (first(x) ?? 0, first(y) ?? 0)
            count(f for f in x if f > theirs) - count(f for f in y if f > mine)"
        )
    };
    super::assert_solved_as_played(&session(), &query("(pool(4d3), pool(3d3))"));
    assert_close(mean(&session(), &query("(pool(4d10), pool(4d10))")), 0.0);
}

#[test]
fn copies_that_follow_a_counter_and_are_dismissed_together() {
    let rules = "track hp: 0..9 = 2
        rule brawl(foes: [Character]) -> int {
          let blows = 0
          while any(f.hp > 0 for f in foes) { for f in foes { f.hp -= d2; blows += 1 } }
          blows
        }";
    let query = "let seen = 0
        for n in 1..3 {
          let foes = copies(rat, d2) + copies(bat, n - 1)
          seen += brawl(foes)
          dismiss([f for f in foes if f != foes[1]])
        }
        seen + 100 * count(Character)";
    let session = super::game(rules, "[rat]\n[bat]");
    assert_eq!((mean(&session, query) / 100.0).floor(), 5.0);
}

#[test]
fn two_crowds_that_a_loop_copies_from_sort_as_they_were_made() {
    let session = super::game("field size: int = 1", "[rat]\n[bat]\nsize = 2");
    let sizes = "let number = 0; for who in order { number = 3 * number + who.size }; number";
    for order in [
        "sorted([a, b, c, bat])",
        "[]; let all = [a]; while count(all) < 4 and d2 == 1 { all += pick([b, c]) }; order = sorted(all)",
        "first(sorted([[a, c], [b]]))",
        "[who for (roll, who) in reversed(sorted([(d2, who) for who in [c, a, b]]))]",
        "[max(a, c), min(b, c), if first([a]) < b { rat } else { bat }]",
    ] {
        let query = format!(
            "let (a, b, c, turns) = (rat, rat, rat, 0)
            while turns < 3 and d4 > 1 {{
              a = b; b = c
              c = copies(if d2 == 1 {{ rat }} else {{ bat }}, 1)[1]
              if d2 == 1 {{ dismiss([c]) }}
              turns += 1
            }}
            let order: [Character] = {order}; {sizes}"
        );
        super::assert_simulated_as_played(&session, &query);
    }
}

#[test]
fn many_keys_go_through_a_region_together() {
    let query = |refusal: &str| {
        format!(
            "let (a, b) = (d12, d12)
            let kept = d2 + if a > b {{ d2 }} else {{ 0 }}
            for turn in 1..3 {{ a = (a * d2 + b) % 7; b = (a + b) % 5; {refusal} }}
            (a + b) * kept"
        )
    };
    for refusal in ["", "require a != 5 else \"five\""] {
        super::assert_solved_as_played(&session(), &query(refusal));
    }
}

/// Every state of this loop leads to every other. Elimination would take 2,000³ steps.
#[test]
fn a_loop_whose_states_all_lead_to_one_another() {
    let query = "let place = 1; while d4 > 1 { place = (3 * place + d6) % 2003 }; place % 3";
    let (mut now, mut ends) = (vec![0.0; 2003], [0.0; 3]);
    now[1] = 1.0;
    for _ in 0..140 {
        // Each turn is added up by itself, or rounding would swallow its small chances.
        (0..3).for_each(|end| ends[end] += now[end..].iter().step_by(3).sum::<f64>() / 4.0);
        for (place, chance) in std::mem::replace(&mut now, vec![0.0; 2003]).into_iter().enumerate()
        {
            (1..=6).for_each(|roll| now[(3 * place + roll) % 2003] += chance / 8.0);
        }
    }
    let point = odds(&session(), query, None).unwrap().points.remove(0);
    assert_eq!((point.method, point.outcomes.len()), (Method::Bounded, 3));
    for (outcome, chance) in point.outcomes.iter().zip(ends) {
        assert!((outcome.chance.probability() - chance).abs() < 1e-13, "{outcome:?}, not {chance}");
    }
}

#[test]
fn dice_that_are_not_yet_rolled_order_by_size() {
    let query = "sorted([dice(d10), dice(2d6), dice(d8!), dice(d12), dice(d4), dice(d8)])
        == [dice(d4), dice(d8), dice(d8!), dice(d10), dice(d12), dice(2d6)]";
    assert_close(mean(&session(), &query.replace('\n', " ")), 1.0);
}
