//! What the fuzzers in `fuzz/` require of any text, tried on awkward ones. A text that a fuzzer
//! finds a fault with belongs here.

mod cast;
mod checker;
mod parser;

#[test]
fn texts_for_the_parser() {
    let texts = [
        include_str!("../../messy.rules"),
        "\u{feff}",
        "const a = 1\r\rconst b = 2\r",
        "const a = - -1\nconst b = 1 - -1..+2",
        "const a = 5 % // c\n3",
        "rule f(){ d6! ==1 }",
    ];
    texts.into_iter().for_each(parser::try_out);
}

#[test]
fn rules_and_queries_for_the_checker() {
    let texts = [
        "@@-9223372036854775808 / -1",
        "@@d6!upto9223372036854775807",
        "@@5d111x>1x>=9d1",
        "@@count(-9223372036854775808..9223372036854775807)",
        "ruleset g\nrecord A { a: A }",
        "ruleset g\nenum E {}\nfield e: E",
    ];
    texts.into_iter().for_each(checker::try_out);
}

#[test]
fn casts() {
    let texts = [
        include_str!("../../casts/party.csv"),
        include_str!("../../casts/party.toml"),
        "[a]\nrest = \"9223372036854775807 hours\"",
        "[a]\nmotto=\"none\"",
        "name,motto\na,\"x\r\ny\"",
    ];
    texts.into_iter().for_each(cast::try_out);
}
