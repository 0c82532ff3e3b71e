//! The library's interface: loading, rolling, sweeps and the kinds of answer.

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "all/support.rs"]
mod support;

use std::path::Path;

use astragal::{
    Answer, Choices, Error, Kind, Memory, Method, OddsOptions, Play, Prompt, Ruleset, Session,
    Setup, SimulateOptions, Step, Value,
};

use support::{session, shown};

const RULES: &str = r#"ruleset game
option bonus: 0..5 = 1
const easy = 2, hard = 5
enum Stance { wary, bold }
attribute grit: 1..6 = 3
resource luck: 0.. = grit
skills made up { rating: 1..9 }

rule attempt(who: Character, target: int) {
  let roll = d6
  choose spent "Spend luck?" by who in 0..1 prefer (roll + spent >= target, -spent)
  who.luck -= spent
  roll + spent >= target
}
policy thrifty { attempt.spent prefer -spent }
"#;

fn table() -> Session {
    session(RULES, "[ada]\nskills = { knots = 2 }\n[bo]\ngrit = 1")
}

fn swept(table: &Session, query: &str, sweeps: &[&str]) -> Result<Answer, Error> {
    let sweeps = sweeps.iter().map(|sweep| sweep.parse().unwrap()).collect();
    table.odds(query, &OddsOptions { sweeps, ..OddsOptions::default() })
}

