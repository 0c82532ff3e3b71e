//! Crowds: `count` and `like` in casts, `copies` and `dismiss`, and sheets made up at the prompt.

use astragal::session::game::Game;
use astragal::{Cast, Kind, Method, OddsOptions, Play, Ruleset, Session, Setup, SimulateOptions};

use crate::tests::compile::{answers, explained, refused};
use crate::tests::game::{Folder, peek};
use crate::tests::support::{session, shown};

const RULES: &str = r#"
ruleset den
clock day
enum Beast { rat, bat }
record Debt { owed: int, to: text = "no one" }
attribute might: 1..6 = 3
skill archery, stealth: 0.. on might
track hp: 0..might * 2 = might * 2
field guardian: Character?
field followers: [Character]
field debt: Debt?
timer dazed
every day when hp < might * 2 { hp += 1 }
single gm { track doom: 0.. = 0 }
sheet purse {
  field count: int = 0
  field owner: Character
}
rule daze(who: Character) { who.dazed = day(2) }
rule swarm(who: Character) -> [Character] = copies(who, d2)
"#;

const CAST: &str = r#"
[ann]
[goblin]
might = 2
[rat]
might = 1
count = 3
skills = { stealth = 2 }
debt = { owed = 1, to = "the cat" }
"#;

fn den() -> Session {
    session(RULES, CAST)
}

fn problem(cast: &str) -> String {
    let setup = Setup { casts: vec![Cast::toml("cast.toml", cast)], ..Setup::default() };
    shown(&Ruleset::from_text("den.rules", RULES).unwrap().start(&setup).unwrap_err())
}

/// Each outcome of a query with its chance, on which solving and simulating must agree.
pub fn odds(table: &Session, query: &str) -> Vec<String> {
    let options = OddsOptions { never_sample: true, ..OddsOptions::default() };
    let solved = table.odds(query, &options).unwrap_or_else(|error| panic!("{}", shown(&error)));
    let solved = &solved.points[0].outcomes;
    for unoptimised in [false, true] {
        let options = SimulateOptions { trials: 2_000, unoptimised, seed: 1, ..Default::default() };
        for sampled in &table.simulate(query, &options).unwrap().points[0].outcomes {
            let exact = solved.iter().find(|it| it.value == sampled.value).unwrap();
            assert!((exact.chance.probability() - sampled.chance.probability()).abs() < 0.05);
        }
    }
    solved.iter().map(|it| format!("{} {:.3}", it.value, it.chance.probability())).collect()
}

#[test]
fn a_count_makes_numbered_sheets_which_its_name_lists() {
    answers(
        &den(),
        "Character => [ann, goblin, rat_1, rat_2, rat_3]
        rat_2.hp -= 1; [who.hp for who in rat] => [2, 1, 2]
        let beast: Beast = rat; (beast, count(rat)) => (rat, 3)",
    );
}

#[test]
fn like_starts_from_another_sheet_key_by_key() {
    let cast = r#"
        [emperor]
        like = "King"
        stealth = 0
        followers = ["rat", "king"]
        [king]
        like = "rat_2"
        might = 4
        skills = { archery = 3 }
        debt.owed = 9"#;
    answers(
        &session(RULES, &format!("{cast}\n{CAST}")),
        "count(Character) => 7
        (king.archery, king.stealth, king.hp, king.debt) => (3, 2, 8, (owed: 9, to: the cat))
        (emperor.archery, emperor.stealth, emperor.followers) => (3, 0, [rat_1, rat_2, rat_3, king])",
    );
}

#[test]
fn a_spreadsheet_gives_the_same_crowd() {
    let rows = "Name,Like,Count,Might,Skills,Archery\nBig rat,,2,1,stealth 2; archery 1,\nKing,big rat,,,,3";
    let setup = Setup { casts: vec![Cast::csv("cast.csv", rows)], ..Setup::default() };
    answers(
        &Ruleset::from_text("den.rules", RULES).unwrap().start(&setup).unwrap(),
        "big_rat => [Big rat 1, Big rat 2]
        [(who.might, who.stealth, who.archery) for who in Character] => [(1, 2, 1), (1, 2, 1), (1, 2, 3)]",
    );
}

