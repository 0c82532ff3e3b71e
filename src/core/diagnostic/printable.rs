//! Users' text in a terminal.

use std::borrow::Cow;

/// Users' text, made safe for a terminal: characters that would steer the terminal or reorder
/// the line are shown as escapes. New lines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaping(text, |letter| letter.escape_default().to_string())
}

/// The same for JSON, which means what it did. Such characters stand only in its strings.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    escaping(json, |letter| format!("\\u{:04x}", u32::from(letter)))
}

fn escaping(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    // With no branch to a byte, the compiler tests many at once.
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) || !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|letter| if steers(letter) { escape(letter) } else { letter.into() }).collect()
}

/// The control characters, Unicode's `Bidi_Control` ones, and its two separators of lines.
fn steers(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_would_steer_a_terminal_is_escaped() {
        assert_eq!(super::printable("a\x1b[2J\u{202e}é\r\n"), "a\\u{1b}[2J\\u{202e}é\\r\n");
        assert_eq!(super::printable("~\x7f"), "~\\u{7f}");
    }
}
