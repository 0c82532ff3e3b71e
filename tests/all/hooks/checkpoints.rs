//! Replays that start part of the way through a hook.

use astragal::{Kind, Method, OddsOptions, Play};

use super::{exact, ok, table, value, with_hook};

#[test]
fn every_kind_of_variable_outlasts_a_roll() {
    let script = r#"fn h(who, mood) {
        let first = roll("d4");
        const STEP = 10;
        let sky = weather(first);
        let kept = [#{ who: who, blade: who.blade, name: "grim" }, (), first > 1];
        let letter = if first == 4 { "xy"[1] } else { "z" };
        let first = first * STEP;
        let second = roll(kept[0].blade);
        let last = roll("d2");
        kept[0].who.fever += last;
        `${first} ${second} ${sky < mood} ${sky} ${kept[1] == ()} ${kept[2]} ${kept[0].name} ${letter}`
    }"#;
    let signature = "(who: Character, mood: Mood) -> text changes who.fever calls weather";
    let session = ok(with_hook(signature, script));
    let query = "(h(wren, calm), wren.fever)";
    assert_eq!(value(&session, query, &[1, 2, 3, 2]), "(10 6 true grim true false grim z, 6)");
    assert_eq!(value(&session, query, &[4, 1, 1, 1]), "(40 3 false merry true true grim y, 5)");
}

#[test]
fn the_odds_of_several_rolls_are_those_of_the_same_rule() {
    let script = r#"fn h(size) {
        let faces = pool(`${size}d4`);
        faces.dedup();
        let luck = roll("d6");
        let again = size - faces.len();
        if again > 0 { faces.append(pool(`${again}d4`)); }
        if luck <= faces.len() { return -1; }
        faces.sum() + roll("d2")
    }"#;
    let rules = "hook h(size: int) -> int from \"h.rhai\"
        rule same(size: int) -> int {
          let faces = unique(pool((size)d4))
          let luck = d6
          faces += pool((size - count(faces))d4)
          if luck <= count(faces) { return -1 }
          sum(faces) + d2
        }";
    let session = ok(table(rules, script));
    assert_eq!(exact(&session, "h(2 + d2)"), exact(&session, "same(2 + d2)"));
}

#[test]
fn rolls_that_leave_the_same_variables_share_their_replays() {
    let script =
        format!("fn h() {{ let total = 0; {} total }}", "total += roll(\"d6\"); ".repeat(12));
    let session = ok(with_hook("() -> int", &script));
    let options = OddsOptions { budget: Some(200_000_000), ..Default::default() };
    let point = ok(session.odds("h()", &options)).points.remove(0);
    assert_eq!((point.method, point.mean()), (Method::Exact, Some(42.0)));
}

#[test]
fn the_limits_count_on_past_a_checkpoint() {
    for (statement, times) in [
        ("total += roll(\"d6\");", 201),
        ("for n in 0..70 { note(\"again\"); } total += roll(\"d6\");", 3),
        ("for n in 0..10000 { total += n; } total += roll(\"d6\");", 20),
    ] {
        let script = format!("fn h() {{ let total = 0; {} total }}", statement.repeat(times));
        let error = ok(with_hook("() -> int", &script)).roll("h()", Play::default()).unwrap_err();
        assert_eq!(error.kind(), Kind::Limit, "{statement}");
    }
}

#[test]
fn copies_of_two_crowds_are_solved_unless_a_hook_may_order_them() {
    let query = "let made: [Character] = []; let n = 0
        while n < 3 { n += d2; made += copies(pick([wren, moss]), 1) }
        h(made[1], made[2])";
    let method = |body: &str| {
        let script = format!("fn h(a, b) {{ {body} }}");
        let session = ok(with_hook("(a: Character, b: Character) -> bool", &script));
        let point = ok(session.odds(query, &OddsOptions::default())).points.remove(0);
        assert_eq!(point.mean(), Some(1.0), "{body}");
        point.method
    };
    assert_eq!(method("note(`${a} and ${b}`); a != b && a.grit <= b.grit"), Method::Exact);
    for body in ["a < b", "let both = [b, a]; both.sort(); both[0] == a", "a.min(b) == a"] {
        assert!(matches!(method(body), Method::Sampled { .. }), "{body}");
    }
}
