//! A parsed `.rhai` file, and places in it.

use std::sync::Arc;

use rhai::{AST, LexError, ParseError, ParseErrorType, Position, ScriptFuncDef, Stmt};

use super::{DEEPEST_CODE, LONGEST_SCRIPT, sandbox};
use crate::core::diagnostic::{Diagnostic, FileId, Kind, Span};
use crate::lang::syntax::plain_sign;

const ONLY_FUNCTIONS: &str =
    "a hook keeps no state: put it inside a function, or pass it in from the rules";

/// A `.rhai` file whose syntax is sound.
#[derive(Debug)]
pub struct Script {
    pub(super) ast: AST,
    file: FileId,
    text: Arc<str>,
    /// The byte at which each line starts.
    lines: Vec<usize>,
}

impl Script {
    /// Reads a file. Nothing in it runs.
    pub fn parse(file: FileId, text: Arc<str>) -> Result<Script, Diagnostic> {
        let code = text.trim_start_matches('\u{feff}');
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let lines = std::iter::once(text.len() - code.len()).chain(breaks).collect();
        let mut script = Script { ast: AST::empty(), file, text: text.clone(), lines };
        if text.len() > LONGEST_SCRIPT {
            let message = format!("A `.rhai` file can't be longer than {LONGEST_SCRIPT} bytes");
            return Err(Diagnostic::new(Kind::Limit, message)
                .at(script.span(Position::START), "this file is longer")
                .help("give each hook a file of its own"));
        }
        script.ast = sandbox::engine().compile(code).map_err(|error| script.explain(&error))?;
        match script.ast.statements().iter().find(|stray| !matches!(stray, Stmt::Noop(_))) {
            Some(stray) => Err(problem!("A `.rhai` file can hold only functions")
                .at(script.span(stray.position()), "this is outside any `fn`")
                .help(ONLY_FUNCTIONS)),
            None => Ok(script),
        }
    }

    /// The file that it was read from.
    pub fn file(&self) -> FileId {
        self.file
    }

    /// The word, quoted text or sign that stands at a position.
    pub(super) fn span(&self, position: Position) -> Span {
        let line = self.lines.get(position.line().unwrap_or(1) - 1);
        let rest = &self.text[line.copied().unwrap_or(self.text.len())..];
        let column = position.position().unwrap_or(1) - 1;
        let rest = rest.char_indices().nth(column).map_or("", |(at, _)| &rest[at..]);
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let rest = rest.strip_prefix('.').filter(|name| name.starts_with(in_word)).unwrap_or(rest);
        let length = match rest.chars().next() {
            Some('"') => rest[1..].find(['"', '\n']).map_or(1, |end| end + 2),
            Some(first) if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            first => first.map_or(0, char::len_utf8),
        };
        let start = self.text.len() - rest.len();
        Span::new(self.file, start..start + length)
    }

    /// Where a function's name is declared. rhai keeps only the place of its body.
    pub(super) fn name_span(&self, function: &ScriptFuncDef) -> Span {
        let body = self.span(function.body.start_position());
        let before = &self.text[..body.start as usize];
        let name = before.rfind('(').and_then(|open| before[..open].rfind(&*function.name));
        name.map_or(body, |start| Span::new(self.file, start..start + function.name.len()))
    }

    fn explain(&self, error: &ParseError) -> Diagnostic {
        let span = self.span(error.position());
        let word = &self.text[span.bytes()];
        if let Some(problem) = sandbox::forbidden(word) {
            return problem.at(span, "not in a hook");
        }
        match error.err_type() {
            ParseErrorType::VariableUndefined(name) => problem!("Unknown name `{name}`")
                .at(span, "not a parameter or variable of this function")
                .help(format!(
                    "a hook sees only what it is given: pass it in from the rules, or write \
                         \"{name}\" in quotes for dice, a skill or an enum value"
                )),
            ParseErrorType::PropertyExpected
                if word.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                problem!("Numbers are whole, in hooks too")
                    .at(span, "this is a fraction")
                    .help("multiply first and then divide: `x * 3 / 2`")
            }
            ParseErrorType::ExprTooDeep => {
                let message = format!("A hook's code can't nest more than {DEEPEST_CODE} deep");
                Diagnostic::new(Kind::Limit, message)
                    .at(span, "too deep")
                    .help("name the parts with `let`, or move some into another function")
            }
            ParseErrorType::BadInput(LexError::UnexpectedInput(sign)) if !sign.is_ascii() => {
                pasted(sign).at(span, "here")
            }
            other => Diagnostic::check(other.to_string()).at(span, "rhai can't read this"),
        }
    }
}

/// For a character that rhai reads only in text, such as those of a printed page.
fn pasted(sign: &str) -> Diagnostic {
    let plain = match sign {
        "“" | "”" | "„" | "‘" | "’" | "«" | "»" => "\"",
        "–" | "—" => "-",
        "÷" => "/",
        _ if sign.trim().is_empty() => {
            return problem!("A hook's code can't hold a special space")
                .help("type a plain space in its place");
        }
        _ => plain_sign(sign),
    };
    let problem = problem!("A hook's code can't hold `{sign}`");
    if plain == sign { problem } else { problem.help(format!("write `{plain}`")) }
}