#[test]
fn like_keeps_the_made_up_skills_that_it_does_not_name() {
    let rules = "ruleset r\nattribute vigor = 1\nskills made up { rating: int, on: Attribute }";
    let cast = r#"a.skills = { knives = { rating = 3, on = "vigor" }, rope = { rating = 1, on = "vigor" } }
        b = { like = "a", skills = { knives = { rating = 5 } } }"#;
    answers(&session(rules, cast), "(b.knives.rating, b.rope.rating) => (5, 1)");
}

#[test]
fn a_field_of_either_name_wins() {
    let cast = "[ann]\n[bag]\nkind = 'purse'\ncount = 7\nowner = 'ann'\n[sack]\nlike = 'bag'";
    answers(&session(RULES, cast), "[(it, it.count) for it in Purse] => [(bag, 7), (sack, 7)]");
    let own = session("ruleset r\nfield like: text = \"\"", "[ann]\nlike = 'tea'\ncount = 2");
    answers(&own, "[who.like for who in ann] => [tea, tea]");
}

#[test]
fn a_setting_reaches_every_member() {
    let mut table = den();
    table
        .adjust(&[("rat.might".into(), "3".into()), ("rat_1.might".into(), "2".into())], &[])
        .unwrap();
    answers(&table, "[who.hp for who in rat] => [4, 6, 6]");
}

#[test]
fn a_wrong_count_or_like_says_what_is_wrong() {
    let chain: String = (0..70).map(|n| format!("[a{n}]\nlike = 'a{}'\n", n + 1)).collect();
    let wide = format!("[a]\ncount = 9000\nfollowers = [{}]", "'b',".repeat(1000));
    for (cast, words) in [
        ("[a]\ncount = 0", "it must be 1 or more"),
        ("[a]\ncount = 'd4'", "`count` must be a whole number"),
        ("[a]\ncount = 9223372036854775807", "more than 100000 sheets"),
        ("[a]\ncount = 2\n[a_2]", "`a_2` is given twice"),
        ("[a]\ncount = 2\n[A]", "`A` is given twice"),
        ("[gm]\ncount = 2", "`gm` can't have a `count`"),
        ("[goblin]\n[a]\nlike = 'gobin'", "did you mean `goblin`"),
        ("[a]\nlike = 3", "must be the name of another sheet"),
        ("[a]\nlike = 'b'\n[b]\nlike = 'a'", "is like itself"),
        ("[a]\ncount = 2\n[b]\nguardian = 'a'", "name one of them, such as `a_1`"),
        (&chain, "More than 64 sheets"),
        (&wide, "can't repeat more than"),
    ] {
        assert!(problem(cast).contains(words), "{}", problem(cast));
    }
    assert_eq!(problem("[a]\ncount = 5\nmight = 9").matches("can't be 9").count(), 1);
}

#[test]
fn a_copy_starts_as_its_original_is_now_and_then_goes_its_own_way() {
    answers(
        &den(),
        "goblin.hp = 1; daze(goblin); [(it, it.hp, it.dazed) for it in copies(goblin, 2)] => [(goblin_1, 1, true), (goblin_2, 1, true)]
        let mob = copies(goblin, 2); mob[1].hp = 0; advance(1, day); [it.hp for it in mob + [goblin]] => [1, 4, 4]
        copies(rat_1, 1) + copies(copies(rat_2, 1)[1], 1) => [rat_4, rat_6]
        copies(goblin, 0); copies(ann, 1); (count(Character), last(Sheet)) => (6, ann_1)
        sum(count(copies(goblin, 1)) for n in 1..300) => 300
        copies(goblin, count(rat) - 4) => ! `n` must lie in 0.., so it can't be -1
        let one: Sheet = gm; copies(one, 1) => ! gm is not a `Character | Purse`",
    );
    assert_eq!(
        explained(&den(), "swarm(goblin)", &[2])[1],
        "copies of goblin |  | goblin 1, goblin 2"
    );
    let error = den().roll("copies(goblin, 1000000000)", Play::default()).unwrap_err();
    assert_eq!(error.kind(), Kind::Limit);
    assert_eq!(
        den().odds("copies(goblin, 1000000000)", &OddsOptions::default()).unwrap_err().kind(),
        Kind::Limit
    );
}

