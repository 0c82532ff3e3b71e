//! Reading a part of a value: `who.harm`, `who[skill]`, `r.total` and `xs[2]`.

use super::decks::PILES;
use super::*;

/// What stands after a dot or in square brackets.
pub enum Subscript {
    /// A field or a derived value of a sheet.
    Field(Name),
    /// An attribute or a listed skill that is only known as the rules run.
    Rating(Typed, Span),
    MadeUpSkill(Arg, Span),
    /// One of a deck's lists, by its place in [`PILES`].
    Pile(u32, Span),
    /// An item of a list, tuple or record: its index from 0, its type and its range.
    Part(Arg, Param),
    Unknown,
}

pub fn pile_named(name: &Name) -> Option<u32> {
    (0..).zip(PILES).find_map(|(pile, own)| (own == name.text).then_some(pile))
}

impl Lowerer<'_> {
    pub fn field(&mut self, base: &Expr, name: &Name) -> Typed {
        if let ExprKind::Name(word) = &base.kind
            && self.names.locals.find(word).is_none()
        {
            if let Some(def) = self.scope.enumeration(word) {
                let ty = self.names.type_named(&Name::new(word, base.span));
                let Some((rank, definition)) = self.scope.rank(&ty, &name.text) else {
                    let error =
                        problem!("`{word}` has no value `{name}`").at(name.span, "unknown value");
                    return self.names.unknown(error, &name.text, &def.values);
                };
                self.names.mention(name.span, definition, |_| word.clone());
                return Typed::new(Arg::Word(rank), ty);
            }
            if let Some(pile) = pile_named(name).filter(|_| self.names.shared_deck(base).is_some())
            {
                return self.shared_pile(base, pile);
            }
        }
        let whole = self.before_dot(base);
        match &whole.ty {
            Type::Enum(def) if self.scope.cards.contains_key(&def.name) => {
                self.card_field(&whole, &def.name, name)
            }
            Type::Enum(def) if &*def.name == "Skill" && name.text == "on" => {
                self.attribute_of(whole.arg)
            }
            Type::Dice => self.dice_part(whole.arg, name),
            _ => {
                let part = self.dotted(&whole, name);
                self.read_at(&whole, &part)
            }
        }
    }

    fn card_field(&mut self, card: &Typed, cards: &str, name: &Name) -> Typed {
        match self.names.card_entry(cards, name) {
            Some((item, Signature { result, detail: Detail::Plain, .. })) => {
                Typed::new(self.invoke(item, vec![card.arg], name.span), result.clone())
            }
            Some(_) => problem!("`{name}` is an effect")
                .at(name.span, "call it, with brackets")
                .report_to(self.report),
            None => Typed::UNKNOWN,
        }
    }

    /// What `.name` means after a value.
    pub fn dotted(&mut self, whole: &Typed, name: &Name) -> Subscript {
        match &whole.ty {
            Type::Never => return Subscript::Unknown,
            ty if let Some(pile) = pile_named(name).filter(|_| ty.is_deck()) => {
                return Subscript::Pile(pile, name.span);
            }
            Type::Dice => {
                problem!("A part of dice can't be set")
                    .at(name.span, "it can only be read")
                    .help("write `d += 1`, `d = doubled(d)` or `d = dice((d.count)d8)`")
                    .report_to(self.report);
                return Subscript::Unknown;
            }
            Type::Sheet(kinds) => {
                let made_up = self.names.cast.and_then(|cast| cast.skills.get(&key(&name.text)));
                return match made_up.filter(|_| self.scope.holders(*kinds, &name.text).is_empty()) {
                    Some(skill) => Subscript::MadeUpSkill(self.code.literal(skill).arg, name.span),
                    None => Subscript::Field(name.clone()),
                };
            }
            _ => {}
        }
        let part = self.names.record_field(&whole.ty, name);
        part.map_or(Subscript::Unknown, |(index, part)| {
            Subscript::Part(Arg::Word(index as Word), part)
        })
    }

    /// What `[index]` means after the value at `at`.
    pub fn subscript(&mut self, whole: &Typed, index: &Expr, at: Span) -> Subscript {
        let span = index.span;
        match &whole.ty {
            Type::Sheet(_) => return self.rating(index),
            Type::List(item) => {
                let place = Typed::int(self.expect(index, &Type::Int));
                if matches!(place.arg, Arg::Word(..=0)) {
                    self.report.fail("Lists are counted from 1", span, "there is no such item");
                }
                let length = Typed::int(self.code.length(whole.arg));
                let tests = [
                    self.code.arith(Arith::Less, place.arg, ONE),
                    self.code.arith(Arith::Less, length.arg, place.arg),
                ];
                let outside = self.code.combine(Arith::Or, tests);
                let wording = "There is no item {} in a list of {}";
                let place = self.code.check(place.arg, outside, wording, &[&place, &length], span);
                let index = self.code.arith(Arith::Subtract, place, ONE);
                return Subscript::Part(index, Param::new("", (**item).clone(), span));
            }
            Type::Tuple(parts) => match self.known(index, &Type::Int) {
                Some(place @ 1..) if place as usize <= parts.len() => {
                    let part = Param::new("", parts[place as usize - 1].clone(), span);
                    return Subscript::Part(Arg::Word(place - 1), part);
                }
                Some(_) => problem!("This tuple's parts are 1 to {}", parts.len())
                    .at(span, "there is no such part")
                    .report_to(self.report),
                None => Typed::UNKNOWN,
            },
            Type::Never => self.expr(index, Some(&Type::Never)),
            other => {
                let remark = format!("this is {}", self.scope.describe(other));
                let message = "Only a list, a tuple or a sheet can be followed by `[…]`";
                self.report.fail(message, at, remark)
            }
        };
        Subscript::Unknown
    }

    pub fn read_at(&mut self, whole: &Typed, subscript: &Subscript) -> Typed {
        match subscript {
            Subscript::Field(name) => self.read_field(whole.clone(), name),
            Subscript::Rating(which, span) => self.read_rating(whole, which, *span),
            Subscript::MadeUpSkill(skill, span) => {
                let all = self.read_field(whole.clone(), &Name::new("skills", *span));
                let (all, training) = self.as_list(all, *span);
                Typed::new(self.code.find_training(all, *skill), optional(training))
            }
            Subscript::Pile(pile, span) => self.read_pile(whole, *pile, *span),
            Subscript::Part(index, part) => {
                Typed::new(self.code.op(Op::Item, &[whole.arg, *index]), part.ty.clone())
            }
            Subscript::Unknown => Typed::UNKNOWN,
        }
    }

    /// Runs `case` for whichever kind the sheet is, of those that have the field.
    pub fn each_holder(
        &mut self,
        sheet: Typed,
        name: &Name,
        mut case: impl FnMut(&mut Self, &Typed, &Member),
    ) -> bool {
        let sheet = self.present(sheet, name.span);
        let Type::Sheet(kinds) = sheet.ty else { return false };
        let holders = self.names.holders(kinds, name);
        if holders.is_empty() {
            return false;
        }
        let having = holders.iter().map(|(kind, _)| 1 << kind).sum();
        let mut arg = sheet.arg;
        if having != kinds {
            let has = self.is_kind(&sheet, having);
            let lacks = self.code.not(has);
            let wording = format!("{{}} has no {}", spaced(&name.text));
            arg = self.code.check(arg, lacks, &wording, &[&sheet], name.span);
        }
        if let [(kind, member)] = holders[..] {
            case(self, &Typed::sheet(arg, kind), &member);
            return true;
        }
        let arm = |(kind, member): &(u32, Member)| {
            let (any, own) = (Typed::new(arg, sheet.ty.clone()), Typed::sheet(arg, *kind));
            self.arm(|cx| cx.is_kind(&any, 1 << kind), |cx| case(cx, &own, member))
        };
        let arms = holders.iter().map(arm).collect();
        self.code.one_of(arms);
        true
    }

    /// Reads a field or a derived value of a sheet.
    pub fn read_field(&mut self, sheet: Typed, name: &Name) -> Typed {
        let (result, mut ty) = (self.code.reg(), Some(Type::Never));
        let mut range = Bounds { low: i64::MAX, high: i64::MIN };
        self.each_holder(sheet, name, |cx, sheet, member| {
            let value = cx.read_member(sheet, member, name.span);
            cx.code.set(result, value.arg);
            let bounds = cx.scope.signature(member.entry.item).map_or(Bounds::ANY, |it| it.bounds);
            range = Bounds { low: range.low.min(bounds.low), high: range.high.max(bounds.high) };
            ty = ty.take().and_then(|ty| join(&ty, &value.ty));
        });
        let Some(ty) = ty else {
            let message = format!("`{name}` has different types on different kinds of sheet");
            return self.report.fail(message, name.span, "this sheet could be of either kind");
        };
        self.frame.last_field = Some((name.span, range));
        Typed::new(result, ty)
    }

    /// Runs `read` with fields read as they are stored, which is what a write changes.
    pub fn underneath<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.frame.underneath, true);
        let result = read(self);
        self.frame.underneath = outer;
        result
    }

    /// The function that reads a field through its modifiers, if it has any and they count here.
    /// A conversion carries over what is stored, as a save does.
    pub fn adjuster(&self, member: &Member) -> Option<ItemId> {
        member.adjusted.filter(|_| !self.frame.underneath && self.context.mode != Mode::Conversion)
    }

    /// Reads a field, and leaves its modifiers out of the explanation.
    pub fn read_silently(&mut self, sheet: &Typed, member: &Member, span: Span) -> Typed {
        self.silent("A field", |cx| cx.read_member(sheet, member, span))
    }

    pub fn read_member(&mut self, sheet: &Typed, member: &Member, span: Span) -> Typed {
        let arg = match member.slot {
            _ if let Some(function) = self.adjuster(member) => {
                self.code.call(function, vec![sheet.arg], span)
            }
            Some((slot, Role::Timer)) => {
                let left = self.code.load(sheet, slot);
                self.code.is_some(left)
            }
            Some((slot, _)) => self.code.load(sheet, slot),
            None => self.code.call(member.entry.item, vec![sheet.arg], span),
        };
        Typed::new(arg, self.names.member_type(member, span))
    }
}
