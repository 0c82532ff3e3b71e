//! Hooks in play, odds and simulation.

mod checkpoints;
mod functions;
mod generated;
mod mistakes;
mod runaway;
mod settings;

use astragal::Kind;
use astragal::tools::report::explanation;
use astragal::{
    Choices, Error, Memory, Method, OddsOptions, Play, Ruleset, Session, Setup, SimulateOptions,
};

use crate::tests::support::shown;

const RULES: &str = r#"
ruleset marsh
attribute grit, wits: 1..6 = 3
track fever: 0..10 = 4
resource coins: 0.. = 2
field ally: Character?
field blade: Dice = dice(2d4 + 1)
state chills: int = 0
derived vigour = grit * 2 - fever
trait lasting
trait passing { severity: 1..3 = 1 }
sheet cart { field load: int = 1 }
enum Mood { grim, calm, merry }
record Omen { mood: Mood, weight: 0..9, sign: text? }
on change fever when fever > previous { chills += 1 }
rule rest(who: Character, days: 1..3 = 1) { who.fever -= days; who.fever }
rule sicker(a: Character, b: Character) = if a.fever >= b.fever { a } else { b }
table weather(d4) -> Mood { 1 -> grim; 2..3 -> calm; 4 -> merry }
"#;

const CAST: &str = r#"
[wren]
traits = ["Web-footed"]
ally = "moss"
[moss]
fever = 9
[fen]
[wagon]
kind = "cart"
"#;

/// A table whose rules also hold `declarations`, beside the script `h.rhai`.
fn table(declarations: &str, script: &str) -> Result<Session, Error> {
    let files = Memory::default()
        .with("marsh/marsh.rules", format!("{RULES}{declarations}"))
        .with("marsh/h.rhai", script)
        .with("marsh/cast.toml", CAST);
    Ruleset::load(&files, "marsh")?.start(&Setup::default())
}

/// A table with the one hook `h`.
fn with_hook(signature: &str, script: &str) -> Result<Session, Error> {
    table(&format!("hook h{signature} from \"h.rhai\""), script)
}

#[track_caller]
fn ok<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| panic!("{}", shown(&error)))
}

#[track_caller]
fn value(session: &Session, query: &str, dice: &[i64]) -> String {
    ok(session.clone().roll(query, Play::with_dice(dice))).value.to_string()
}

/// Each outcome and refusal with its fraction.
#[track_caller]
fn exact(session: &Session, query: &str) -> Vec<String> {
    let answer = match session.odds(query, &OddsOptions::default()) {
        Err(error) if error.kind() == Kind::Refused => return vec!["always refused".into()],
        other => ok(other),
    };
    let point = &answer.points[0];
    assert_eq!(point.method, Method::Exact, "{query}");
    let outcomes = point.outcomes.iter().map(|it| (it.value.to_string(), &it.chance));
    let refusals = point.refused.iter().map(|it| (it.message.to_string(), &it.chance));
    let line =
        |(label, chance): (_, &astragal::Chance)| format!("{label} {}", chance.fraction().unwrap());
    outcomes.chain(refusals).map(line).collect()
}

#[test]
fn a_write_has_its_bounds_and_reactions_and_later_reads_see_them() {
    let session = ok(with_hook(
        "(who: Character) -> (int, int, int) changes who.fever",
        "fn h(who) { let before = who.vigour; who.fever += roll(\"d20\"); [before, who.vigour, who.chills] }",
    ));
    assert_eq!(value(&session, "(h(wren), wren.fever)", &[15]), "((2, -4, 1), 10)");
}

#[test]
fn overspending_and_refuse_are_refusals_with_their_own_chances() {
    let session = ok(with_hook(
        "(who: Character) changes who.coins",
        "fn h(who) { let n = roll(\"d4\"); if n == 1 { refuse(`${who} won't haggle`); } who.coins -= n; }",
    ));
    let odds = exact(&session, "h(wren); wren.coins");
    assert_eq!(odds[0], "0 1/4");
    assert!(odds.contains(&"wren won't haggle 1/4".to_owned()), "{odds:?}");
    assert_eq!(exact(&session, "h(wren); 7")[0], "7 1/4");
}

