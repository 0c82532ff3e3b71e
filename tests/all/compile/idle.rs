//! Code that may look as if it did nothing, and must not be refused. What is refused is under
//! `tests/broken/idle/`.

use crate::tests::support::Generator;

use super::{answer, answers, load, refused, table};
use crate::tests::support::shown;

#[track_caller]
fn accepted(rules: &str) {
    load(rules).unwrap_or_else(|error| panic!("{}", shown(&error)));
}

#[test]
fn what_is_there_for_its_effect_or_for_a_setting_is_accepted() {
    accepted(
        r#"//// base
        ruleset base
        clock day
        const grim = false, most = 20, never = 99
        track harm: 0..most
        state seen: bool
        deck cards = 1..4
        single camp { track food: 0.. }
        event hurt(who: Character, n: int)
        rule spot(who: Character) {}
        rule bleed(who: Character) -> int { who.harm += 1; who.harm }
        rule ache(who: Character) -> int { if grim { who.harm += 1 }; 1 }
        rule shout(who: Character) -> int { say "{who} shouts"; d6 }
        rule turn(who: Character, bonus: int) {
          spot(who); bleed(who); ache(who); shout(who); draw(cards)
          let _ = d6
          let spare = d6
          let spare = d6
          who.seen or bleed(who) > 1
          [bleed(other) for other in Character]
          match d3 { 1 -> bleed(who); 2 -> {}; 3 -> 0 }
          bonus += 1
          if grim { who.harm += bonus }
          let shown = 0
          shown = d4
          note "shown", "{shown}"
          let for_a_policy = 0
          for_a_policy = 2
          choose n by who in 1..2 prefer 0
          who.seen = true
        }
        on hurt when who == self and harm > 15 { n += 1; harm += n }
        on hurt when grim or harm >= never { seen = true }
        on change harm when harm == previous { seen = false }
        every day when harm > 0 { camp.food -= 1 }
        sheet character { every day { camp.food -= 1 } }
        //// setting
        ruleset setting extends "base.rules"
        override const most = 10
        override rule bleed(who: Character) = 0
        policy rash { turn.n prefer n * for_a_policy }"#,
    );
}

#[test]
fn a_querys_own_names_outlast_it() {
    answers(
        &table("ruleset game\ntrait sore { size: int = 1 }", "[ann]"),
        "let x = 1; x = 2; x += 1; 7 => 7
        if true { 3 } => 3
        4d1; 3d1 => ! Nothing uses this roll
        for t in ann.traits { t.size = 2 }; 1 => ! Nothing reads `t` after this changes it",
    );
}

