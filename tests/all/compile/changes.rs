//! What a setting can remove from the rules under it, and add to them.

use astragal::{Memory, Ruleset, Session, Setup};

use super::{answers, explained, refused, table};
use crate::tests::support::shown;

const BASE: &str = r#"//// base
ruleset base
clock day
const floor = 1, spare = 2
attribute might, wits, charm: 1..6 = 3
skill archery, gunnery: 0.. on might
track harm: 0.. = 0
resource luck: 0.. = min(might, 1)
field hand: [Omen]
field mood: Mood = calm
trait plain
trait curse
sheet cart { track harm: 0.. = 0; field wheels: int = 4 }
enum Outcome { miss, hit }
enum Mood { calm, grim }
record Blow { outcome: Outcome, dealt: int }
modifier total(who: Character)
event hurt(who: Character)
modify total by -1 when who.harm >= 3 as "Wounded"
modify total by +10 as "Blessed {who}"
every day when harm > 0 as "Rest" { harm -= 1 }
on hurt { luck += 1 }
deck omens of Omen {
  field worth: int
  effect play(who: Character)
  card sun { copies 2; worth = 1; play { who.luck += 1 } }
  card moon { worth = -1; play { who.luck -= 1 } }
}
deck order = [1, 2]
characteristic dread: 0..5 {
  timer shaken
  from 1 { trait "Jumpy"; trait "Pale" }
  from 3 { modify total by -100 }
  every day when dread > 0 { dread -= 1 }
}
table outcome(total: int) -> Outcome { ..6 -> miss; 7.. -> hit }
table damage(result: Outcome) -> int { miss -> 0; hit -> 2 }
rule attack(total: int) = Blow(outcome(total), damage(outcome(total)))
rule aim(who: Character, bonus: int = 1) = who.wits + bonus
rule unused() = 1
"#;

fn rules(setting: &str) -> String {
    format!("{BASE}//// s\nruleset s extends \"base.rules\"\n{setting}")
}

fn under(setting: &str) -> Session {
    table(&rules(setting), "[ann]")
}

/// Settings `a` and `b` that know nothing of each other, and one that stacks them.
fn stacked(a: &str, b: &str, both: &str) -> String {
    format!(
        "{BASE}//// a\nruleset a extends \"base.rules\"\n{a}\n//// b\nruleset b extends \"base.rules\"\n{b}
        //// both\nruleset both extends \"a.rules\", \"b.rules\"\n{both}"
    )
}

#[test]
fn reactions_and_modifiers_go_by_their_names() {
    let query = "ann.harm = 4; ann.dread = 4; emit hurt(ann); advance(1, day); \
                 (ann.harm, ann.luck, ann.dread, total(ann))";
    for (setting, left) in [
        ("", "(3, 2, 3, -91)"),
        ("remove every day as \"rest\"", "(4, 2, 3, -91)"),
        ("remove every day from dread", "(3, 2, 4, -91)"),
        ("remove on hurt", "(3, 1, 3, -91)"),
        ("remove modify total as \"Wounded\"", "(3, 2, 3, -90)"),
        ("remove modify total as \"Blessed {who}\"", "(3, 2, 3, -101)"),
        ("remove modify total as \"Dread\"", "(3, 2, 3, 9)"),
        ("remove level 3", "(3, 2, 3, 9)"),
        ("every day as \"Rest\" { harm -= 2 }\nremove every day as \"Rest\"", "(2, 2, 3, -90)"),
    ] {
        answers(&under(setting), &format!("{query} => {left}"));
    }
}

#[test]
fn a_step_goes_by_its_name() {
    let steps = r#"before unused { note "First" }
        instead of unused as "Ten" { 10 }
        after unused as "Double" { result = result * 2 }"#;
    for (removal, left) in [
        ("remove before unused", 20),
        ("remove instead of unused as \"Ten\"", 2),
        ("remove after any unused as \"Double\"", 10),
    ] {
        answers(&table(&stacked(steps, "", removal), "[ann]"), &format!("unused() => {left}"));
    }
}

#[test]
fn a_reaction_is_explained_by_its_name() {
    let lines = explained(&under(""), "ann.harm = 1; advance(1, day)", &[]);
    assert!(lines.contains(&"ann, Rest".to_owned()), "{lines:?}");
}