#[test]
fn many_dice_in_one_roll_are_one_step() {
    let session = ok(with_hook("() -> int", "fn h() { roll(\"10d6\") + roll(\"10d6\") }"));
    assert_eq!(exact(&session, "h()"), exact(&session, "20d6"));
}

#[test]
fn rolls_that_are_only_compared_give_the_odds_of_any_others() {
    for body in [
        "if <d6> <= who.coins + 2 { <d3> } else if 3 > <d4> { 7 } else { 8 }",
        "let r = <d8>; if r == 3 { 1 } else if r >= 6 { <d2> } else if 2 != r { 5 } else { 6 }",
        "let r = <d6>; let bar = <d3>; if r > bar + 1 { <d2> } else if r < bar { 5 } else { 6 }",
        "let r = <d6>; if <d2> == 1 && r < 1 + who.coins { return <d2>; } if r > 4 { 8 } else { 9 }",
        "let r = <d6>; if r > 3 { <d2> + r } else { 0 }",
        "let r = <d6>; if r > 4 { r = 1; } if <d2> == 1 && r < 3 { 1 } else { 0 }",
        "let r = <d6>; let n = 0; for i in 1..4 { if r > i { n += <d2>; } } n",
        "let n = 0; for i in 1..4 { let r = <d4>; if r > i { n += 1; } if r == 1 { n += 10; } } n",
        "let n = 0; if <d4> > <d4> { n += 1; } if <d4> == <d3> { n += 2; } n + <d2>",
        "let r = <d4>; let n = if r > 2 { 1 } else { 0 }; for r in 0..3 { if r < 1 + n { n += <d2>; } } n",
        "beats(2) + beats(beats(3) + 1) + <d2>",
        "deep(2)",
    ] {
        let [compared, added] = ["", " + 0"].map(|more| {
            let script = format!(
                "fn h(who) {{ {body} }}
                fn beats(n) {{ if <d4> > n {{ 2 }} else {{ 0 }} }}
                fn deep(n) {{ let r = <d4>; (if n > 0 {{ deep(n - 1) }} else {{ 0 }}) + if r > n {{ 1 }} else {{ 0 }} }}"
            );
            let script = (2..=8).fold(script, |script, sides| {
                script.replace(&format!("<d{sides}>"), &format!("(roll(\"d{sides}\"){more})"))
            });
            exact(&ok(with_hook("(who: Character) -> int", &script)), "h(wren)")
        });
        assert_eq!(compared, added, "{body}");
    }
}

#[test]
fn adding_to_a_field_is_reading_it_and_writing_the_sum() {
    let [added, written] = [("+=", "-="), ("= who.fever +", "= who.coins -")].map(|(more, less)| {
        let script = format!(
            "fn h(who) {{ who.fever {more} roll(\"d8\"); who.coins {less} roll(\"d4\"); who.fever {more} 1;
                let seen = who.fever; who.fever = 2; who.fever {more} seen / 2; seen }}"
        );
        let signature = "(who: Character) -> int changes who.fever, who.coins";
        exact(&ok(with_hook(signature, &script)), "(h(wren), wren.fever, wren.coins, wren.chills)")
    });
    assert!(added.len() > 8, "{added:?}");
    assert_eq!(added, written);
}

#[test]
fn many_rolls_that_are_only_compared_are_solved() {
    let script =
        "fn h(bar) { let n = 0; for i in 0..5 { if roll(\"d100\") <= bar { n += 1; } } n }";
    let session = ok(with_hook("(bar: int) -> int", script));
    assert_eq!(exact(&session, "h(50)"), exact(&session, "5d100cs<=50"));
}