#[test]
fn a_copy_owns_and_receives_auras_until_it_is_dismissed() {
    let aura = "modifier courage(who: Character)
        characteristic zeal: 0..3 {
          from 1 { modify any courage(ally) by +1 when ally != self }
          modify might by +2 when zeal > 0
        }";
    let table = session(&format!("{RULES}{aura}"), "[ann]\n[priest]\nzeal = 1");
    answers(&table, "let more = copies(priest, 2); [courage(it, base: 0) for it in Character] => [3, 2, 2, 2]
        let twin = copies(priest, 1)[1]; dismiss(priest); (courage(ann, base: 0), courage(twin, base: 0)) => (1, 0)
        let twin = copies(priest, 1)[1]; let zealous = twin.might; twin.zeal = 0; (zealous, twin.might) => (5, 3)");
    assert_eq!(odds(&table, "swarm(priest); courage(ann, base: 0)"), ["2 0.500", "3 0.500"]);
}

#[test]
fn what_cannot_be_copied_or_dismissed_is_an_error_in_the_rules() {
    for (rule, words) in [
        ("rule f() = copies(gm, 2)", "A `single` sheet can't be copied"),
        ("rule f() = copies(3, 2)", "Only a sheet can be copied"),
        ("rule f() { dismiss(gm) }", "A `single` sheet can't be dismissed"),
        ("derived twins = copies(self, 2)", "can't change anything"),
    ] {
        assert!(refused(&format!("{RULES}{rule}")).contains(words), "{rule}");
    }
}

#[test]
fn a_rolled_number_of_copies_is_solved() {
    let table = den();
    assert_eq!(
        odds(&table, "swarm(goblin); last(swarm(goblin))"),
        ["goblin_2 0.250", "goblin_3 0.500", "goblin_4 0.250"]
    );
    let same = "if d2 == 1 { copies(goblin, 1) } else { copies(ann, 1); copies(goblin, 1) }";
    assert_eq!(odds(&table, same), ["[goblin_1] 1.000"]);
    let open =
        "while count(Character) < 17 and d20 > 16 { copies(goblin, 1) }; min(count(Character), 7)";
    assert_eq!(odds(&table, open), ["5 0.800", "6 0.160", "7 0.040"]);
}

#[test]
fn a_loop_that_copies_two_crowds_is_played_only_if_their_order_shows() {
    let copying = "let made: [Character] = []; let n = 0
        while n < 3 { n += d2; made += copies(pick([ann, goblin]), 1) }";
    let odds = |reader| {
        let answer = den().odds(&format!("{copying}\n{reader}"), &OddsOptions::default());
        answer.unwrap().points.remove(0)
    };
    let counted = odds("count(unique(made))");
    assert!(counted.method == Method::Exact && counted.mean() == Some(2.25), "{counted:?}");
    // Each copy comes after those that were made before it.
    for reader in ["sorted(made) == made", "made[1] < made[2]", "max(made) == last(made)"] {
        let ordered = odds(reader);
        assert!(matches!(ordered.method, Method::Sampled { .. }), "{reader}");
        assert_eq!(ordered.mean(), Some(1.0), "{reader}");
    }
}

#[test]
fn a_loop_over_everyone_sees_copies_come_and_go_in_a_simulation() {
    for dismissed in ["foes", "take(foes, 1)", "if d4 == 1 { [ann] } else { foes }"] {
        let query = format!(
            "let n = 0
            while n < 3 {{
              n += d2
              let foes = if d2 == 1 {{ copies(goblin, d2) }} else {{ copies(goblin, 2) }}
              for who in Character {{ who.might += 1; if who.might > 5 and who in foes {{ break }} }}
              dismiss({dismissed})
            }}
            sum(who.might for who in Character) + count(Character)"
        );
        let [generated, played] = [false, true].map(|unoptimised| {
            let options = SimulateOptions { trials: 3_000, unoptimised, ..Default::default() };
            den().simulate(&query, &options).unwrap().points.remove(0)
        });
        let error = generated.mean_error().unwrap() + played.mean_error().unwrap();
        assert!(
            (generated.mean().unwrap() - played.mean().unwrap()).abs() < 1.5 * error,
            "{query}"
        );
    }
}

#[test]
fn many_rolled_copies_in_a_loop_each_keep_their_own_state() {
    let query = "let all: [Character] = []; let rooms = 0
        while rooms < 12 {
          let foes = copies(pick([ann, goblin]), d2 + 1)
          for place, foe in enumerate(foes) { foe.might = place }
          all += foes
          rooms += d2
        }
        count(it for it in all if it.might == 1) - count(it for it in all if it.might == 2) + all[2].might";
    let options = SimulateOptions { trials: 2_000, ..Default::default() };
    let point = den().simulate(query, &options).unwrap().points.remove(0);
    assert_eq!(Vec::from_iter(point.outcomes.iter().map(|it| it.value.to_string())), ["2"]);
}

#[test]
fn a_swept_number_of_copies_is_solved_and_simulated() {
    let (table, query) = (den(), "sum(it.might for it in copies(goblin, n))");
    let sweeps = || vec!["n=0,1,40".parse().unwrap(), "goblin.might=1,5".parse().unwrap()];
    let solved = table
        .odds(query, &OddsOptions { sweeps: sweeps(), never_sample: true, ..Default::default() });
    let sampled = table
        .simulate(query, &SimulateOptions { sweeps: sweeps(), trials: 10, ..Default::default() });
    for answer in [solved, sampled] {
        let means = Vec::from_iter(answer.unwrap().points.iter().map(|it| it.mean().unwrap()));
        assert_eq!(means, [0.0, 0.0, 1.0, 5.0, 40.0, 200.0]);
    }
}

#[test]
fn best_play_can_choose_how_many_copies_to_make() {
    let query =
        "choose n \"?\" by ann in 0..3; let mob = copies(goblin, n); sum(d4 for it in mob) - n * n";
    let best = den().odds(query, &OddsOptions { best: Some("ann".into()), ..Default::default() });
    assert!((best.unwrap().points[0].mean().unwrap() - 1.5).abs() < 1e-12);
}

#[test]
fn a_dismissed_sheet_leaves_the_lists_and_fields_that_named_it() {
    let table = session(RULES, &format!("{CAST}[bag]\nkind = 'purse'\nowner = 'ann'"));
    answers(
        &table,
        "ann.guardian = rat_2; ann.followers = rat; dismiss(rat_2); (ann.guardian, ann.followers) => (none, [rat_1, rat_3])
        rat_1.hp = 0; dismiss(rat); advance(1, day); (Sheet, rat_1.hp) => ([gm, ann, goblin, bag], 0)
        dismiss([ann, bag]); count(Sheet) => 5
        dismiss(ann) => ! bag would be left with no owner",
    );
}

fn enter(game: &mut Game, entry: &str) {
    game.enter(entry, Play::default()).unwrap_or_else(|error| panic!("{}", shown(&error)));
}

#[test]
fn a_game_keeps_its_copies_and_takes_back_a_dismissal() {
    let mut game = Game::start(&den(), 1).unwrap();
    enter(&mut game, "let mob = copies(goblin, 2) + copies(rat_1, 1); let boss = mob[1]");
    enter(&mut game, "goblin_2.hp = 1; ann.guardian = rat_2");
    let before = game.saved().to_text().unwrap();
    assert_eq!(game.dismiss("dismiss", &["Goblin 1", "rat_2"]).unwrap(), ["rat_2", "goblin_1"]);
    assert_eq!(
        peek(&game, "(mob, drop(rat, 1), ann.guardian)"),
        "([goblin_2, rat_4], [rat_3, rat_4], none)"
    );
    assert!(game.session().check("boss").is_err() && game.session().check("goblin_1").is_err());
    game.undo(1).unwrap();
    assert_eq!(peek(&game, "(boss, ann.guardian, goblin_2.hp)"), "(goblin_1, rat_2, 1)");
    assert_eq!(
        peek(&game, "Character"),
        "[ann, goblin, rat_1, rat_2, rat_3, goblin_1, goblin_2, rat_4]"
    );
    assert_eq!(game.saved().to_text().unwrap(), before);
    game.undo(2).unwrap();
    assert_eq!(peek(&game, "count(Character)"), "5");
}

#[test]
fn a_sheet_can_be_like_one_whose_bounds_have_moved() {
    let rules = format!("{RULES}modify might by +3 when dazed");
    let mut game = Game::start(&session(&rules, CAST), 1).unwrap();
    enter(&mut game, "daze(ann); ann.hp += 5; goblin.might = 1; rat_1.hp = 1");
    for sheet in ["a like ann", "b like goblin", "c like rat"] {
        game.improvise("new", sheet).unwrap_or_else(|error| panic!("{}", shown(&error)));
    }
    assert_eq!(peek(&game, "[who.hp for who in [ann, a, goblin, b, c]]"), "[11, 6, 4, 2, 1]");
}

#[test]
fn a_sheet_can_be_made_up_at_the_prompt() {
    let folder = Folder::new();
    folder.write("den.rules", RULES);
    folder.write("den.toml", CAST);
    let evening = "goblin.archery = 2; daze(goblin)
        new Father Brown like goblin: might = 5, skills = stealth 1, debt = 3, the Church, traits = [\"Old, wise\"]
        new wolf: count = 2, followers = rat, guardian = Father Brown
        new priest
        dismiss ann, wolf_1
        dismiss(priest)";
    let ran = folder.run("play game.toml -r den.rules -c den.toml", evening);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    assert!(
        ran.out.contains("Added wolf_1, wolf_2\n") && ran.out.contains("Dismissed ann, wolf_1\n")
    );
    let later = "let it = father_brown; (it.hp, it.archery, it.stealth, it.dazed, it.debt.to, it.traits[1].name)
        (wolf, wolf_2.guardian, count(wolf_2.followers), count(Character))
        undo 3
        Character[1]";
    let out = folder.run("play game.toml", later).out;
    assert!(out.contains("= (10, 2, 1, false, the Church, Old, wise)\n"), "{out}");
    assert!(
        out.contains("= ([wolf_2], Father Brown, 3, 6)\n") && out.ends_with("= ann\n"),
        "{out}"
    );

    let warned = folder.run("play game.toml", "new imp: traits = old, wise\nundo").err;

    assert!(warned.contains("This is read as one phrase: `old, wise`"), "{warned}");

    let saved = folder.read("game.toml");
    for (line, words) in [
        ("new goblin", "The game has `goblin` already"),
        ("new imp might = 2", "name comes first"),
        ("new imp: might 2", "it has no `=`"),
        ("new imp: might = 9", "`might` can't be 9"),
        ("new imp: migt = 2", "did you mean `might`"),
        ("new imp like dragon", "no sheet called `dragon`"),
        ("dismiss gm", "can't be dismissed"),
        ("dismiss gobin", "did you mean `goblin`"),
    ] {
        let ran = folder.run("play game.toml", line);
        assert!(ran.status == 1 && ran.err.contains(words), "{line}: {}", ran.err);
    }
    assert_eq!(folder.read("game.toml"), saved);
}
