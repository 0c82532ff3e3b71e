//! Writes to a sheet: their bounds, their lines in the explanation, and the reactions to them.

use super::fields::Subscript;
use super::*;

impl Lowerer<'_> {
    /// Writes `new`, which stands at `span`, to a field, an attribute or a skill, or to a deck's pile.
    pub fn write_at(&mut self, sheet: &Typed, subscript: &Subscript, new: Typed, span: Span) {
        match subscript {
            Subscript::Field(name) => self.write_named(sheet.clone(), name, new, span),
            Subscript::Rating(which, at) => self.each_rating(sheet, which, *at, |cx, name| {
                let new = Typed::new(cx.code.variable(new.arg), new.ty.clone());
                cx.write_named(sheet.clone(), name, new, span);
            }),
            Subscript::MadeUpSkill(skill, at) => self.train(sheet, *skill, new, *at, span),
            Subscript::Pile(pile, _) => self.write_pile(sheet, *pile, new, span),
            Subscript::Part(..) | Subscript::Unknown => {}
        }
    }

    /// Replaces or adds the `Training` in a skill, or removes it for `none`.
    fn train(&mut self, sheet: &Typed, skill: Arg, new: Typed, at: Span, span: Span) {
        let name = Name::new("skills", at);
        let all = self.underneath(|cx| cx.read_field(sheet.clone(), &name));
        let (all, ty) = self.as_list(all, at);
        let new = self.coerce(new, &optional(ty.clone()), span);
        let old = self.code.find_training(all, skill);
        let (dropped, added) = (self.code.is_none(new), self.code.is_none(old));
        let new = self.code.build(Build::WithItem, &[new, ZERO, skill]);
        let [olds, news] = [old, new].map(|it| self.code.build(Build::List, &[it]));
        let index = self.code.build(Build::Position, &[all, old]);
        let replaced = self.code.build(Build::WithItem, &[all, index, new]);
        let longer = self.code.build(Build::Join, &[all, news]);
        let shorter = self.code.build(Build::Without, &[all, olds]);
        let kept = self.code.select(added, longer, replaced);
        let all = Typed::new(self.code.select(dropped, shorter, kept), list_of(ty));
        self.write_named(sheet.clone(), &name, all, span);
    }

    pub fn write_field(&mut self, sheet: Typed, name: &Name, new: Typed) {
        self.write_named(sheet, name, new, name.span);
    }

    fn write_named(&mut self, sheet: Typed, name: &Name, new: Typed, span: Span) {
        self.act(Acts::WRITE, self.code.span);
        self.each_holder(sheet, name, |cx, sheet, member| {
            let text = &name.text;
            let why = match member.slot {
                None => "it is derived from other values: change those",
                Some((_, Role::Identity)) => "a sheet keeps its name",
                Some((_, Role::State | Role::Timer)) if cx.context.mode == Mode::Query => {
                    "only rules write it: call a rule that does"
                }
                Some(_) => {
                    cx.write_member(sheet, text, member, new.clone(), span);
                    return;
                }
            };
            cx.report.fail(format!("`{text}` can't be set"), name.span, why);
        });
    }

    /// Gives what is stored, which a bound may have stopped short of `new`.
    pub fn write_member(
        &mut self,
        sheet: &Typed,
        name: &str,
        member: &Member,
        new: Typed,
        span: Span,
    ) -> Arg {
        let (Some((slot, role)), Some(field)) =
            (member.slot, self.names.need(member.entry.item, span))
        else {
            return ZERO;
        };
        let (Signature { result: ty, bounds, .. }, prose) = (field, spaced(name));
        let label = format!("{{}}'s {prose}");
        let mut stopped = ZERO;
        let new = match role {
            Role::Timer => self.timer_value(new, ty, span),
            Role::Track | Role::Characteristic | Role::Resource => {
                let mut wanted = Typed::int(self.admit(new, ty, Bounds::ANY, name, span));
                let moving = field.moving_bounds();
                if role == Role::Resource {
                    let low =
                        self.code.bound_now(sheet, moving.low).unwrap_or(Arg::Word(bounds.low));
                    let short = self.code.arith(Arith::Less, wanted.arg, low);
                    let wording = format!("{{}} doesn't have enough {prose}");
                    if member.adjusted.is_some() {
                        self.when(short, |cx| {
                            let read = cx.read_silently(sheet, member, span).arg;
                            let stored = cx.code.load(sheet, slot);
                            let lent = cx.code.arith(Arith::Less, stored, read);
                            let wording = format!("{wording}: what a modifier adds can't be spent");
                            cx.code.stop(lent, Kind::Refused, &wording, &[sheet], cx.code.span);
                        });
                    }
                    self.code.stop(short, Kind::Refused, &wording, &[sheet], self.code.span);
                    wanted.arg = self.code.variable(wanted.arg).into();
                }
                if role == Role::Resource && moving.high.is_none() {
                    let open = bounds.high == i64::MAX;
                    if open { wanted.arg } else { self.within(&wanted, *bounds, name, span) }
                } else {
                    let kept = Typed::int(self.code.clamped(sheet, wanted.arg, *bounds, moving));
                    stopped = self.code.arith(Arith::Unequal, kept.arg, wanted.arg);
                    let told = if member.is_hidden { ZERO } else { stopped };
                    self.explain(|cx| {
                        cx.when(told, |cx| {
                            let old = Typed::int(cx.code.load(sheet, slot));
                            let remark = "was {}; it stops here, short of {}";
                            cx.code.line([&label, "{}", remark], &[sheet, &kept, &old, &wanted]);
                        });
                    });
                    kept.arg
                }
            }
            _ => self.admit(new, ty, *bounds, name, span),
        };
        // What reactions and the explanation see of a timer is whether it runs.
        let seen = |cx: &mut Self, word| match role {
            Role::Timer => Typed::bool(cx.code.is_some(word)),
            _ => Typed::new(word, ty.clone()),
        };
        let change = |cx: &mut Self| {
            let old = cx.code.load(sheet, slot);
            let (old, new) = (seen(cx, old), seen(cx, new));
            (cx.code.arith(Arith::Unequal, old.arg, new.arg), old, new)
        };
        let stored = new;
        self.narrate(|cx| {
            if member.is_hidden {
                return;
            }
            let (differs, old, new) = change(cx);
            let untold = cx.code.select(stopped, ZERO, differs);
            cx.when(untold, |cx| match role {
                Role::Timer => {
                    let (runs, left) = (new.arg, Typed::new(stored, ty.clone()));
                    let (starts, ()) = cx.block(|cx| {
                        let left = cx.shown(left);
                        cx.code.line([&format!("{label} starts"), "", "for {}"], &[sheet, &left]);
                    });
                    let (ends, ()) =
                        cx.block(|cx| cx.code.line([&format!("{label} ends"), "", ""], &[sheet]));
                    cx.code.branch(runs, starts, ends);
                }
                Role::Traits => cx.code.trait_lines(sheet, old.arg, new.arg),
                Role::MadeUpSkills => {
                    let changed =
                        Typed::new(cx.code.build(Build::Without, &[new.arg, old.arg]), new.ty);
                    cx.code.line([&label, "", "{}"], &[sheet, &changed]);
                }
                _ => cx.change_line(&label, Some(sheet), old, new),
            });
        });
        let watched = member.changed.map(|function| {
            let (differs, old, _) = change(self);
            // A reaction compares `previous` with the field as it reads it.
            let is_adjusted = member.adjusted.is_some();
            let old = if is_adjusted { self.read_silently(sheet, member, span) } else { old };
            (function, differs, old)
        });
        self.code.store(sheet, slot, new);
        if let Some((function, differs, old)) = watched {
            self.when(differs, |cx| {
                cx.code.call(function, vec![sheet.arg, old.arg], cx.code.span);
            });
        }
        new
    }

    /// What a timer holds after it is given a duration or `false`.
    fn timer_value(&mut self, new: Typed, ty: &Type, span: Span) -> Arg {
        if new.ty == Type::Bool {
            const ENDLESS: &str = "A timer is started with a duration, not with `true`";
            if new.arg == ONE {
                Diagnostic::check(ENDLESS)
                    .at(span, "write how long it runs: a clock's name, then a count in brackets")
                    .report_to(self.report);
            }
            return self.code.check(NOTHING, new.arg, ENDLESS, &[], span);
        }
        let duration = self.coerce(new, ty, span);
        let ticks = self.code.part(duration, 0);
        let runs = self.code.arith(Arith::Less, ZERO, ticks);
        self.code.select(runs, duration, NOTHING)
    }
}
