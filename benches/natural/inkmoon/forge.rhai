fn forge(size) {
    let faces = pool(`${size}d6`);
    faces.dedup();
    let again = size - faces.len();
    if again > 0 { faces.append(pool(`${again}d6`)); }
    let longest = 0;
    let run = 0;
    for face in 1..=6 {
        if faces.contains(face) { run += 1; } else { run = 0; }
        longest = max(longest, run);
    }
    longest
}
