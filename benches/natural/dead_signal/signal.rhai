fn wound(target, how_many) {
    let faces = pool(`${how_many}d6`);
    let widest = 0;
    let run = 0;
    let last = 0;
    for f in faces {
        if f == last { run += 1; } else { run = 1; last = f; }
        if run > widest { widest = run; }
    }
    target.health -= widest;
    widest
}