/// The one outcome at each point.
fn certainties(table: &Session, query: &str, sweeps: &[&str]) -> String {
    let answer = swept(table, query, sweeps).unwrap_or_else(|error| panic!("{}", shown(&error)));
    assert!(answer.points.iter().all(|point| point.outcomes.len() == 1));
    answer
        .points
        .iter()
        .map(|point| point.outcomes[0].value.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

fn chance_of_true(answer: &Answer) -> String {
    answer.points[0].chance(&Value::Bool(true)).fraction().unwrap().to_string()
}

fn value(ruleset: &Ruleset, query: &str) -> String {
    ruleset
        .start(&Setup::default())
        .unwrap()
        .roll(query, Play::default())
        .unwrap()
        .value
        .to_string()
}

fn family() -> Memory {
    Memory::default()
        .with("base/a.rules", "rule twice(n: int) = 2 * n")
        .with("base/z.rules", "ruleset base\nconst step = 1\nfield level: int = 0")
        .with("base/._a.rules", [0xff, 0])
        .with("base/cast.toml", "[ada]\nlevel = 4")
        .with("left/left.rules", "ruleset left extends \"../base\"\nconst a = step + 1")
        .with("right.rules", "ruleset right extends \"base\"\nconst b = step + 2")
        .with("both.rules", "ruleset both extends \"left\", \"./right.rules\"")
        .with("by_name.rules", "ruleset by_name extends base\noverride const step = 10")
}

#[test]
fn a_shared_parent_is_read_once_and_lends_its_cast() {
    let both = Ruleset::load(&family(), "both.rules").unwrap();
    assert_eq!((both.name(), &*value(&both, "twice(a + b + ada.level)")), ("both", "18"));
}

#[test]
fn a_stacked_ruleset_finds_its_parent_in_the_stack() {
    let stack = Ruleset::stack(&family(), "left", &["by_name.rules".into()]).unwrap();
    assert_eq!((stack.name(), &*value(&stack, "(a, ada.level)")), ("left+by_name", "(11, 4)"));
}

#[test]
fn a_folder_without_rules_gives_plain_dice() {
    let name = |folder| Ruleset::in_folder(&family(), Path::new(folder)).unwrap().name().to_owned();
    assert_eq!([name("base"), name("elsewhere")], ["base", "dice"]);
}

#[test]
fn rulesets_that_cannot_be_put_together_say_why() {
    let files = family()
        .with("hen.rules", "ruleset hen extends \"egg.rules\"")
        .with("egg.rules", "ruleset egg extends \"hen.rules\"")
        .with("orphan.rules", "ruleset orphan extends destinny, \"nowhere\"\nconst a = lost")
        .with("two/a.rules", "ruleset a")
        .with("two/b.rules", "ruleset b")
        .with("nosy.rules", "ruleset nosy\nhook peek() from \"../other.rhai\"");
    let names = ["hen.rules", "orphan.rules", "two", "base/a.rules", "nosy.rules", "fates"];
    insta::assert_snapshot!(
        names.map(|name| shown(&Ruleset::load(&files, name).unwrap_err())).join("\n")
    );
}

#[test]
fn a_chain_of_parents_has_a_limit() {
    let link = |files: Memory, n| {
        files.with(format!("{n}.rules"), format!("ruleset r{n} extends \"{}.rules\"", n + 1))
    };
    assert_eq!(
        Ruleset::load(&(0..100).fold(Memory::default(), link), "0.rules").unwrap_err().kind(),
        Kind::Limit
    );
}

#[test]
fn a_seed_repeats_a_roll_and_its_dice_replay_it() {
    let query = "(4d6kh3, pick(1..1000), d20)";
    let roll = table().roll(query, Play::seeded(7)).unwrap();
    assert_eq!(table().roll(query, Play::seeded(7)).unwrap(), roll);
    assert_ne!(table().roll(query, Play::seeded(8)).unwrap().value, roll.value);
    let typed = Play { seed: 7, ..Play::with_dice(roll.dice.clone()) };
    assert_eq!(table().roll(query, typed).unwrap(), roll);
}

#[test]
fn each_line_of_dice_shows_its_own_faces() {
    let roll = table().roll("3d6kh2 + d4", Play::with_dice([1, 5, 2, 3])).unwrap();
    let line = |label: &str, figure: &str, remark: &str| Step::Line {
        label: label.into(),
        figure: figure.into(),
        remark: remark.into(),
    };
    assert_eq!(roll.trace, [line("3d6kh2", "7", "rolled 1, 5, 2"), line("d4", "3", "")]);
}

#[test]
fn a_long_explanation_is_cut_short_and_says_so() {
    let trace = table().roll("for n in 1..10005 { let _ = d6 }; 0", Play::default()).unwrap().trace;
    assert_eq!(trace.len(), 10_001);
    assert!(
        matches!(trace.last(), Some(Step::Line { remark, .. }) if remark == "5 more lines are left out")
    );
}

#[test]
fn a_roll_that_fails_changes_nothing() {
    let mut table = table();
    for (query, dice, kind) in [
        ("ada.luck -= 1; bo.luck -= d6", vec![2], Kind::Refused),
        ("ada.luck -= 1; 1 / (d6 - 1)", vec![1], Kind::Runtime),
        ("ada.luck -= 1; d6", vec![1, 1], Kind::Dice),
        ("ada.luck -= 1; 2d6", vec![1], Kind::Dice),
    ] {
        assert_eq!(table.roll(query, Play::with_dice(dice)).unwrap_err().kind(), kind);
    }
    table.roll("ada.luck -= 1", Play::default()).unwrap();
    assert_eq!(certainties(&table, "ada.luck", &[]), "2");
}

#[test]
fn a_ten_sided_die_that_shows_nought_gets_advice() {
    let impossible = table().roll("d[0..9]", Play::with_dice([10])).unwrap_err();
    assert!(shown(&impossible).contains("type 0 for 10"));
}

#[test]
fn choices_come_from_the_strategy_a_script_or_a_callback() {
    let spent = |choices| {
        let roll =
            table().roll("attempt(ada, 4); 3 - ada.luck", Play { choices, ..Play::with_dice([3]) });
        roll.map(|roll| roll.value).map_err(|error| error.kind())
    };
    let mut ask = |prompt: &Prompt| {
        assert_eq!(
            (prompt.question, prompt.chooser, prompt.default),
            ("Spend luck?", Some("ada"), 1)
        );
        assert_eq!((prompt.dice, prompt.trace.is_empty()), (&[3][..], false));
        Some(0)
    };
    let mut give_up = |_: &Prompt| None;
    assert_eq!(spent(Choices::Default), Ok(Value::Int(1)));
    assert_eq!(spent(Choices::Script(vec!["0".into()])), Ok(Value::Int(0)));
    assert_eq!(spent(Choices::Script(vec!["2".into()])), Err(Kind::Dice));
    assert_eq!(spent(Choices::Script(vec!["0".into(), "0".into()])), Err(Kind::Dice));
    assert_eq!(spent(Choices::Ask(&mut ask)), Ok(Value::Int(0)));
    assert_eq!(spent(Choices::Ask(&mut give_up)), Err(Kind::Refused));
}

#[test]
fn sweeps_take_ranges_lists_and_names() {
    let table = table();
    for (query, sweeps, expected) in [
        ("10 * a + b", &["a=1..2", "b = 7, easy..3"][..], "17 12 13 27 22 23"),
        ("n", &["n=easy,hard,-1"], "2 5 -1"),
        ("s == bold", &["s=Stance"], "false true"),
        ("s ?? wary", &["s=none,bold"], "wary bold"),
        ("who.grit", &["who=ada,bo"], "3 1"),
        ("count(xs)", &["xs=[],[1, 2]"], "0 2"),
        ("t", &["t=\"a, b\",\"c\""], "a, b c"),
        ("roll(die)", &["die=d1,3d1 + 1,7"], "1 4 7"),
        ("bonus + n", &["bonus=0,hard", "n=[10, 20]"], "10 20 15 25"),
        ("ada[knots].rating", &["ada.knots=4..5"], "4 5"),
        ("ada[knots].rating", &["Ada.skills.knots.rating=9"], "9"),
    ] {
        assert_eq!(certainties(&table, query, sweeps), expected, "{sweeps:?}");
    }
    let answer = swept(&table, "a + b", &["a=1..2", "b=5..7"]).unwrap();
    assert_eq!(answer.given(4), [("a", &Value::Int(2)), ("b", &Value::Int(6))]);
}

#[test]
fn a_sweep_edits_a_sheet_before_its_defaults_unless_play_has_begun() {
    let mut table = table();
    assert_eq!(certainties(&table, "ada.luck + n", &["n=0,10", "ada.grit=1,6"]), "1 6 11 16");
    table.roll("ada.luck -= 1", Play::default()).unwrap();
    assert_eq!(certainties(&table, "(ada.grit, ada.luck)", &["ada.grit=1,6"]), "(1, 2) (6, 2)");
}

#[test]
fn mistakes_in_sweeps_and_settings_say_what_to_do() {
    let sweeps: [&[&str]; 10] = [
        &["n=1..3", "bonsu=1"],
        &["n=1", "grit=1..3"],
        &["n=3..1"],
        &["n=1-5"],
        &["n=1.."],
        &["n=1,bold"],
        &["n=1", "ada.grit=5..7"],
        &["n=1", "bo.knots=1"],
        &["n=1", "n=2"],
        &["n=1..1000", "m=1..9999999999"],
    ];
    let mut errors: Vec<_> =
        sweeps.iter().map(|sweeps| swept(&table(), "d6 + n", sweeps).unwrap_err()).collect();
    let options = [("bonus", "9"), ("bonnus", "1"), ("grit", "1"), ("ada.grit", "lots")]
        .map(|(name, value)| (name.into(), value.into()));
    errors.push(table().adjust(&options, &["trifty".into()]).unwrap_err());
    insta::assert_snapshot!(errors.iter().map(shown).collect::<String>());
}

#[test]
fn the_odds_of_a_query_with_no_value_say_how_to_ask() {
    let notes = |query| swept(&table(), query, &[]).unwrap().notes.concat();
    assert!(notes("ada.luck -= d2").starts_with("The query gives no value."));
    assert_eq!(notes("ada.luck -= d2; ada.luck"), "");
}

#[test]
fn options_and_policies_apply_and_answers_name_their_strategies() {
    let mut table = table();
    let usual = swept(&table, "attempt(ada, 5 + bonus)", &[]).unwrap();
    assert_eq!(chance_of_true(&usual), "1/3");
    assert_eq!(usual.strategies, ["`attempt.spent`: the default strategy"]);
    table
        .adjust(
            &[("Bonus".into(), "0".into()), ("bo.grit".into(), "hard".into())],
            &["thrifty".into()],
        )
        .unwrap();
    let thrifty = swept(&table, "attempt(ada, 4 + bonus)", &[]).unwrap();
    assert_eq!(chance_of_true(&thrifty), "1/2");
    assert_eq!(thrifty.strategies, ["`attempt.spent`: the policy `thrifty`"]);
    assert_eq!(certainties(&table, "(bo.luck, ada.luck)", &["ada.grit=2"]), "(5, 2)");
}

#[test]
fn refusals_take_their_share_and_a_mean_is_over_the_rest() {
    let query = "let n = d4; require n > k else \"too low\"; n";
    let answer = swept(&table(), query, &["k=1,4"]).unwrap();
    let [some, all] = &answer.points[..] else { panic!() };
    assert_eq!(some.refused[0].chance.fraction().unwrap().to_string(), "1/4");
    assert_eq!((some.mean(), some.exact_mean().unwrap().to_string()), (Some(3.0), "3".into()));
    assert_eq!(some.at_least()[1].fraction().unwrap().to_string(), "1/2");
    assert_eq!((all.outcomes.len(), all.mean()), (0, None));
    let always = swept(&table(), query, &["k=4,5"]).unwrap_err();
    assert_eq!((always.kind(), always.message()), (Kind::Refused, "too low"));
}

#[test]
fn a_run_time_error_comes_with_dice_that_reach_it() {
    for query in [
        "1 / (d6 + d8 - 9)",
        "1 / (30d6 - 180)",
        "1 / (30d6 - 30)",
        "1 / (12d10cs=7 - 12)",
        "if pick(1..50) == 17 { 1 / (d6 - 2) } else { 0 }",
    ] {
        let error = swept(&table(), query, &[]).unwrap_err();
        let help = error.first().unwrap().help.clone().unwrap();
        let way = help.split_once("--dice=").unwrap_or_else(|| panic!("{query}: {help}")).1;
        let (dice, seed) = way.split_once(" --seed ").unwrap_or((way, "0"));
        let dice: Vec<i64> = dice.split(',').map(|face| face.parse().unwrap()).collect();
        let play = Play { seed: seed.parse().unwrap(), ..Play::with_dice(dice) };
        assert_eq!(table().roll(query, play).unwrap_err().message(), error.message());
    }
    let sweeps = vec!["n=20,12".parse().unwrap()];
    let error = table().simulate(
        "1 / (2d6 - n)",
        &SimulateOptions { sweeps, trials: 1000, ..SimulateOptions::default() },
    );
    assert!(shown(&error.unwrap_err()).contains("where n = 12, these dice reach it: --dice=6,6"));
}

#[test]
fn odds_that_outgrow_their_budget_are_sampled_and_say_so() {
    let options = OddsOptions { budget: Some(10), ..OddsOptions::default() };
    let query = "let a = d20; let b = d20; a * b > a + b";
    let (exact, answer) =
        (swept(&table(), query, &[]).unwrap(), table().odds(query, &options).unwrap());
    assert!(matches!(answer.points[0].method, Method::Sampled { .. }));
    assert!(answer.notes[0].contains("estimated"));
    assert!(
        (answer.points[0].mean().unwrap() - exact.points[0].mean().unwrap()).abs()
            < 2.0 * answer.points[0].error
    );
    let strict = table().odds(query, &OddsOptions { never_sample: true, ..options });
    assert_eq!(strict.unwrap_err().kind(), Kind::Limit);
}

#[test]
fn floats_are_bounded_and_samples_have_intervals() {
    let float =
        table().odds("3d6", &OddsOptions { float: true, ..OddsOptions::default() }).unwrap();
    let ten = float.points[0].chance(&Value::Int(10));
    assert_eq!((float.points[0].method, ten.fraction()), (Method::Bounded, None));
    assert!((ten.probability() - 0.125).abs() <= float.points[0].error);

    let sampled = table()
        .simulate("3d6", &SimulateOptions { trials: 4000, seed: 1, ..SimulateOptions::default() });
    let point = &sampled.unwrap().points[0];
    let (low, high) = point.interval(&point.chance(&Value::Int(10))).unwrap();
    assert!(low < 0.125 && 0.125 < high && high - low <= 2.0 * point.error + 1e-12);
    assert!((point.mean().unwrap() - 10.5).abs() < 2.0 * point.mean_error().unwrap());
}

#[test]
fn best_play_shows_what_it_gains_over_the_default() {
    // One point of luck is better kept for the attempt that is worth ten times as much.
    let query =
        "let small = attempt(bo, 6); let big = if bo.luck > 0 { attempt(bo, 6) } else { d6 == 6 }
        (if small { 1 } else { 0 }) + (if big { 10 } else { 0 })";
    let best = |who: &str, query| {
        table().odds(query, &OddsOptions { best: Some(who.into()), ..OddsOptions::default() })
    };
    let answer = best("Bo", query).unwrap();
    let gain = answer.points[0].best.as_ref().unwrap();
    assert_eq!(answer.points[0].exact_mean().unwrap().to_string(), "7/2");
    assert!((gain.default_mean().unwrap() - 61.0 / 18.0).abs() < 1e-12);
    assert_eq!(
        (&gain.decisions[0].default, &gain.decisions[0].best),
        (&Value::Int(1), &Value::Int(0))
    );
    assert_eq!(best("cy", query).unwrap_err().kind(), Kind::Check);
    assert_eq!(best("bo", "wary").unwrap_err().kind(), Kind::Check);
}

#[test]
fn a_name_typed_as_the_cast_writes_it_is_put_right() {
    let table = session(RULES, "[\"Old Tom\"]");
    let problem = |query| shown(&swept(&table, query, &[]).unwrap_err());
    assert!(problem("attempt(Old Tom, 3)").contains("`Old_Tom`"));
    assert!(swept(&table, "attempt(\"Old Tom\", 3)", &[]).is_ok());
    assert!(swept(&table, "attempt(Old_Tom, 3)", &[]).is_ok());
}

#[test]
fn a_question_is_a_value_that_can_be_sent() {
    let rules =
        Ruleset::from_text("r.rules", "ruleset r\nattribute grit = 1\noption edge = 0").unwrap();
    let table =
        rules.start(&Setup { options: vec![("edge".into(), "2".into())], ..Setup::default() });
    let sent = r#"{"queries": ["d6 + ada.grit + edge + n"], "sweeps": [{"name": "n", "values": "0..1"}],
        "setup": {"casts": [{"name": "cast.csv", "csv": "name,grit\nada,4"}]}}"#;
    let mut question: astragal::Question = serde_json::from_str(sent).unwrap();
    assert_eq!(question, serde_json::from_value(serde_json::json!(question)).unwrap());
    let (table, control) = (table.unwrap(), astragal::Control::default());
    assert_eq!(table.ask(&question, &control).unwrap()[0].points[1].mean(), Some(10.5));

    // What is too big to solve is sampled as the question says, or not at all.
    question.queries = vec!["d1000000000 > n + 1".into()];
    (question.method.seed, question.method.precision) = (9, Some(0.01));
    let point = table.ask(&question, &control).unwrap()[0].points.remove(0);
    assert!(
        matches!(point.method, Method::Sampled { seed: 9, trials: ..=10_000 })
            && point.error <= 0.01
    );
    question.method.sampling = astragal::Sampling::Never;
    assert_eq!(table.ask(&question, &control).unwrap_err().kind(), Kind::Limit);
}
