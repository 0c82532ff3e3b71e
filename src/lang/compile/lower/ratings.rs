//! Attributes and skills as values: `who[attribute]`, `who[skill]` and `skill.on`.

use super::fields::Subscript;
use super::*;
use crate::core::ir::Place;

impl Lowerer<'_> {
    pub fn attribute_of(&mut self, skill: Arg) -> Typed {
        let (all, mut ty) = (&self.scope.skill_attributes, self.scope.built_in("Attribute"));
        if all.contains(&NONE) {
            ty = optional(ty);
        }
        let list =
            self.code.build(Build::List, &Vec::from_iter(all.iter().copied().map(Arg::Word)));
        Typed::new(self.code.op(Op::Item, &[list, skill]), ty)
    }

    pub fn rating(&mut self, index: &Expr) -> Subscript {
        let (attribute, skill) = (self.scope.built_in("Attribute"), self.scope.built_in("Skill"));
        let is_attribute = match &index.kind {
            ExprKind::Name(name) => self.scope.rank(&attribute, name).is_some(),
            _ => false,
        };
        let value = self.needed(index, Some(if is_attribute { &attribute } else { &skill }));
        match (&value.ty, value.arg) {
            (Type::Name, name) => Subscript::MadeUpSkill(name, index.span),
            (Type::Never, _) => Subscript::Unknown,
            (ty, _) if *ty != attribute && *ty != skill => {
                let remark = format!("this is {}", self.scope.describe(ty));
                let message = "Only an attribute or a skill can be looked up on a sheet";
                self.report.fail(message, index.span, remark);
                Subscript::Unknown
            }
            (Type::Enum(def), Arg::Word(rank)) if (rank as usize) < def.values.len() => {
                Subscript::Field(Name::new(&def.values[rank as usize], index.span))
            }
            _ => Subscript::Rating(value, index.span),
        }
    }

    /// Every made-up skill that some sheet has.
    pub fn made_up_skills(&mut self) -> Arg {
        let all = self.gather(|cx, chain| {
            for (kind, member) in cx.scope.holders(Kinds::MAX, "skills") {
                let Some((slot, Role::MadeUpSkills)) = member.slot else { continue };
                cx.sheets(kind, |cx, sheet| {
                    let skills = cx.code.load(&sheet, slot);
                    cx.items(skills, |cx, training, _| {
                        let skill = cx.code.part(training, 0);
                        cx.code.link(chain, skill);
                    });
                });
            }
        });
        self.code.build(Build::Unique, &[all])
    }

    pub fn read_rating(&mut self, sheet: &Typed, which: &Typed, span: Span) -> Typed {
        let (Type::Sheet(kinds), Type::Enum(def)) = (&sheet.ty, &which.ty) else {
            return Typed::UNKNOWN;
        };
        self.frame.last_rating = Some((span, which.ty.clone()));
        let mut holders = self
            .scope
            .kinds_in(*kinds)
            .filter(|&kind| def.values.iter().any(|it| self.scope.member(kind, it).is_some()));
        // Where one kind has them all, they are side by side, in order.
        if let (Some(kind), None) = (holders.next(), holders.next()) {
            let members: Vec<_> =
                def.values.iter().filter_map(|it| self.scope.member(kind, it)).collect();
            let is_at = |(member, slot): (&&Member, u32)| matches!(member.slot, Some((its, Role::Attribute | Role::Skill)) if its == slot);
            if let Some((first, _)) = members[0].slot
                && members.len() == def.values.len()
                && members.iter().zip(first..).all(is_at)
                && members.iter().all(|it| self.adjuster(it).is_none())
            {
                for member in &members {
                    self.names.need(member.entry.item, span);
                }
                let sheet = self.coerce(sheet.clone(), &Type::Sheet(1 << kind), span);
                let count = members.len() as u32;
                let place = Place { sheet, kinds: 1 << kind, first, index: which.arg, count };
                return Typed::int(self.code.produce(|to| Step::Load { to, place }));
            }
        }
        let result = self.code.variable(ZERO);
        self.each_rating(sheet, which, span, |cx, name| {
            let rating = cx.read_field(sheet.clone(), name);
            let rating = cx.coerce(rating, &Type::Int, span);
            cx.code.set(result, rating);
        });
        Typed::int(result)
    }

    /// Runs `case` with the name of the attribute or skill that `which` is.
    pub fn each_rating(
        &mut self,
        sheet: &Typed,
        which: &Typed,
        span: Span,
        mut case: impl FnMut(&mut Self, &Name),
    ) {
        let (Type::Sheet(kinds), Type::Enum(def)) = (&sheet.ty, &which.ty) else { return };
        let index = self.names.index.take();
        self.switch(which.arg, def.values.len(), |cx, n| {
            if cx.scope.holders(*kinds, &def.values[n]).is_empty() {
                cx.code.stop(ONE, Kind::Runtime, "{} has no {}", &[sheet, which], span);
            } else {
                case(cx, &Name::new(&def.values[n], span));
            }
        });
        self.names.index = index;
    }
}
