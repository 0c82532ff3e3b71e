//! The cells of a table's file, as the types that its columns have.

use super::explain::Caption;
use super::*;
use crate::core::dice::Dice;
use crate::lang::syntax::printed;

impl Lowerer<'_> {
    /// With no type to go by, it is a number if it can be, and otherwise text.
    pub fn cell(&mut self, words: &str, ty: Option<&Type>, span: Span) -> Typed {
        let number = printed::number(words).filter(|&number| number != NONE);
        let is_nothing =
            words.is_empty() || printed::is_blank(words) || words.eq_ignore_ascii_case("none");
        let rank = |values: &[Arc<str>]| values.iter().position(|value| key(value) == key(words));
        match (ty, number) {
            (Some(Type::Optional(content)), _) => match &**content {
                Type::Enum(def) if rank(&def.values).is_some() => self.cell(words, Some(content), span),
                _ if is_nothing => Typed::new(NOTHING, optional(Type::Never)),
                _ => self.cell(words, Some(content), span),
            },
            (Some(Type::Int | Type::Never) | None, Some(number)) => Typed::int(Arg::Word(number)),
            (Some(Type::Text | Type::Never) | None, _) => self.code.literal(words),
            (Some(Type::List(item)), _) => {
                let parts = printed::items(words, **item != Type::Text).filter(|_| !is_nothing);
                let cell = |part: &str| Expr { kind: ExprKind::Cell(part.into()), span };
                let items = Vec::from_iter(parts.map(|part| self.expect(&cell(part), item)));
                Typed::new(self.code.build(Build::List, &items), Type::List(item.clone()))
            }
            (Some(ty), _) if words.is_empty() => problem!("This cell is empty")
                .at(span, format!("it should be {}", self.scope.describe(ty)))
                .help("fill it in, or make its column optional with `?`")
                .report_to(self.report),
            (Some(Type::Int), _) => match printed::dice(words, span) {
                Ok(dice) if !dice.terms.is_empty() => {
                    let dice = self.known_dice(dice);
                    self.roll(dice, false, Caption::default(), span)
                }
                not_dice => {
                    let looks_rolled = words.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(['d', 'D', '-', '–']) && !printed::is_blank(words);
                    let as_dice = not_dice.err().filter(|_| looks_rolled).and_then(|why| why.help);
                    let error = problem!("`{words}` is not a whole number, or dice").at(span, "");
                    self.report.error(Diagnostic { help: as_dice.or(printed::not_a_number(words)), ..error })
                }
            },
            (Some(Type::Dice), _) => match printed::dice(words, span) {
                Ok(dice) => Typed::new(self.known_dice(dice), Type::Dice),
                Err(error) => self.report.error(error),
            },
            (Some(Type::Bool), _) => match printed::truth(words) {
                Some(truth) => Typed::bool(Arg::Word(truth.into())),
                None => self.report.fail(format!("`{words}` is not true or false"), span, "write `yes` or `no`"),
            },
            (Some(ty @ Type::Enum(def)), _) => match rank(&def.values) {
                Some(rank) => Typed::new(Arg::Word(rank as Word), ty.clone()),
                None => {
                    let error = problem!("`{}` has no value `{words}`", def.name).at(span, "");
                    let error = error.help(format!("it can be {}", listed(&def.values, "or")));
                    self.names.unknown(error, &key(words), &def.values)
                }
            },
            (Some(Type::Name), _) => Typed::new(self.code.literal(&key(words)).arg, Type::Name),
            (Some(ty), _) => problem!("A table's file can't give {}", self.scope.describe(ty))
                .at(span, "")
                .help("its columns can be numbers, text, truth values, enum values, dice, or lists of those")
                .report_to(self.report),
        }
    }

    fn known_dice(&mut self, dice: Dice) -> Arg {
        let words = Vec::from_iter(dice.encode(|word| word).into_iter().map(Arg::Word));
        self.code.build(Build::Record, &words)
    }
}
