//! Odds, simulation and best play, against every roll of the playing machine and each other.
//!
//! `programs` writes random queries over the game in `trial/`, `brute` plays them on every roll,
//! and `generated` holds the engine to that. `ASTRAGAL_PROGRAMS=5000` tries more of them, and
//! `ASTRAGAL_PROGRAMS=71..72` only one.

mod advice;
mod brute;
mod cases;
mod fights;
mod generated;
mod hands;
mod natural;
mod orders;
mod programs;
mod questions;
mod ranks;
mod sheet_lists;
mod totals;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dashu_ratio::RBig;

use crate::{Chance, Distribution, Memory, OddsOptions, Ruleset, Session, Setup};
use brute::{Ending, Listed};

static TRIAL: LazyLock<Ruleset> = LazyLock::new(|| {
    let files = Memory::default()
        .with("trial/trial.rules", include_str!("trial/trial.rules"))
        .with("trial/trial.rhai", include_str!("trial/trial.rhai"))
        .with("trial/cast.toml", include_str!("trial/cast.toml"));
    Ruleset::load(&files, "./trial").unwrap_or_else(|error| panic!("{}", error.render(false)))
});

fn session() -> Session {
    TRIAL.start(&Setup::default()).unwrap()
}

fn game(rules: &str, cast: &str) -> Session {
    let files = Memory::default()
        .with("game/game.rules", format!("ruleset game\n{rules}"))
        .with("game/cast.toml", cast);
    let rules = Ruleset::load(&files, "./game").unwrap_or_else(|it| panic!("{}", it.render(false)));
    rules.start(&Setup::default()).unwrap()
}

fn ratio(chance: &Chance) -> RBig {
    match chance.fraction() {
        Some(fraction) => fraction.to_string().parse().unwrap(),
        None => RBig::try_from(chance.probability()).unwrap(),
    }
}

fn chances(point: &Distribution) -> BTreeMap<Ending, RBig> {
    let answers = point.outcomes.iter().map(|it| (Ok(it.value.clone()), ratio(&it.chance)));
    let refusals = point.refused.iter().map(|it| (Err(it.message.to_string()), ratio(&it.chance)));
    answers.chain(refusals).collect()
}

/// Each chance is at least what the listed rolls give it, and all add up to 1. When every roll was
/// listed, that makes them equal.
fn assert_agree(point: &Distribution, listed: &Listed, query: &str) {
    let (chances, error) = (chances(point), RBig::try_from(point.error).unwrap());
    assert!(point.error < 1e-11, "{query}\nerror {}", point.error);
    for (ending, least) in &listed.chances {
        let chance = chances.get(ending).cloned().unwrap_or_default();
        assert!(&chance + &error >= *least, "{query}\n{ending:?}: {chance}, not {least}");
    }
    for (ending, chance) in &chances {
        let most = listed.chances.get(ending).cloned().unwrap_or_default() + &listed.missing;
        assert!(*chance <= &most + &error, "{query}\n{ending:?}: {chance}, not {most}");
    }
    let sum = chances.values().fold(RBig::ZERO, |sum, chance| sum + chance);
    assert!(&sum + &error >= RBig::ONE && sum <= RBig::ONE + error, "{query}\nadds up to {sum}");
}

/// The query is solved, and its odds are those of playing every roll. Gives those plays.
fn assert_solved_as_played(session: &Session, query: &str) -> Listed {
    let listed = brute::list_rolls(session, query, 50_000);
    assert!(!listed.fails && listed.missing == RBig::ZERO, "{query}");
    let odds = session.odds(query, &OddsOptions { never_sample: true, ..Default::default() });
    let odds = odds.unwrap_or_else(|error| panic!("{query}\n{}", error.render(false)));
    assert_agree(&odds.points[0], &listed, query);
    listed
}

/// A simulation of the query comes close to playing every roll.
fn assert_simulated_as_played(session: &Session, query: &str) {
    let options = crate::SimulateOptions { trials: 40_000, ..Default::default() };
    let sample = chances(&session.simulate(query, &options).unwrap().points[0]);
    for (ending, chance) in brute::list_rolls(session, query, 50_000).chances {
        let gap = sample.get(&ending).cloned().unwrap_or_default() - chance;
        assert!(gap.to_f64_fast().abs() < 0.01, "{query}: {ending:?} is out by {gap}");
    }
}