#[test]
fn anything_with_a_name_can_go() {
    let setting = r#"remove card moon
        remove skill gunnery
        remove attribute charm
        remove value grim
        remove const spare
        remove trait curse
        remove trait "pale"
        remove track harm from cart
        sheet cart { remove field wheels }
        remove rule unused
        rule unused(n: int) = n"#;
    answers(
        &under(setting),
        "
        (omens.pile, Skill, Attribute, Mood) => ([sun, sun], [archery], [might, wits], [calm])
        (TraitKind, floor, unused(7), ann.harm) => ([plain, granted], 1, 7, 0)
        ann.dread = 1; [it.name for it in ann.traits] => [Jumpy]
        spare => ! Unknown name `spare`
        first(Cart).wheels => ! Unknown field `wheels`
    ",
    );
    answers(
        &under("remove characteristic dread\nremove sheet cart"),
        "
        ann.shaken => ! Unknown field `shaken`
        Cart => ! Unknown name `Cart`
    ",
    );
}

#[test]
fn what_is_overridden_no_longer_needs_what_it_named() {
    let setting =
        "remove attribute wits\noverride rule aim(who: Character, bonus: int) = bonus * 7";
    answers(&under(setting), "aim(ann) => 7");
    let still_run = setting.replace("bonus * 7", "inherited(who, bonus)");
    assert!(refused(&rules(&still_run)).contains("`base` still needs the attribute `wits`"));
    let setting = "extend enum Outcome { graze }
        override table damage(result: Outcome) { graze -> 1; else -> 5 }";
    answers(&under(setting), "[damage(it) for it in Outcome] => [5, 5, 1]");
}

#[test]
fn values_fields_cards_and_levels_are_added() {
    let setting = r#"extend enum Outcome { graze after miss, fumble before miss, critical }
        override row outcome { 6 -> graze }
        override row damage { fumble -> -1; graze -> 1; critical -> 4 }
        extend record Blow { silver: bool = false }
        extend trait curse { depth: int = 2 }
        extend deck omens {
          field rare: bool = false
          card star { worth = 5; rare = true; play { who.luck += 5 } }
        }
        extend deck order with [0, 9]
        extend characteristic dread {
          from 5 { trait "Lost" }
          on hurt { luck = luck * 10 }
        }"#;
    answers(
        &under(setting),
        r#"
        Outcome => [fumble, miss, graze, hit, critical]
        let blow = attack(6); (blow.outcome, blow.dealt, blow.silver) => (graze, 1, false)
        Trait("Hexed", curse).depth => 2
        ([it.rare for it in omens.pile], order.pile) => ([false, false, false, true], [0, 1, 2, 9])
        star.play(ann); ann.luck => 6
        ann.dread = 5; has_trait(ann, "Lost") => true
        emit hurt(ann); ann.luck => 20
    "#,
    );
}

#[test]
fn an_override_keeps_what_it_leaves_out() {
    let setting = "override attribute wits: 1..9
        override attribute charm = 5
        override skill gunnery on wits
        override resource luck = 4, refresh every day
        override characteristic dread: 0..9 { starts at 2 }
        sheet cart { override field wheels = 2 }";
    answers(
        &table(&rules(setting), "[ann]\n[wagon]\nkind = 'cart'"),
        "
        (Attribute, ann.might, ann.wits, ann.charm) => ([might, wits, charm], 3, 3, 5)
        ann.wits = 9; ann.wits => 9
        ann.charm += 4 => ! `charm` must lie in 1..6, so it can't be 9
        (archery.on, gunnery.on, wagon.wheels, ann.dread) => (might, wits, 2, 2)
        ann.luck = 0; advance(1, day); ann.dread += 99; (ann.luck, ann.dread) => (4, 9)
    ",
    );
}

#[test]
fn settings_that_know_nothing_of_each_other_stack() {
    let a = "remove card moon\nextend enum Mood { wild after calm }\noverride attribute wits = 4";
    let b = "remove card moon\nremove value calm\noverride field mood = grim\noverride attribute wits = 5";
    let both = stacked(a, b, "override attribute wits = 6");
    answers(
        &table(&both, "[ann]"),
        "(omens.pile, Mood, ann.wits) => ([sun, sun], [wild, grim], 6)",
    );
    let clash = refused(&stacked(a, b, ""));
    assert!(clash.contains("`a` and `b` both override `wits`"), "{clash}");
}

