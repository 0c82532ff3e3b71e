//! Prepares a text for the grammar: takes out comments, and the new lines that end no statement.
//!
//! Every byte keeps its offset, so what the grammar finds is at the same place in the source.

use std::ops::Range;

use super::limits::{MAX_DEPTH, too_deep};
use super::token::{Quoted, Scanner, Token, TokenKind, first_word, is_space};
use crate::core::diagnostic::{Diagnostic, Span};

pub(super) struct Layout<'t> {
    /// The source, from its first byte to the end of `span`.
    pub text: &'t str,
    pub span: Span,
    /// What the grammar reads for `span`. After a fault there is only a byte that never parses.
    prepared: String,
    /// Each line of doc comment, in order, after the offset of the token that it documents.
    docs: Vec<(usize, Range<usize>)>,
    /// Each top-level test and snapshot, from its first word to its last brace.
    tests: Vec<Range<usize>>,
    /// A mistake that no grammar rule would find at its true place, and where reading stopped.
    pub fault: Option<(usize, Diagnostic)>,
}

impl<'t> Layout<'t> {
    pub fn of(span: Span, text: &'t str) -> Self {
        let text = &text[..text.floor_char_boundary(span.end as usize)];
        let span = Span::new(span.file, text.floor_char_boundary(span.start as usize)..text.len());
        let prepared = String::with_capacity(span.bytes().len());
        let mut layout =
            Layout { text, span, prepared, docs: Vec::new(), tests: Vec::new(), fault: None };
        let (mut brackets, mut test) = (Vec::new(), None);
        // Since the last token of code: its end, the first new line, and the doc comments.
        let (mut code_end, mut newline, mut docs) = (layout.start(), None, Vec::new());
        for token in Scanner::new(text, layout.start()) {
            let start = token.bytes.start;
            let follows_code = newline.is_none() && code_end > layout.start();
            let fault = match token.kind {
                TokenKind::Newline => {
                    newline.get_or_insert(start);
                    continue;
                }
                TokenKind::Doc if !follows_code => {
                    docs.push(token.bytes);
                    continue;
                }
                TokenKind::Doc => continue,
                TokenKind::Comment if follows_code => layout.division(code_end, &token),
                TokenKind::Comment => continue,
                _ => {
                    let ends = brackets.last().is_none_or(|bracket| *bracket == b'{');
                    if newline.take().is_some() && ends && !continues(&text[start..]) {
                        layout.copy_to(code_end);
                        layout.prepared.push('\n');
                    }
                    if !docs.is_empty() {
                        layout.docs.extend(docs.drain(..).map(|line| (start, line)));
                    }
                    if brackets.is_empty() && !follows_code {
                        let opens = |words| text[start..].starts_with(words);
                        test = (opens("test \"") || opens("snapshot \"")).then_some(start);
                    } else if brackets.len() == 1 && text.as_bytes()[start] == b'}' {
                        layout.tests.extend(test.take().map(|test| test..start + 1));
                    }
                    layout.nest(&token, &mut brackets)
                }
            };
            if let Some(fault) = fault {
                layout.copy_to(code_end);
                layout.pad_to(start);
                layout.prepared.push('\0');
                layout.fault = Some((start, fault));
                break;
            }
            if token.kind != TokenKind::Comment {
                if !matches!(text.as_bytes()[code_end..start], [] | [b' ']) {
                    layout.copy_to(code_end);
                    layout.pad_to(start);
                }
                code_end = token.bytes.end;
            }
        }
        layout.copy_to(code_end);
        layout
    }

