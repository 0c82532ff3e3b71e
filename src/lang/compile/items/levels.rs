//! The levels of characteristics, the traits that they grant, and guards.

use super::*;
use crate::core::ir::{TRAITS_SLOT, phrase};
use crate::lang::compile::definitions::Site;
use crate::lang::compile::guards::Guard;

impl Lowerer<'_> {
    /// Whether a guard holds, which may stand in a level of a characteristic.
    pub fn guard_holds(
        &mut self,
        guard: Option<&Expr>,
        level: Option<(&Name, &ast::Level)>,
    ) -> Arg {
        let Some(guard) = guard else { return ONE };
        self.frame.guard_values = Some(FxHashMap::default());
        let holds = self.silent("A guard", |cx| cx.expect(guard, &Type::Bool));
        let values = self.frame.guard_values.take().unwrap_or_default();
        if self.is_sound() {
            self.report
                .extend(Guard::new(self.scope, &self.names.locals, &values).problem(guard, level));
        }
        holds
    }

    /// Whether `self`'s rating is in a level's range.
    fn level_holds(&mut self, characteristic: &Name, level: &ast::Level) -> Arg {
        let holders = self.scope.holders(self.names.locals.own_kinds(), &characteristic.text);
        let (Some(sheet), [(_, member)]) = (self.own_sheet(), &holders[..]) else {
            return ZERO;
        };
        let rating = self.read_silently(&sheet, member, self.code.span).arg;
        let bounds = self.scope.signature(member.entry.item).map_or(Bounds::ANY, |it| it.bounds);
        if let ExprKind::Range(..) = level.from.kind {
            return problem!("A level's ends are written with `to`")
                .at(level.from.span, "this is a range")
                .help("write `from 3 to 5`, or `from 3` for 3 or more")
                .report_to(self.report)
                .arg;
        }
        let mut end = |expr| {
            self.worked_out("A level", expr, Some((Type::Int, bounds)), &characteristic.text).arg
        };
        let (from, to) = (end(&level.from), level.to.as_ref().map(end));
        if matches!((from, to), (Arg::Word(from), Some(Arg::Word(to))) if to < from) {
            let message = "This level ends before it starts";
            self.report.fail(message, level.from.span, "no rating is in it");
        }
        let above = self.code.arith(Arith::AtMost, from, rating);
        let below = to.map(|to| self.code.arith(Arith::AtMost, rating, to));
        self.code.combine(Arith::And, below.into_iter().chain([above]))
    }

    /// Runs `body` if a declaration's level, and then its guard, hold.
    pub fn while_active(
        &mut self,
        site: &Site,
        guard: Option<&Expr>,
        body: impl FnOnce(&mut Self),
    ) {
        let level = site.characteristic.zip(site.level);
        let in_level = level.map_or(ONE, |(name, level)| self.level_holds(name, level));
        self.when(in_level, |cx| {
            let holds = cx.guard_holds(guard, level);
            cx.when(holds, body);
        });
    }
}

/// A function of a sheet that gives it the traits of its levels, and takes away the rest.
pub fn levels(cx: &mut Lowerer, kind: u32, characteristics: &[&ast::Characteristic]) -> Typed {
    let sheet = cx.self_param(kind);
    let traits = with_granted(cx, &sheet, characteristics, |cx, name, level, holds| {
        cx.when(holds, |cx| cx.reach(level.span, || format!("a level of `{name}`")));
    });
    if let (Some(traits), Some(member)) = (traits, cx.scope.member(kind, "traits")) {
        let traits = Typed::new(traits, cx.names.member_type(member, cx.code.span));
        cx.write_member(&sheet, "traits", member, traits, cx.code.span);
    }
    Typed::UNIT
}

/// The traits of `self` as its levels would have them, if any level grants one. `visit` is told of
/// each level, and whether it holds.
pub fn with_granted(
    cx: &mut Lowerer,
    sheet: &Typed,
    characteristics: &[&ast::Characteristic],
    visit: impl Fn(&mut Lowerer, &Name, &ast::Level, Arg),
) -> Option<Arg> {
    let (mut wanted, mut places) = (Vec::<(&Name, Arg)>::new(), FxHashMap::default());
    let all = characteristics.iter().flat_map(|it| it.levels.iter().map(|level| (&it.name, level)));
    for (name, level) in all {
        let holds = cx.level_holds(name, level);
        visit(cx, name, level, holds);
        for ast::Member { name, .. } in &level.traits {
            let place = *places.entry(phrase(&name.text)).or_insert(wanted.len());
            match wanted.get_mut(place) {
                Some((_, earlier)) => *earlier = cx.code.arith(Arith::Or, *earlier, holds),
                None => wanted.push((name, holds)),
            }
        }
    }
    let granted = cx.scope.rank(&cx.scope.built_in("TraitKind"), "granted");
    let (granted, _) = granted.filter(|_| !wanted.is_empty())?;
    let mut traits = cx.code.load(sheet, TRAITS_SLOT);
    for (name, holds) in wanted {
        let phrase = cx.code.literal(&name.text).arg;
        let one = cx.make_trait(phrase, Arg::Word(granted));
        let alone = cx.code.build(Build::List, &[one]);
        let position = cx.code.build(Build::Position, &[traits, one]);
        let has = cx.code.arith(Arith::AtMost, ZERO, position);
        let longer = cx.code.build(Build::Join, &[traits, alone]);
        let shorter = cx.code.build(Build::Without, &[traits, alone]);
        let with = cx.code.select(has, traits, longer);
        traits = cx.code.select(holds, with, shorter);
    }
    Some(traits)
}
