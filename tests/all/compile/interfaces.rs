//! What an interface asks for, and the defaults that give way to a game's own.

use super::{answers, refused, table};

const WORLD: &str = r#"//// world
interface world
const reach = 1
clock day
clock month = 4 day
event hurt(who: Character, amount: int)
modifier effort(who: Character)
derived might: int
derived speed: int = 5
resource luck: 0.. = 2, refresh every day
rule mend(who: Character) -> int = rest(who) + 1
rule rest(who: Character) -> int = 0
//// curse
ruleset curse extends "world.rules"
characteristic curse: 0.. {
  on hurt { curse += amount }
  every day when elapsed(day, month) == 3 { curse += 100 }
  modify effort by curse
}
rule facts(who: Character) = (reach, who.might, who.speed, mend(who), rest(who))
"#;

/// The setting, over a game that implements its interface. Either may be named first.
fn stacks(game: &str) -> [String; 2] {
    [("game", "curse"), ("curse", "game")].map(|(a, b)| {
        format!(
            "{WORLD}//// game\nruleset game implements \"world.rules\"\n{game}
            //// both\nruleset both extends \"{a}.rules\", \"{b}.rules\""
        )
    })
}

#[test]
fn defaults_stand_where_a_game_says_nothing() {
    for rules in stacks("derived might = 7") {
        answers(
            &table(&rules, "[ann]"),
            "
            facts(ann) => (1, 7, 5, 1, 0)
            emit hurt(ann, 2); ann.luck = 0; advance(8, day); (effort(ann), ann.luck) => (202, 2)
        ",
        );
    }
}

#[test]
fn a_games_own_take_their_places() {
    let game = "const reach = 3
        clock hour
        clock day = 10 hour
        event hurt(who: Character, amount: int)
        modifier effort(who: Character)
        attribute might, speed: 1..6 = 2
        track luck: 0..9 = 9
        rule mend(who: Character) = 10
        rule rest(who: Character) = mend(who) * 2";
    for rules in stacks(game) {
        answers(
            &table(&rules, "[ann]"),
            "
            facts(ann) => (3, 2, 2, 10, 20)
            emit hurt(ann, 2); ann.luck = 0; advance(35, hour); (effort(ann), ann.luck) => (102, 0)
            advance(67, hour); (elapsed(hour, day), elapsed(day, month), elapsed(hour, month)) => (7, 2, 27)
            Clock => [month, hour, day]
        ",
        );
    }
}

#[test]
fn two_interfaces_share_a_clock_but_not_a_rule() {
    let both = |more: &str| {
        format!(
            "//// a\ninterface a\nclock day\n{more}\n//// b\ninterface b\nclock day\n{more}
            //// game\nruleset game implements \"a.rules\", \"b.rules\""
        )
    };
    answers(&table(&both(""), ""), "Clock => [day]");
    assert!(refused(&both("rule cost() = 1")).contains("`cost` is declared twice"));
}

#[test]
fn an_override_of_a_default_reaches_the_games_own() {
    for rules in stacks("derived might = 7\ntrack luck: 0..9 = 9") {
        let rules = rules.replace("rule facts", "override resource luck = 4\nrule facts");
        answers(&table(&rules, "[ann]"), "ann.luck => 4");
    }
}

#[test]
fn a_setting_overrides_what_is_asked_for_and_cannot_remove_a_games_own() {
    let world = "//// world\ninterface world\nclock day\nrule luck() -> int";
    let setting = |text| format!("{world}\n//// s\nruleset s extends \"world.rules\"\n{text}");
    let over_game = |text| {
        format!(
            "{}\n//// game\nruleset game implements \"world.rules\"\nclock day\nrule luck() = 3
            //// both\nruleset both extends \"game.rules\", \"s.rules\"",
            setting(text)
        )
    };
    let twice = "override rule luck() -> int = 2 * inherited()";
    answers(&table(&setting(twice), ""), "1 => 1");
    answers(&table(&over_game(twice), ""), "luck() => 6");
    assert!(refused(&over_game("remove clock day")).contains("`game` has a `day` of its own"));
}