fn one_of(random: &mut Generator, texts: &[&'static str]) -> &'static str {
    texts[random.below(texts.len() as u64) as usize]
}

fn guard(random: &mut Generator, depth: u32) -> String {
    match random.below(if depth == 0 { 2 } else { 7 }) {
        0 => {
            let [left, sign, right] = [
                &["a", "self.b", "1"][..],
                &["==", "!=", "<", "<=", ">", ">="],
                &["self.a", "b", "0", "2"],
            ];
            [left, sign, right].map(|texts| one_of(random, texts)).join(" ")
        }
        1 => one_of(random, &["p", "a in 1..2", "b not in [1, 3]", "q == none", "q > 0", "q < a"])
            .into(),
        2 => format!("not ({})", guard(random, depth - 1)),
        n => format!(
            "({} {} {})",
            guard(random, depth - 1),
            if n == 3 { "or" } else { "and" },
            guard(random, depth - 1)
        ),
    }
}

#[test]
fn a_guard_is_refused_only_if_no_sheet_passes_it() {
    let fields = "ruleset game\nclock day\ntrack a: 0..2\ntrack b: 1..3\nfield p: bool = false\nfield q: int?";
    let search = "let any = false
        for a in 0..2 { for b in 1..3 { for p in [false, true] { for q in [none, -1, 0, 1, 2, 3] {
          ann.a = a; ann.b = b; ann.p = p; ann.q = q; any = any or ann.passes
        } } } }; any";
    let (mut random, mut refusals) = (Generator::new(2, 0), 0);
    for _ in 0..400 {
        let guard = guard(&mut random, 3);
        let rules = format!("{fields}\nevery day when {guard} {{ a = 0 }}");
        if load(&rules).is_err() {
            assert!(refused(&rules).contains("can never hold"), "{}", refused(&rules));
            let game = table(&format!("{fields}\nderived passes = {guard}"), "[ann]");
            assert_eq!(answer(&game, search), "false", "{guard}");
            refusals += 1;
        }
    }
    assert!(refusals > 20, "only {refusals} guards were refused");
}

/// Statements about `x` and `y`, with `MARK` for the place of each value that is assigned.
fn statements(random: &mut Generator, depth: u32, in_loop: bool) -> String {
    let statement = |_| {
        let [name, other] = [(); 2].map(|()| one_of(random, &["x", "y"]));
        let test = one_of(random, &["d2 == 1", "d2 == 1", "y % 2 == 0"]);
        match random.below(if depth == 0 { 4 } else { 7 }) {
            0 => format!("{name} = MARK"),
            1 => format!("{name} += {other} + MARK"),
            2 => format!("show(who, {name})"),
            3 => {
                let jumps: &[_] =
                    if in_loop { &["break", "continue", "return x"] } else { &["return 0"] };
                format!("if {test} {{ {name} = MARK\n{} }}", one_of(random, jumps))
            }
            4 => {
                let [a, b] = [(); 2].map(|()| statements(random, depth - 1, in_loop));
                format!("if {test} {{\n{a}\n}} else {{\n{b}\n}}")
            }
            5 => format!("for i in 1..2 {{\n{}\n}}", statements(random, depth - 1, true)),
            _ => format!("while d3 == 1 {{\n{}\n}}", statements(random, depth - 1, true)),
        }
    };
    Vec::from_iter((0..2).map(statement)).join("\n")
}

#[test]
fn a_write_is_refused_only_if_its_value_changes_nothing() {
    let (mut random, mut refusals) = (Generator::new(4, 0), 0);
    let game =
        "ruleset game\nstate seen: [int]\nrule show(who: Character, n: int) { who.seen += n }";
    for _ in 0..40 {
        let code = statements(&mut random, 2, false);
        let rule = |code: &str| {
            format!("{game}\nrule f(who: Character, x: int, y: int, k: int) {{\n{code}\nx }}")
        };
        let text = rule(&code.replace("MARK", "1000"));
        let Err(error) = load(&text) else { continue };
        // The refused writes are given another value. A choice after each lets them through.
        let mut varied = text.clone();
        for problem in &error.diagnostics {
            let place = problem.labels[0].0.bytes();
            varied.replace_range(place.clone(), &text[place].replace("1000", "k   "));
            refusals += 1;
        }
        let varied =
            varied.replace("1000", "1000; choose c in [0]").replace("k   ", "k; choose c in [0]");
        let game = table(&varied, "[ann]");
        for seed in 0..8 {
            let [a, b] = [7, 500].map(|k| {
                let query = format!("(f(ann, 1, 2, {k}), ann.seen)");
                game.clone().roll(&query, astragal::Play::seeded(seed)).unwrap().value
            });
            assert_eq!(a, b, "{varied}");
        }
    }
    assert!(refusals > 20, "only {refusals} writes were refused");
}

#[test]
fn a_change_that_leaves_all_as_it_was_is_refused() {
    for (change, message) in [
        ("modify harm by 0", "This modifier changes nothing"),
        ("on hurt { let x = n }", "This `on hurt` does nothing"),
    ] {
        let rules =
            format!("ruleset a\ntrack harm: 0..\nevent hurt(who: Character, n: int)\n{change}");
        assert!(refused(&rules).contains(message), "{change}");
    }
}