    /// Hides the tests and snapshots from the grammar.
    pub fn blank_tests(&mut self) {
        for test in std::mem::take(&mut self.tests) {
            let bytes = test.start - self.start()..test.end - self.start();
            self.prepared.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
    }

    pub fn start(&self) -> usize {
        self.span.start as usize
    }

    pub fn prepared_from(&self, offset: usize) -> &str {
        &self.prepared[offset - self.start()..]
    }

    /// Where the next declaration starts, if there is one.
    pub fn next_item(&self, from: usize) -> Option<usize> {
        let gap = self.prepared_from(from).bytes().position(|byte| !b" \n;".contains(&byte));
        gap.map(|gap| from + gap)
    }

    /// Where the first token of code at or after `from` starts, or the end of the code.
    pub fn next_code(&self, from: usize) -> usize {
        self.start() + self.prepared.len() - self.prepared_from(from).trim_ascii_start().len()
    }

    /// The doc comment above the token at `offset`.
    pub fn doc(&self, offset: usize) -> String {
        let first = self.docs.partition_point(|(token, _)| *token < offset);
        let lines = self.docs[first..].iter().take_while(|(token, _)| *token == offset);
        let words = |line: &Range<usize>| {
            let words = &self.text[line.start + "///".len()..line.end];
            words.strip_prefix(is_space).unwrap_or(words).trim_end()
        };
        lines.map(|(_, line)| words(line)).collect::<Vec<_>>().join("\n")
    }

    pub fn place(&self, bytes: Range<usize>) -> Span {
        Span::new(self.span.file, bytes)
    }

    /// Takes the source as it stands, up to `offset`, unless it is prepared that far.
    fn copy_to(&mut self, offset: usize) {
        let from = self.start() + self.prepared.len();
        self.prepared.push_str(self.text.get(from..offset).unwrap_or_default());
    }

    fn pad_to(&mut self, offset: usize) {
        const SPACES: &str = "                                ";
        while let missing @ 1.. = offset - self.start() - self.prepared.len() {
            self.prepared.push_str(&SPACES[..missing.min(SPACES.len())]);
        }
    }

    /// Follows brackets and quotes, and finds those that nest too deeply or are left open.
    fn nest(&self, token: &Token, brackets: &mut Vec<u8>) -> Option<Diagnostic> {
        let start = token.bytes.start;
        let mut depth = 0;
        match self.text.as_bytes()[start] {
            bracket @ (b'(' | b'[' | b'{') => brackets.push(bracket),
            b')' | b']' | b'}' => drop(brackets.pop()),
            b'"' => {
                let quoted = Quoted::at(&self.text[start..]);
                depth = quoted.depth;
                if !quoted.open.is_empty() && depth <= MAX_DEPTH {
                    return Some(self.unclosed_text(token, &quoted));
                }
            }
            _ => {}
        }
        (brackets.len() + depth > MAX_DEPTH).then(|| too_deep(self.place(start..start + 1)))
    }

    fn unclosed_text(&self, token: &Token, quoted: &Quoted) -> Diagnostic {
        if let Some(brace) = quoted.open.get(1).map(|brace| token.bytes.start + brace) {
            return Diagnostic::check("A `{` in this text is never closed")
                .at(self.place(brace..brace + 1), "this starts a value")
                .help("end the value with `}`, or write `\\{` to show a brace");
        }
        let curly = self.text[token.bytes.clone()].contains('”');
        problem!("This text is never closed")
            .at(self.place(token.bytes.clone()), "the line ends before its closing `\"`")
            .help(if curly {
                "end it with a straight quote, `\"`, in place of the curly one"
            } else {
                "end it with `\"`; write `\\n` for a new line inside it"
            })
    }

    /// Finds `n // 2`, which would otherwise be `n` and a comment.
    fn division(&self, code_end: usize, comment: &Token) -> Option<Diagnostic> {
        let start = comment.bytes.start;
        let words = self.text[start + 2..comment.bytes.end].trim();
        let rest = words.trim_start_matches(|c: char| c.is_ascii_digit());
        let sum = || {
            rest.trim_start().starts_with(['+', '-', '*', '/', '<', '>', '='])
                && !self.text.contains(['\n', '\r'])
        };
        // In a file, `// 3 + 2` is more likely to be a remark on the value before it.
        let arithmetic =
            rest.is_empty() || rest.trim_start().starts_with([')', ']', '}', '{', ';']) || sum();
        let after_value =
            self.text[..code_end].ends_with(|c: char| c.is_alphanumeric() || c == ')');
        let near = start - code_end <= 1;
        (rest.len() < words.len() && arithmetic && after_value && near).then(|| {
            problem!("`//` starts a comment, and doesn't divide")
                .at(self.place(start..start + 2), "the rest of the line would be ignored")
                .help("divide with `/`, which rounds down; if this is a comment, start it with a word")
        })
    }
}

/// Whether a line that starts with `rest` can only be the rest of the statement above it.
fn continues(rest: &str) -> bool {
    match first_word(rest) {
        "and" | "or" | "in" | "prefer" | "where" => true,
        "else" => {
            let after = rest["else".len()..].trim_start_matches(is_space);
            !after.starts_with("->") && !after.starts_with('→')
        }
        _ => false,
    }
}