fn with_sample(name: &str, cast: &str, setting: &str) -> Result<Session, String> {
    let files = Memory::default()
        .with("base/base.rules", BASE)
        .with(format!("base/{name}"), cast)
        .with("s/s.rules", format!("ruleset s extends \"../base\"\n{setting}"));
    Ruleset::load(&files, "s").unwrap().start(&Setup::default()).map_err(|error| shown(&error))
}

#[test]
fn a_parents_sample_cast_still_loads() {
    let setting = "remove skill gunnery\nremove characteristic dread\nremove card moon
        remove value grim\nremove trait curse\nremove sheet cart";
    let toml = r#"
        [ann]
        dread = 2
        mood = "grim"
        hand = ["moon", "sun"]
        skills = { archery = 2, gunnery = 3 }
        traits = ["Tall", { name = "Hexed", kind = "curse" }]
        [wagon]
        kind = "cart"
    "#;
    let csv = "name,kind,dread,mood,hand,skills,traits\n\
               ann,,2,grim,moon; sun,archery: 2; gunnery: 3,Tall\nwagon,cart,,,,,\n";
    for (name, cast) in [("cast.toml", toml), ("cast.csv", csv)] {
        answers(
            &with_sample(name, cast, setting).unwrap(),
            "(Sheet, ann.mood, ann.hand, ann.archery, count(ann.traits)) => ([ann], calm, [sun], 2, 1)",
        );
    }
    let misspelt = with_sample("cast.toml", "[ann]\ndred = 2", setting).unwrap_err();
    assert!(misspelt.contains("has no `dred`"), "{misspelt}");
    let narrowed = with_sample("cast.toml", "[ann]\nwits = 6", "override attribute wits: 1..4");
    insta::assert_snapshot!(narrowed.unwrap_err());
    let low = with_sample("cast.toml", "[ann]", "override resource luck: 0..0").unwrap_err();
    assert!(low.contains("s.rules:2:19") && low.contains("give it another default"), "{low}");
}

#[test]
fn the_new_words_are_still_names() {
    let rules = "ruleset game
        enum When { before, after }
        field remove: int = 1
        rule extend(value: int) { let remove = value; remove + 1 }";
    answers(&table(rules, "[ann]"), "(extend(ann.remove), after) => (2, after)");
}

#[test]
fn a_wider_attribute_that_is_looked_up_needs_a_wider_table() {
    let wider = "ruleset wider extends destiny\noverride attribute strength: 4..16";
    let error = Ruleset::from_text("wider.rules", wider).unwrap_err();
    assert_eq!(error.message(), "`base_rating` doesn't take every `strength`");
    let mended = format!("{wider}\noverride table base_rating(score: 4..16) {{ else -> 2 }}");
    assert!(Ruleset::from_text("wider.rules", &mended).unwrap().warnings().is_empty());
}

#[test]
fn a_sample_sheet_goes_with_what_it_cannot_do_without() {
    let base = "ruleset base\nskill bow, gun: 0..\nfield arms: Weapon?\nfield rank: text = \"\"
        sheet weapon { field uses: Skill }\nsheet holster { field holds: Weapon }";
    let cast = "[ann]\narms = 'colt'\nrank = 'top'\n[belt]\nkind = 'holster'\nholds = 'colt'
        [colt]\nkind = 'weapon'\nuses = 'gun'\n[yew]\nkind = 'weapon'\nuses = 'bow'";
    let start = |setting: &str| {
        let files = Memory::default()
            .with("base/base.rules", base)
            .with("base/cast.toml", cast)
            .with("s/s.rules", format!("ruleset s extends \"../base\"\n{setting}"));
        Ruleset::load(&files, "s").unwrap().start(&Setup::default()).map_err(|error| shown(&error))
    };
    answers(
        &start("remove skill gun\nremove field rank\nfield rank: int = 7").unwrap(),
        "(Sheet, ann.arms, ann.rank) => ([ann, yew], none, 7)",
    );
    let heavy = start("sheet weapon { field weight: int }").unwrap_err();
    assert!(heavy.contains("s.rules:2:22") && heavy.contains("give it a default"), "{heavy}");
}

