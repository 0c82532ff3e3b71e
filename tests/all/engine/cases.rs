//! Queries whose answers are known, or that stand for a way of going wrong.

use dashu_ratio::RBig;

use super::{brute, chances, session};
use crate::{Distribution, Error, Kind, OddsOptions, Value};

fn solve(query: &str, options: OddsOptions) -> Result<Distribution, Error> {
    let answer = session().odds(query, &OddsOptions { never_sample: true, ..options });
    answer.map(|mut answer| answer.points.remove(0))
}

fn odds(query: &str) -> Result<Distribution, Error> {
    solve(query, OddsOptions::default())
}

fn best(query: &str, unoptimised: bool) -> Distribution {
    solve(query, OddsOptions { best: Some("ann".into()), unoptimised, ..Default::default() })
        .unwrap()
}

fn mean(point: &Distribution) -> f64 {
    point.mean().unwrap()
}

#[test]
fn best_play_is_solved_through_loops_and_refusals() {
    // Rolling on gains 20/6 and risks a sixth of the pot, so it pays below 20.
    let pig = "let pot = 0
        while true {
          choose more \"?\" by ann in [false, true] where not more or pot < 40
          if not more { break }
          let roll = d6
          if roll == 1 { pot = 0; break }
          pot += roll
        }
        pot";
    let mut worth = Vec::from_iter((0..50).map(f64::from));
    (0..20).rev().for_each(|pot| worth[pot] = worth[pot + 2..pot + 7].iter().sum::<f64>() / 6.0);
    assert!((mean(&best(pig, false)) - worth[0]).abs() < 1e-12);

    let patient = "let x = d6
        while true { choose again \"?\" by ann in [false, true]; if not again { break }; x = d6 }
        x";
    let odds = best(patient, false);
    assert_eq!(chances(&odds), [(Ok(Value::Int(6)), RBig::ONE)].into());
    assert_eq!(odds.best.unwrap().decisions[0].best, Value::Bool(true));

    // Each point of luck is best kept for a roll that it can save, however many turns have passed.
    let lasting = "let turns = 0
        while ann.harm < 2 {
          turns += 1
          let roll = d4
          choose saved \"?\" by ann in 0..min(1, ann.luck)
          ann.luck -= saved
          if roll + saved <= 2 { ann.harm += 1 }
        }
        turns + 10";
    let (counted, plain) = (best(lasting, false), best(lasting, true));
    assert!((mean(&counted) - mean(&plain)).abs() < 1e-9 && mean(&counted) > 15.0);
    for (ending, chance) in chances(&plain).into_iter().take(20) {
        assert!((&chances(&counted)[&ending] - chance).to_f64_fast().abs() < 1e-12);
    }
    let default = counted.best.unwrap().default_mean().unwrap();
    assert!((default - mean(&self::odds(lasting).unwrap())).abs() < 1e-9);

    // Being refused after a low roll would raise the mean of the rest, but it is not a move.
    let picky =
        "let x = d6; choose keep \"?\" by ann in [false, true]; require keep else \"no\"; x";
    let odds = best(picky, false);
    assert!(odds.refused.is_empty() && (mean(&odds) - 3.5).abs() < 1e-12);
}

#[test]
fn loops_with_cycles_have_their_known_answers() {
    let ruin = odds("let x = 3; while x in 1..9 { x += 2 * d2 - 3 }; x").unwrap();
    assert_eq!(chances(&ruin)[&Ok(Value::Int(10))], RBig::from(3) / RBig::from(10));

    let waiting = odds("let n = 1; while d20 != 20 { n += 1 }; n").unwrap();
    assert!((mean(&waiting) - 20.0).abs() < 1e-9);
    assert!(waiting.unresolved > 0.0 && waiting.error < 1e-12);

    let trap = odds("let x = d3; while x != 1 { x = if x == 2 { d3 } else { 3 } }; 0");
    assert_eq!(trap.unwrap_err().kind(), Kind::Runtime);
}

#[test]
fn an_error_counts_only_on_a_path_that_is_taken() {
    for safe in [
        "let x = d3 - 1; if x != 0 { 6 / x } else { 0 }",
        "let x = d3 - 1; require x != 0 else \"zero\"; 6 / x",
        "let x = d2; if x == 1 { 9223372036854775806 + x } else { 0 }",
        "let x = d2; let y = d2; require x + y < 4 else \"high\"; narrow(5 * x + y - 2)",
    ] {
        assert!(odds(safe).is_ok(), "{safe}");
    }
    for unsafe_query in [
        "6 / (d3 - 1) >= 0",
        "narrow(d10) > 0",
        "9223372036854775806 + d2 > 0",
        "(d2 - 2)d6",
        "[1, 2][d3]",
    ] {
        assert_eq!(odds(unsafe_query).unwrap_err().kind(), Kind::Runtime, "{unsafe_query}");
    }
}

#[test]
fn a_path_is_counted_under_the_first_refusal_that_it_meets() {
    for query in [
        "let xs = pool(3d2); if d2 == 2 { for x in xs { require false else \"a\" }; require false else \"b\" }; 1",
        "let x = d4; let y = d4; require y > 1 else \"a\"; require x > 2 else \"b\"; require y > 3 else \"c\"; x",
    ] {
        let listed = brute::list_rolls(&session(), query, 1_000);
        assert_eq!(chances(&odds(query).unwrap()), listed.chances, "{query}");
    }
}

#[test]
fn nothing_runs_ahead_of_the_require_that_guards_it() {
    let guarded = "let x = d3 - 2; require x + d2 > 1 else \"no\"; let n = 0";
    for rest in [
        "while x != 0 { x -= 1; n += 1 }; n",
        "while x != 0 { x -= d2; x = if x == -1 { 0 } else { x }; n = 1 }; n",
        "for step in 1..(if x < 0 { 9000000000 } else { 2 }) { n += step }; n",
        "(if x < 0 { 900000 } else { 1 })d6",
        "require d2 == 1 else \"other\"; while x != 0 { x -= 1; n += 1 }; n",
        "for turn in 1..d2 { let y = x - d2 + 1; require y + d2 > 1 else \"no\"; while y != 0 { y -= 1; n += 1 } }; n",
    ] {
        let query = format!("{guarded}; {rest}");
        let odds = solve(&query, OddsOptions { budget: Some(10_000_000), ..Default::default() });
        let listed = brute::list_rolls(&session(), &query, 1_000);
        assert_eq!(chances(&odds.unwrap()), listed.chances, "{rest}");
    }
}

#[test]
fn too_many_states_give_no_answer_rather_than_a_wrong_one() {
    let options = OddsOptions { budget: Some(1_000_000), ..Default::default() };
    assert_eq!(solve("(d100, d100, d100, d100, d100)", options).unwrap_err().kind(), Kind::Limit);
}

#[test]
fn a_refusal_in_the_words_of_an_explanation_counts_in_the_odds() {
    let rules = r#"ruleset r
        rule rank_of(n: int) { require n > 2 else "unranked"; n }
        rule heading(n: int) { say "Rank {rank_of(n)}"; n }
        rule direct() { let n = d6; say "Rank {rank_of(n)}"; n > 4 }
        rule nested() { let n = d6; note "rank", "{heading(n)}" when n != 1; n > 4 }"#;
    let session = crate::tests::support::session(rules, "");
    let sixths = |n: u8| RBig::from(n) / RBig::from(6);
    for (query, refused) in
        [("direct()", 2), ("nested()", 1), ("let n = d6; say \"{rank_of(n)}\"; n > 4", 2)]
    {
        let answer = session.odds(query, &OddsOptions::default()).unwrap();
        let found = chances(&answer.points[0]);
        assert_eq!(found[&Ok(Value::Bool(true))], sixths(2), "{query}");
        assert_eq!(found[&Ok(Value::Bool(false))], sixths(4 - refused), "{query}");
        let fails = |face: &i64| {
            let play = crate::Play { dice: Some(vec![*face]), ..Default::default() };
            session.clone().roll(query, play).is_err()
        };
        assert_eq!((1..=6).filter(fails).count(), usize::from(refused), "{query}");
    }
}

#[test]
fn an_error_in_the_words_of_an_explanation_is_reported() {
    let rules = r#"ruleset r
        rule share(n: int) = 10 / (n - 1)
        rule said() { let n = d100; say "{10 / (n - 1)}"; n }
        rule noted() { let n = d100; note "share", "{share(n)}"; n }
        rule guarded() { let n = d100; note "large" when share(n) > 2; n }
        rule huge() { let n = d100; say "{n * 9223372036854775807}"; n }
        rule asked() { let n = d100; choose side "Take {share(n)}?" in [1, 2]; n + side }
        rule stepped(n: int) = n
        after stepped as "a share of {share(n)}" { result += 1 }
        rule safe() { let n = d100; note "share", "{share(n)}" when n > 1; n }"#;
    let session = crate::tests::support::session(rules, "");
    for query in ["said()", "noted()", "guarded()", "huge()", "asked()", "stepped(d100)"] {
        let solved = session.odds(query, &OddsOptions::default());
        let sampled = session.simulate(query, &Default::default());
        for answer in [solved, sampled] {
            assert_eq!(answer.map(drop).map_err(|it| it.kind()), Err(Kind::Runtime), "{query}");
        }
    }
    let safe = session.odds("safe()", &OddsOptions::default()).unwrap();
    assert_eq!(safe.points[0].outcomes.len(), 100);
}