#[test]
fn division_rounds_down() {
    let session = ok(with_hook(
        "(a: int, b: int) -> [int]",
        "fn h(a, b) { let q = a; q /= b; let r = a; r %= b; [a / b, a % b, q, r, divide_up(a, b)] }",
    ));
    for (a, b) in [(-7, 2), (7, -2), (-7, -2), (7, 2), (6, -3)] {
        let rules =
            format!("let a = {a}; let b = {b}; [a / b, a % b, a / b, a % b, divide_up(a, b)]");
        assert_eq!(value(&session, &format!("h({a}, {b})"), &[]), value(&session, &rules, &[]));
    }
}

#[test]
fn values_of_every_type_come_back_as_they_went() {
    for (ty, given) in [
        ("text", r#""naïve \"text\"""#),
        ("int?", "none"),
        ("[Mood?]", "[merry, none, grim]"),
        ("(bool, [[int]])", "(true, [[1, 2], []])"),
        ("Omen", r#"Omen(calm, 9, "crow")"#),
        ("Dice", "dice(4d6kh3 - d4 + 2)"),
        ("[Character]", "[moss, wren]"),
        ("Character | Cart", "wagon"),
        ("Attribute", "wits"),
        ("[Trait]", r#"wren.traits + [Trait("Cough", passing, severity: 2)]"#),
    ] {
        let session = ok(with_hook(&format!("(x: {ty}) -> {ty}"), "fn h(x) { x }"));
        assert_eq!(
            value(&session, &format!("let x: {ty} = {given}; h(x) == x"), &[]),
            "true",
            "{ty}"
        );
    }
}

#[test]
fn enum_values_switch_and_compare_in_their_own_order() {
    let session = ok(with_hook(
        "() -> Omen calls weather",
        r#"fn h() {
            let mood = weather();
            let weight = switch mood { "grim" => 9, _ => 1 };
            if mood >= "calm" { #{ mood: max(mood, "grim"), weight: weight, sign: "lark" } }
            else { #{ mood: mood, weight: weight } }
        }"#,
    ));
    let expected = ["(grim, 9, none) 1/4", "(calm, 1, lark) 1/2", "(merry, 1, lark) 1/4"];
    assert_eq!(exact(&session, "let o = h(); (o.mood, o.weight, o.sign)"), expected);
}

#[test]
fn declared_rules_are_called_on_the_right_sheet_with_their_defaults() {
    let session = ok(with_hook(
        "(a: Character, b: Character) -> [int] calls rest, sicker",
        "fn h(a, b) { let worse = sicker(a, b); [b.fever, rest(worse, 3), a.rest(), b.fever, worse.fever] }",
    ));
    assert_eq!(value(&session, "h(wren, moss)", &[]), "[9, 6, 3, 6, 6]");
    assert_eq!(
        exact(&session, "h(wren, moss); (wren.fever, moss.fever, fen.fever)"),
        ["(3, 6, 4) 1"]
    );
}

#[test]
fn sheets_in_a_list_can_be_read_and_written() {
    let session = ok(with_hook(
        "(party: [Character]) changes party.fever",
        "fn h(party) { let unlucky = pick(party); unlucky.fever += 1; }",
    ));
    let odds = exact(&session, "h([wren, fen]); (wren.fever, fen.fever)");
    assert_eq!(odds, ["(4, 5) 1/2", "(5, 4) 1/2"]);
}

#[test]
fn a_field_can_be_named_by_a_value_and_hold_dice() {
    let session = ok(with_hook(
        "(who: Character, stat: Attribute) -> int",
        "fn h(who, stat) { who[stat] + who[\"coins\"] + roll(who.blade) + pool(\"3d6kl2\")[0] }",
    ));
    assert_eq!(value(&session, "h(wren, wits)", &[1, 2, 6, 4, 1]), "13");
}

#[test]
fn traits_can_be_tested_and_added_and_a_method_is_not_a_write() {
    let script = r#"
        fn look(who) { [who.traits.len(), who.name.len(), who.traits[0].name.len()] }
        fn h(who) { if !has_trait(who, " COUGH") { who.traits.push(Trait("Cough", "passing")); } }"#;
    let hooks = "hook look(who: Character) -> [int] from \"h.rhai\"\n\
                 hook h(who: Character) changes who.traits from \"h.rhai\"";
    let session = ok(table(hooks, script));
    let query = "h(wren); h(wren); (look(wren), wren.traits[2].severity)";
    assert_eq!(value(&session, query, &[]), "([2, 4, 10], 1)");
}

const BET: &str = r#"fn h(who) {
    let first = roll("d6");
    if choose("again", "Roll again?", who, [false, true], first == 1) { roll("d6") } else { first }
}"#;

#[test]
fn a_choice_follows_its_default_a_script_or_best_play() {
    let mut session = ok(with_hook("(who: Character) -> int", BET));
    let mean = |best: Option<&str>| {
        let options = OddsOptions { best: best.map(Into::into), ..Default::default() };
        ok(session.odds("h(wren)", &options)).points[0].mean().unwrap()
    };
    assert!((mean(None) - 23.5 / 6.0).abs() < 1e-9);
    assert!((mean(Some("wren")) - 4.25).abs() < 1e-9);
    let play = Play { choices: Choices::Script(vec!["true".into()]), ..Play::with_dice([5, 2]) };
    assert_eq!(ok(session.roll("h(wren)", play)).value.to_string(), "2");
}

#[test]
fn a_policy_steers_a_hooks_choice() {
    let rules = "hook h(who: Character, most: int) -> int from \"h.rhai\"\n\
                 policy bold { h.stake prefer (stake < most, stake) }";
    let script = r#"fn h(who, most) { choose("stake", "How much?", who, 0..=most) }"#;
    let mut session = ok(table(rules, script));
    assert_eq!(exact(&session, "h(wren, 5)"), ["0 1"]);
    ok(session.adjust(&[], &["bold".into()]));
    assert_eq!(exact(&session, "h(wren, 5)"), ["4 1"]);
}

#[test]
fn a_derived_value_may_call_a_hook_only_if_it_neither_rolls_nor_writes() {
    let rules = "derived worry = h(fever)\nhook h(n: int) -> int from \"h.rhai\"";
    assert_eq!(value(&ok(table(rules, "fn h(n) { n * n }")), "wren.worry", &[]), "16");
    let rolling = table(rules, "fn h(n) { n * roll(\"d6\") }");
    assert_eq!(rolling.unwrap_err().kind(), Kind::Check);
}

#[test]
fn simulation_agrees_with_the_odds() {
    let session = ok(with_hook("(who: Character) -> int", BET));
    let options = SimulateOptions { trials: 4000, seed: 3, ..Default::default() };
    let point = &ok(session.simulate("h(wren)", &options)).points[0];
    assert!((point.mean().unwrap() - 23.5 / 6.0).abs() < 2.0 * point.mean_error().unwrap());
}

#[test]
fn each_note_is_explained_once_and_in_order() {
    let mut session = ok(with_hook(
        "(who: Character) changes who.fever calls rest",
        r#"fn h(who) {
            note("leeches");
            let fed = roll("2d4");
            note("fed", fed, `on ${who}`);
            who.fever -= choose("dose", "How much?", who, 1..=fed, 2);
            rest(who);
            note("cure", pick(["mint"]));
        }"#,
    ));
    let roll = ok(session.roll("h(wren)", Play::with_dice([1, 2])));
    insta::assert_snapshot!(explanation(&roll.trace));
}

#[test]
fn a_script_may_be_saved_with_a_byte_order_mark_and_carriage_returns() {
    let script = "\u{feff}// café\r\nfn h() {\r\n\t\"é\".len() / 0\r\n}";
    let error = ok(with_hook("() -> int", script)).roll("h()", Play::default()).unwrap_err();
    assert_eq!(error.sources.snippet(error.diagnostics[0].labels[0].0), "/");
}

#[test]
fn names_may_have_accents_and_be_in_other_scripts() {
    let rules = "field größe: int = 4\nhook сила(who: Character) -> int from \"h.rhai\"";
    let session = ok(table(rules, "fn сила(人) { let é = 人.größe; é + 1 }"));
    assert_eq!(value(&session, "сила(wren)", &[]), "5");
}
