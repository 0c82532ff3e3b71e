// Three dice: triples heal fully, a pair heals its face, and otherwise the lowest die burns, but never kills.
fn fountain(who) {
    let faces = pool("3d6");
    let before = who.hp;
    if faces[0] == faces[2] {
        who.hp = who.max_hp;
    } else if faces[0] == faces[1] || faces[1] == faces[2] {
        who.hp += faces[1];
    } else if roll("d20") > who.health {
        who.hp = max(who.hp - faces[2], 1);
    }
    who.hp - before
}
