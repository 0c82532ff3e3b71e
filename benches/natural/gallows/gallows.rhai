fn horror(who) {
    let loss = if roll("d100") <= who.sanity { roll("d2") - 1 } else { roll("d8") };
    who.sanity -= loss;
    loss >= 5 && roll("d20") <= 12
}

fn grievous(who) {
    let luck = roll("d100");
    if luck <= 60 { who.bleeding = true; }
    if luck > 40 { who.stunned = true; }
}
