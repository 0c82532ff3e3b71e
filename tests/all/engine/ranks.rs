//! Like dice that are sorted, against playing every roll. Their faces lie far apart, so that few rolls
//! are worth drawing in order.

use super::{assert_solved_as_played, game};
use crate::{OddsOptions, Session};

const RULES: &str = "rule plain() -> int { 100 * d3 }
    rule lucky() -> int { let face = d2; if face == 1 { face = d3 }; 100 * face }
    rule climbing() -> int {
      let (total, tries) = (0, 0)
      while tries < 2 and d2 == 2 { total += 100; tries += 1 }
      total
    }
    rule endless() -> int { let face = d4; let total = face; while face == 4 { face = d4; total += face }; total }
    rule best(faces: [int], kept: int) -> int { sum(take(reversed(sorted(faces)), kept)) }";

/// Each gives `faces`, and `other` for a reader to add.
const POOLS: [&str; 13] = [
    "let faces = [plain() for n in 1..5]; let other = 0",
    "let faces = [lucky(), lucky(), lucky(), lucky()]; let other = d2",
    "let faces = [climbing() for n in 1..4]; let other = 0",
    "let faces = [plain() for n in 1..d4]; let other = 0",
    "let size = d4; let faces: [int] = []; for n in 0..size { faces += lucky() }; let other = size",
    "let other = d2; let faces = [plain() + other for n in 1..4]",
    "let faces = [lucky() - 150] + [plain() for n in 1..4]; let other = 0",
    "let faces = [plain() for n in 1..3] + [250, lucky()]; let other = 0",
    "let faces = [plain() for n in 1..4 if d2 == 1] + [plain(), 50]; let other = 0",
    "let faces = [plain() for n in 1..4]; let other = faces[1]",
    "let faces = [plain() + n for n in 1..4]; let other = count(face for face in faces if face < 150)",
    "let twin = plain(); let faces = [twin, plain(), twin, plain(), plain()]; let other = 0",
    "let other = 0; let faces: [int] = []; for n in 1..4 { let face = plain(); other += face / 300; faces += face }",
];

const READERS: [&str; 7] = [
    "best(faces, 2) + other",
    "(best(faces, 3), other)",
    "sum(take(sorted(faces), 2)) + other",
    "(sorted(faces), other)",
    "let all = sorted(faces); if count(all) > 3 { all[count(all)] - all[count(all) - 1] } else { other }",
    "(best(faces, 2), sum(take(sorted(faces), 2)))",
    "let total = 0; for turn in 1..2 { if d2 == 1 { total += best(faces, 2) } }; total",
];

#[test]
fn every_reader_of_every_pool() {
    let session = game(RULES, "");
    for pool in POOLS {
        for reader in READERS {
            assert_solved_as_played(&session, &format!("{pool}\n{reader}"));
        }
    }
}

#[test]
fn pools_in_loops_and_branches() {
    let session = game(RULES, "");
    for query in [
        "let (total, turns) = (0, 0); while total < 500 and turns < 2 { total += best([plain() for n in 1..3], 2); turns += 1 }; total",
        "if d2 == 1 { best([climbing() for n in 1..4], 3) } else { best([lucky() for n in 1..3], 2) }",
        "best([best([plain() for n in 1..3], 2) for n in 1..3], 2)",
        "best([plain() for n in 1..4], 2) - best([plain() for n in 1..4], 3)",
    ] {
        assert_solved_as_played(&session, query);
    }
}

fn solved(session: &Session, query: &str) -> crate::Distribution {
    let options = OddsOptions { never_sample: true, ..Default::default() };
    session.odds(query, &options).unwrap().points.remove(0)
}

#[test]
fn dice_that_explode_in_a_loop_agree_with_notation() {
    let session = game(RULES, "");
    let written = solved(&session, "best([endless() for n in 1..10], 5)");
    let notation = solved(&session, "10d4!!kh5");
    for (ours, theirs) in written.outcomes.iter().zip(&notation.outcomes).take(60) {
        assert_eq!(ours.value, theirs.value);
        assert!(
            (ours.chance.probability() - theirs.chance.probability()).abs() < 1e-12,
            "{ours:?} {theirs:?}"
        );
    }
    let all = written.outcomes.iter().map(|it| it.chance.probability()).sum::<f64>();
    assert!((all + written.unresolved - 1.0).abs() < 1e-12);
}