#[test]
fn one_setting_cannot_undo_another_in_silence() {
    let (gone, settling) = ("remove every day as \"Rest\"", "remove every day as \"Rest\" from a");
    let slower = format!("{gone}\nevery day when harm > 1 as \"Rest\" {{ harm -= 1 }}");
    let error = refused(&stacked(&slower, gone, ""));
    assert!(error.contains("which `b` removes") && error.contains(settling), "{error}");
    answers(
        &table(&stacked(&slower, gone, settling), "[ann]"),
        "ann.harm = 9; advance(1, day); ann.harm => 9",
    );

    let (always, over) = ("instead of unused { 2 }", "override rule unused() = 3");
    for rules in [stacked(always, over, ""), stacked(over, always, ""), stacked(always, "", over)] {
        assert!(refused(&rules).contains("This `override` of `unused` can never run"));
    }
    answers(&table(&stacked(over, "", always), ""), "unused() => 2");
    answers(
        &table(&stacked("instead of unused { inherited() * 2 }", over, ""), ""),
        "unused() => 6",
    );
}

#[test]
fn advice_about_another_setting_can_be_followed() {
    let (a, b) = ("remove skill gunnery", "modify gunnery by 1");
    let error = refused(&stacked(a, b, ""));
    assert!(
        error.contains("in a ruleset that extends both, write `remove modify gunnery`"),
        "{error}"
    );
    answers(&table(&stacked(a, b, "remove modify gunnery"), ""), "count(Skill) => 1");
    let error = refused(&rules("extend characteristic dread { starts at 2 }"));
    assert!(error.contains("write `override characteristic dread"), "{error}");
}

#[test]
fn the_block_says_whose_deck_is_extended() {
    let rules = "//// base\nruleset base
        sheet character { deck tricks = [1] }
        single rival { deck tricks = [2] }
        //// s\nruleset s extends \"base.rules\"
        extend deck tricks with [3]
        sheet rival { extend deck tricks with [4] }";
    answers(&table(rules, "[ann]"), "(ann.tricks.pile, rival.tricks.pile) => ([1, 3], [2, 4])");
}

#[test]
fn what_a_script_or_a_tables_own_file_needs_is_reported_in_the_setting() {
    let base = "ruleset base\ntrack harm: 0.. = 0\nenum Sky { clear, storm }
        hook mend(who: Character) changes who.harm from \"mend.rhai\"
        field luck: int = 0
        table sky(d2) -> Sky from \"sky.csv\"";
    let files = Memory::default()
        .with("base.rules", base)
        .with("mend.rhai", "fn mend(who) { who.harm -= who.luck; }")
        .with("sky.csv", "d2,sky\n1,clear\n2,storm\n")
        .with("s.rules", "ruleset s extends \"base.rules\"\nremove field luck\nremove value storm");
    let error = Ruleset::load(&files, "s.rules").unwrap_err();
    let helps = Vec::from_iter(error.diagnostics.iter().filter_map(|it| it.help.as_deref()));
    let wanted = ["`remove hook mend`", "`override table sky`"];
    assert!(
        wanted.iter().all(|it| helps.iter().any(|help| help.contains(it))),
        "{}",
        shown(&error)
    );
}

#[test]
fn a_value_given_by_place_goes_to_the_field_that_its_writer_sees() {
    let (loot, xp) = ("extend record Blow { loot: int = 0 }", "extend record Blow { xp: int = 0 }");
    let xp = format!("{xp}\nrule earn() = Blow(hit, 2, 50)");
    for rules in [stacked(loot, &xp, ""), stacked(&xp, loot, "")] {
        answers(&table(&rules, "[ann]"), "(earn().xp, earn().loot) => (50, 0)");
    }
    let error = refused(&stacked(loot, "rule earn() = Blow(hit, 2, 50)", ""));
    assert!(error.contains("no field of its own"), "{error}");
}

#[test]
fn two_settings_that_replace_one_thing_clash_until_it_is_settled() {
    let rest = |n| format!("remove every day as \"Rest\"\nevery day as \"Rest\" {{ harm -= {n} }}");
    let error = refused(&stacked(&rest(2), &rest(3), ""));
    let settling = "remove every day as \"Rest\" from a";
    assert!(error.contains("both replace") && error.contains(settling), "{error}");
    let settled = table(&stacked(&rest(2), &rest(3), settling), "[ann]");
    answers(&settled, "ann.harm = 9; advance(1, day); ann.harm => 6");

    let (anew, over) = ("remove rule unused\nrule unused() = 2", "override rule unused() = 3");
    for rules in [stacked(anew, over, ""), stacked(over, anew, "")] {
        let error = refused(&rules);
        assert!(error.contains("overrides `rule unused`, which"), "{error}");
    }
}
