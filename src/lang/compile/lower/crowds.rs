//! `copies` and `dismiss`: sheets that join the rosters in play, and that leave them.

use super::*;
use crate::core::ir::GLOBALS;

/// Whether a value of this type can name a sheet of these kinds.
fn can_name(ty: &Type, kinds: Kinds) -> bool {
    ty.has_part(&|part| matches!(part, Type::Sheet(own) if own & kinds != 0))
}

impl Lowerer<'_> {
    /// The kinds that can have any number of sheets.
    pub fn plural_kinds(&self) -> Kinds {
        let is_plural = |&kind: &u32| self.scope.kinds[kind as usize].single.is_none();
        self.scope.kinds_in(Kinds::MAX).filter(is_plural).map(|kind| 1 << kind).sum()
    }

    /// The kinds that a sheet of this type can be, if it is to be `done` to.
    fn kinds_for(&mut self, done: &str, ty: &Type, span: Span) -> Option<Kinds> {
        let problem = match content(ty) {
            Type::Never => return None,
            Type::Sheet(kinds) if kinds & self.plural_kinds() != 0 => {
                return Some(kinds & self.plural_kinds());
            }
            Type::Sheet(_) => problem!("A `single` sheet can't be {done}")
                .at(span, "there is always exactly one of these"),
            other => problem!("Only a sheet can be {done}")
                .at(span, format!("this is {}", self.scope.describe(other))),
        };
        self.report.add(problem);
        None
    }

    /// `copies(goblin, n)`
    pub fn copies(&mut self, sheet: &Expr, count: &Expr) -> Typed {
        let span = self.code.span;
        self.act(Acts::WRITE, span);
        let original = self.expr(sheet, Some(&Type::Sheet(self.plural_kinds())));
        let allowed = Bounds { low: 0, high: i64::MAX };
        let count = self.expect_within(count, &Type::Int, allowed, "n").arg;
        let Some(kinds) = self.kinds_for("copied", &original.ty, sheet.span) else {
            return Typed::UNKNOWN;
        };
        let ty = Type::Sheet(kinds);
        let original = Typed::new(self.coerce(original, &ty, sheet.span), ty);
        self.copy_sheet(original, count, kinds)
    }

    /// Adds copies of a sheet, which is of one of these kinds, and gives their list.
    pub fn copy_sheet(&mut self, original: Typed, count: Arg, kinds: Kinds) -> Typed {
        let (span, ty) = (self.code.span, original.ty.clone());
        let list =
            self.code.produce(|to| Step::Duplicate { to, original: original.arg, count, span });
        for kind in self.scope.kinds_in(kinds) {
            let is_it = self.is_kind(&original, 1 << kind);
            let roster = self.scope.kinds[kind as usize].roster;
            self.when(is_it, |cx| cx.change_roster(roster, Build::Join, list));
        }
        self.change_roster(self.scope.everyone, Build::Join, list);
        let copies = Typed::new(list, list_of(ty));
        self.narrate(|cx| cx.code.line(["copies of {}", "", "{}"], &[&original, &copies]));
        copies
    }

    fn change_roster(&mut self, slot: u32, how: Build, sheets: Arg) {
        let old = self.code.load(&Typed::GLOBALS, slot);
        let new = self.code.build(how, &[old, sheets]);
        self.code.store(&Typed::GLOBALS, slot, new);
    }

    /// `dismiss(who)`, of a sheet or a list of them.
    pub fn dismiss(&mut self, who: &Expr) -> Typed {
        self.act(Acts::WRITE, self.code.span);
        let mut gone = self.needed(who, Some(&list_of(Type::Sheet(self.plural_kinds()))));
        if !matches!(gone.ty, Type::List(_)) {
            gone = Typed::new(self.code.build(Build::List, &[gone.arg]), list_of(gone.ty));
        }
        let item = self.types.item_of(&gone.ty, who.span);
        let Some(kinds) = self.kinds_for("dismissed", &item, who.span) else { return Typed::UNIT };
        let ty = list_of(Type::Sheet(kinds));
        let gone = Typed::new(self.coerce(gone, &ty, who.span), ty);
        self.narrate(|cx| cx.code.line(["dismissed", "", "{}"], &[&gone]));
        self.dismiss_all(gone.arg, kinds);
        Typed::UNIT
    }

    /// Takes a list of sheets of these kinds out of the rosters, and out of all that names them.
    pub fn dismiss_all(&mut self, gone: Arg, kinds: Kinds) {
        let scope = self.scope;
        let rosters = scope.kinds_in(kinds).map(|kind| scope.kinds[kind as usize].roster);
        for slot in rosters.chain([scope.everyone]) {
            self.change_roster(slot, Build::Without, gone);
        }
        self.forget_in_piles(gone, kinds);
        for kind in scope.kinds_in(Kinds::MAX) {
            self.forget_in_fields(kind, gone, kinds);
        }
    }

    /// Takes the sheets that are `gone`, which are of `kinds`, out of the decks.
    fn forget_in_piles(&mut self, gone: Arg, kinds: Kinds) {
        for deck in &self.scope.decks {
            let ty = self.names.result_of(deck.item, self.code.span);
            let forget = |cx: &mut Self, sheet: Typed| {
                for slot in [deck.pile, deck.pile + 1] {
                    let old = Typed::new(cx.code.load(&sheet, slot), ty.clone());
                    let (new, _) = cx.without_sheets(old, gone, kinds);
                    cx.code.store(&sheet, slot, new);
                }
            };
            match deck.kind {
                _ if !can_name(&ty, kinds) => {}
                GLOBALS => forget(self, Typed::GLOBALS),
                kind => self.sheets(kind, forget),
            }
        }
    }

    /// The same for the fields of each sheet of this kind.
    fn forget_in_fields(&mut self, kind: u32, gone: Arg, kinds: Kinds) {
        let (scope, program, span) = (self.scope, self.program, self.code.span);
        for (slot, field) in (0..).zip(&program.kinds[kind as usize].fields) {
            let Some(member) = scope.member(kind, &field.name) else { continue };
            let ty = self.names.member_type(member, span);
            if !can_name(&ty, kinds) {
                continue;
            }
            self.sheets(kind, |cx, sheet| {
                let old = Typed::new(cx.code.load(&sheet, slot), ty.clone());
                let (new, lost) = cx.without_sheets(old.clone(), gone, kinds);
                let wording = format!("{{}} would be left with no {}", spaced(&field.name));
                cx.code.stop(lost, Kind::Refused, &wording, &[&sheet], span);
                let differs = cx.code.arith(Arith::Unequal, old.arg, new);
                cx.when(differs, |cx| {
                    cx.write_member(&sheet, &field.name, member, Typed::new(new, ty), span);
                });
            });
        }
    }

    /// A value less the sheets that are `gone`, which are of `kinds`: a list loses the items that
    /// need one, and an optional value that does becomes `none`. Also whether the whole needs one.
    pub fn without_sheets(&mut self, value: Typed, gone: Arg, kinds: Kinds) -> (Arg, Arg) {
        let parts = match &value.ty {
            ty if !can_name(ty, kinds) => return (value.arg, ZERO),
            Type::Optional(inner) => {
                let (kept, present) = (self.code.variable(NOTHING), self.code.is_some(value.arg));
                self.when(present, |cx| {
                    let inner = Typed::new(value.arg, (**inner).clone());
                    let (new, lost) = cx.without_sheets(inner, gone, kinds);
                    let new = cx.code.select(lost, NOTHING, new);
                    cx.code.set(kept, new);
                });
                return (kept.into(), ZERO);
            }
            Type::List(ty) => {
                let kept = self.gather(|cx, chain| {
                    cx.items(value.arg, |cx, item, _| {
                        let item = Typed::new(item, (**ty).clone());
                        let (new, lost) = cx.without_sheets(item, gone, kinds);
                        let stays = cx.code.not(lost);
                        cx.when(stays, |cx| cx.code.link(chain, new));
                    });
                });
                return (kept, ZERO);
            }
            // With no owner, it would be another deck.
            ty if ty.is_deck() => {
                let owner = Typed::new(self.code.part(value.arg, 0), Type::Sheet(kinds));
                return (value.arg, self.without_sheets(owner, gone, kinds).1);
            }
            Type::Tuple(parts) => parts.to_vec(),
            Type::Record(def) => def.fields.iter().map(|field| field.ty.clone()).collect(),
            _ => {
                let place = self.code.build(Build::Position, &[gone, value.arg]);
                return (value.arg, self.code.arith(Arith::AtMost, ZERO, place));
            }
        };
        let part = |(n, ty)| {
            let part = Typed::new(self.code.part(value.arg, n), ty);
            self.without_sheets(part, gone, kinds)
        };
        let (parts, lost): (Vec<_>, Vec<_>) = parts.into_iter().enumerate().map(part).unzip();
        (self.code.build(Build::Record, &parts), self.code.combine(Arith::Or, lost))
    }
}
