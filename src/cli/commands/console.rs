//! Standard output, for answers, and standard error, for everything else.
//!
//! Whatever lays out users' text makes it [`printable`], since only it can tell that text from its
//! own colours. As a last guard, nothing else that steers a terminal gets past this module.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};

use crate::core::diagnostic::{Diagnostic, Kind, Sources, printable};
use crate::tools::report::Style;

/// Writes to standard output. A reader that has stopped reading is no error.
pub fn answer(text: &str) -> Result<(), Diagnostic> {
    let written = if text.contains('\x1b') {
        write(anstream::stdout().lock(), text)
    } else {
        write(io::stdout().lock(), text)
    };
    written.or_else(|why| match why.kind() {
        io::ErrorKind::BrokenPipe => {
            CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        why => Err(Diagnostic::new(Kind::Io, format!("Can't write the answer: {why}"))),
    })
}

static CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether whoever was reading standard output has gone.
pub fn is_closed() -> bool {
    CLOSED.load(Ordering::Relaxed)
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: &str) {
    let _ = write(anstream::stderr().lock(), &format!("{}\n", line.trim_end_matches('\n')));
}

/// Draws errors and warnings on standard error.
pub fn problems(problems: &[Diagnostic], sources: &Sources) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    for problem in problems {
        note(&problem.render(sources, colour));
    }
}

/// The colour and width that suit standard output.
pub fn style() -> Style {
    let (usual, size) = (Style::default(), terminal_size::terminal_size_of(io::stdout()));
    Style {
        colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        width: size.map_or(usual.width, |(width, _)| width.0.into()),
        ..usual
    }
}

fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(colours_only(text).as_bytes())?;
    stream.flush()
}

/// `text`, with all that steers a terminal shown as escapes, but for changes of colour and weight.
fn colours_only(text: &str) -> Cow<'_, str> {
    let mut parts = text.split('\x1b');
    let mut safe = printable(parts.next().unwrap_or_default());
    for part in parts {
        let is_code = |letter: char| letter.is_ascii_digit() || letter == ';';
        let end = part.strip_prefix('[').map(|codes| codes.trim_start_matches(is_code));
        safe += match end.is_some_and(|end| end.starts_with('m')) {
            true => "\x1b".into(),
            false => printable("\x1b"),
        };
        safe += printable(part);
    }
    safe
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_colours_get_through() {
        let shown = super::colours_only("\x1b[1;31mred\x1b[0m\x1b[2J\x1b]0;title\x07\r\u{202e}\n");
        assert_eq!(shown, "\x1b[1;31mred\x1b[0m\\u{1b}[2J\\u{1b}]0;title\\u{7}\\r\\u{202e}\n");
    }
}
