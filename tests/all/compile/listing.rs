//! What the compiler tells books and editors.

use astragal::{Location, Memory, Ruleset};

use super::load;

#[test]
fn declarations_in_force_have_their_inferred_types() {
    let rules = load(
        "//// base\nruleset base\nrule half(n: 0..) = n / 2\ntable t(n: int) -> (a, b) { _ -> 1, true }
        //// game\nruleset game extends \"base.rules\"\noverride rule half(n: 0..) = 1
        characteristic fever: 0..5 { derived hot = fever > 2; on change fever { fever = 0 } }",
    );
    let rules = rules.unwrap();
    let all = rules.compiled().declarations();
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| &*it.signature)),
        [
            "table t(n: int) -> (a: int, b: bool)",
            "rule half(n: 0..) -> int",
            "characteristic fever: 0..5",
            "derived hot: bool",
            "on change fever",
        ]
    );
}

#[test]
fn names_are_indexed_despite_errors() {
    let text = "ruleset game\ntrack harm: 0..9\nrule f(who: Character) { let total = who.harm + oops; total }";
    let rules = Ruleset::analyse(
        &Memory::default().with("game.rules", text),
        &[Location::path("game.rules")],
        true,
    );
    let index = &rules.compiled().index;
    let used = |word: &str| {
        let found =
            index.uses.iter().find(|it| Some(it.span.start as usize) == text.rfind(word)).unwrap();
        (found.definition.map(|span| span.start as usize), &*found.ty)
    };
    assert_eq!(used("harm"), (text.find("harm"), "0..9"));
    assert_eq!(used("total"), (text.find("total"), "int"));
    let at = text.rfind("total").unwrap();
    let in_scope = index.locals.iter().filter(|it| it.scope.bytes().contains(&at));
    assert_eq!(Vec::from_iter(in_scope.map(|it| &*it.name)), ["total", "who"]);
}
