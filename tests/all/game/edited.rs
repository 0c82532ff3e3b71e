//! Games under rules that have been edited since.

use astragal::session::game::Game;

use super::{RULES, enter, new_game, peek, reopen, text};

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(RULES.to_owned(), |rules, (old, new)| {
        assert!(rules.contains(old), "{old}");
        rules.replace(old, new)
    })
}

pub fn notices(game: &mut Game) -> String {
    game.take_notices().iter().map(|notice| format!("{}\n", notice.message)).collect()
}

fn played() -> Game {
    let mut game = new_game();
    game.adjust("", &[("edge".into(), "3".into())], &["thrifty".into()]).unwrap();
    enter(&mut game, "ada.harm = 8; dazzle(ada); ada.traits += Trait(\"Lame\"); ada.dread = 3");
    enter(&mut game, "for n in 1..4 { foresee(zoë) }; advance(45, minute); keeper.doom = 4");
    enter(&mut game, "let omen = wolf; let kit = rope");
    game
}

/// All of a game's file but its history.
fn state(game: &Game) -> String {
    let mut file: toml::Table = text(game).parse().unwrap();
    file.retain(|part, _| !matches!(part, "entries" | "undo" | "log"));
    file.to_string()
}

const NO_TOOLS: &[(&str, &str)] =
    &[("sheet tool { field bonus: 0..3 }", ""), ("field tool: Tool?", "")];

#[test]
fn what_no_longer_fits_is_reported_and_comes_back() {
    let cases: [(&[(&str, &str)], &str); 13] = [
        (
            &[("state scares: int = 0", ""), ("scares += 1", "say \"Boo\"")],
            "`ada.scares`, `Zoë.scares`",
        ),
        (&[("harm: 0..10", "harm: 0..5")], "`harm` can't be 8. Kept aside: `ada.harm`"),
        (&[("climb, sneak", "sneak")], "`ada.skills.climb`"),
        (&[("sneak: 0..4", "sneak: 0..1")], "`ada.skills.climb`"),
        (&[("doom: int = 0", "doom: text = \"\"")], "`keeper.doom`"),
        (&[("single keeper { field doom: int = 0 }", "")], "`keeper`"),
        (&[("fleeting", "brief")], "\"Seeing spots\" of `ada.traits`"),
        (&[("card wolf { copies 2 }", "")], "`Omen` has no value `wolf`"),
        (NO_TOOLS, "Kept aside: `rope`"),
        (&[("bonus: 0..3", "bonus: 0..2")], "Kept aside: `kit`, `ada.tool`"),
        (&[("attribute grit", "field age: int\nattribute grit")], "`ada` needs its `age`"),
        (&[("option edge: 0..3", "const edge")], "Kept aside: `edge`"),
        (&[("policy thrifty", "policy careful")], "Kept aside: `thrifty`"),
    ];
    let game = played();
    for (edits, reported) in cases {
        let rules = edited(edits);
        let mut under_edits = reopen(&game, &rules);
        let told = notices(&mut under_edits);
        assert!(told.contains(reported), "{edits:?}: {told}");

        enter(&mut under_edits, "d6");
        let mut again = reopen(&under_edits, &rules);
        assert_eq!(text(&again), text(&under_edits), "{edits:?}");
        assert!(notices(&mut again).contains(reported), "{edits:?}");

        let mut back = reopen(&again, RULES);
        assert!(notices(&mut back).starts_with("Back in play"), "{edits:?}");
        assert_eq!(state(&back), state(&game), "{edits:?}");
    }
}

#[test]
fn new_fields_take_their_defaults() {
    let rules = edited(&[("timer dazzled", "timer dazzled\nfield nerve: int = grit * 2")]);
    let mut game = reopen(&played(), &rules);
    assert_eq!(
        (notices(&mut game), peek(&game, "(ada.nerve, ada.harm)")),
        ("".into(), "(8, 8)".into())
    );
    game.undo(3).unwrap();
    assert_eq!(peek(&game, "(ada.nerve, ada.harm)"), "(8, 0)");
}

#[test]
fn a_value_that_play_has_replaced_stays_kept() {
    let mut game = reopen(&played(), &edited(&[("harm: 0..10", "harm: 0..5")]));
    enter(&mut game, "ada.harm = 2");
    let mut back = reopen(&game, RULES);
    assert!(notices(&mut back).contains("Still kept aside"));
    assert_eq!(peek(&back, "ada.harm"), "2");
    assert!(text(&back).contains("value = 8"));
}

#[test]
fn things_kept_on_different_evenings_all_come_back() {
    let (game, narrower) = (played(), ("harm: 0..10", "harm: 0..5"));
    let first = reopen(&game, &edited(&[narrower]));
    let second = reopen(&first, &edited(&[narrower, ("timer", "field age: int\ntimer")]));
    let third = reopen(&second, &edited(NO_TOOLS));
    assert_eq!(peek(&third, "ada.harm"), "8");
    assert_eq!(state(&reopen(&third, RULES)), state(&game));
}

#[test]
fn levels_follow_the_rules() {
    let shaken = |rules: &str| peek(&reopen(&played(), rules), "has_trait(ada, \"Shaken\")");
    assert_eq!([shaken(RULES), shaken(&edited(&[("from 3", "from 4")]))], ["true", "false"]);
    let game = reopen(&played(), &edited(&[("\"Shaken\"", "\"Rattled\"")]));
    assert_eq!(
        peek(&game, "[t.name for t in ada.traits]"),
        "[Keen eyes, Seeing spots, Lame, Rattled]"
    );
}

#[test]
fn an_option_that_was_set_stays_and_one_that_was_not_follows_the_rules() {
    let (rules, mut game) = (edited(&[("edge: 0..3 = 1", "edge: 0..3 = 2")]), new_game());
    assert_eq!(peek(&reopen(&game, &rules), "edge"), "2");
    game.adjust("", &[("Edge".into(), "1".into())], &[]).unwrap();
    assert_eq!(peek(&reopen(&game, &rules), "edge"), "1");
}

#[test]
fn new_cards_join_the_pile_once() {
    let rules =
        edited(&[("card raven { copies 2 }", "card moth { copies 1 }\ncard raven { copies 3 }")]);
    let mut game = reopen(&played(), &rules);
    assert_eq!(notices(&mut game), "The pile of `omens` gains 2 cards\n");
    let mut game = reopen(&game, &rules);
    assert_eq!(notices(&mut game), "");
    let all = "(sorted(omens.pile) == omens.pile, sorted(omens.pile + zoë.hand))";
    assert_eq!(peek(&game, all), "(true, [moth, raven, raven, raven, comet, comet, wolf, wolf])");
    let told = notices(&mut reopen(&game, RULES));
    assert!(told.contains("\"moth\" of `omens.pile`") && told.contains("1 card that"), "{told}");
}
