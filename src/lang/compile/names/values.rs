//! What a bare name means: of the things with that name, the nearest of the expected type.

use super::Names;
use crate::lang::compile::prelude::*;

#[derive(Clone)]
pub enum Meaning<'a> {
    Local(usize),
    /// A field or derived value of `self`.
    Own(Member),
    /// A sheet of the cast: its number and kind.
    Sheet(u32, u32),
    /// The members of a crowd, each with its kind.
    Crowd(&'a [(u32, u32)]),
    MadeUpSkill(&'a str),
    Global(&'a Global, Option<Span>),
    /// The name of a type, as the list of all its values.
    Every(&'a Type, Option<Span>),
}

impl Meaning<'_> {
    fn distance(&self) -> u8 {
        match self {
            Meaning::Local(_) => 0,
            Meaning::Own(_) => 1,
            Meaning::Sheet(..) => 2,
            Meaning::Crowd(_) => 4,
            _ => 3,
        }
    }
}

/// The type of a list of these sheets.
pub fn crowd_type(members: &[(u32, u32)]) -> Type {
    list_of(Type::Sheet(members.iter().fold(0, |kinds, (_, kind)| kinds | 1 << kind)))
}

impl<'a> Names<'a> {
    /// Nearest first.
    pub fn meanings(&self, name: &str) -> Vec<Meaning<'a>> {
        let scope = self.scope;
        let mut all = Vec::from_iter(self.locals.find(name).map(Meaning::Local));
        let own = scope.kinds_in(self.locals.own_kinds()).find_map(|kind| scope.member(kind, name));
        all.extend(own.copied().map(Meaning::Own));
        if let Some((Named::Known(ty @ (Type::Enum(_) | Type::Sheet(_) | Type::Name)), span)) =
            scope.types.get(name)
        {
            all.push(Meaning::Every(ty, *span));
        } else if let Some(cast) = self.cast {
            let key = key(name);
            all.extend(cast.sheets.get(&key).map(|&(number, kind)| Meaning::Sheet(number, kind)));
            all.extend(cast.skills.get(&key).map(|skill| Meaning::MadeUpSkill(skill)));
        }
        let globals = scope.values.get(name).into_iter().flatten();
        all.extend(globals.map(|(global, span)| Meaning::Global(global, *span)));
        let is_type = all.iter().any(|meaning| matches!(meaning, Meaning::Every(..)));
        let cast = self.cast.filter(|_| !is_type);
        all.extend(cast.and_then(|cast| cast.crowd(&key(name))).map(Meaning::Crowd));
        all
    }

    fn type_of(&mut self, meaning: &Meaning, span: Span) -> Type {
        match meaning {
            Meaning::Local(index) => self.locals.all[*index].ty.clone(),
            Meaning::Own(member) => self.member_type(member, span),
            Meaning::Sheet(_, kind) => Type::Sheet(1 << kind),
            Meaning::Crowd(members) => crowd_type(members),
            Meaning::MadeUpSkill(_) => Type::Name,
            Meaning::Global(Global::Const(item) | Global::Option(item, _), _) => {
                self.result_of(*item, span)
            }
            Meaning::Global(Global::Word(_, ty), _) => ty.clone(),
            // It must not ask for its own type, if one of its cards has its name.
            Meaning::Global(Global::Deck(_), _) => Type::Unit,
            Meaning::Every(ty, _) => list_of((*ty).clone()),
        }
    }

    /// Whether the meaning of an expression depends on the type that is expected of it.
    pub fn is_open(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => self.meanings(name).len() != 1,
            ExprKind::None | ExprKind::Text(_) => true,
            ExprKind::List(parts) | ExprKind::Tuple(parts) => {
                parts.iter().any(|it| self.is_open(it))
            }
            _ => false,
        }
    }

    /// When both sides of a comparison are names with several meanings, the nearest type of the
    /// first that the second can have too.
    pub fn shared_type(&mut self, left: &Expr, right: &Expr) -> Option<Type> {
        let (ExprKind::Name(a), ExprKind::Name(b)) = (&left.kind, &right.kind) else { return None };
        self.meanings(a).iter().find_map(|meaning| {
            let ty = self.type_of(meaning, left.span);
            let shared = ty == Type::Never || !self.fitting(b, &ty, right.span).is_empty();
            shared.then_some(ty)
        })
    }

    /// The nearest meanings that fit a type.
    fn fitting(&mut self, name: &str, wanted: &Type, span: Span) -> Vec<Meaning<'a>> {
        // `derived low = level == low` must not ask for its own type.
        let is_value = self.scope.rank(content(wanted), name).is_some();
        let mut fitting: Vec<Meaning> = Vec::new();
        for meaning in self.meanings(name) {
            if fitting.first().is_some_and(|nearer| nearer.distance() < meaning.distance()) {
                break;
            }
            let passed_over =
                is_value && matches!(meaning, Meaning::Own(Member { slot: None, .. }));
            let is_wanted_deck =
                matches!(meaning, Meaning::Global(Global::Deck(_), _)) && content(wanted).is_deck();
            if is_wanted_deck || !passed_over && fits(&self.type_of(&meaning, span), wanted) {
                fitting.push(meaning);
            }
        }
        fitting
    }

    /// What a bare name means, unless that is an error.
    pub fn resolve(&mut self, name: &str, span: Span, hint: Option<&Type>) -> Option<Meaning<'a>> {
        let mut meanings = self.meanings(name);
        if meanings.len() > 1 {
            let fitting = match hint {
                Some(hint) if self.is_unknown(hint) && meanings[0].distance() > 0 => return None,
                Some(hint) => self.fitting(name, hint, span),
                None => Vec::new(),
            };
            let nearest = meanings[0].distance();
            meanings.retain(|meaning| meaning.distance() == nearest);
            if !fitting.is_empty() {
                meanings = fitting;
            }
        }
        match &meanings[..] {
            [] => self.unknown_name(name, span, hint),
            [_] => return meanings.pop(),
            _ => self.tie(&meanings, name, span),
        };
        None
    }

    /// Whether a type comes from a mistake, or from something that is not compiled yet.
    fn is_unknown(&self, ty: &Type) -> bool {
        let troubled = self.report.count() + self.needs.len() > 0;
        *ty == Type::Never || (troubled && *content(ty) == Type::Never)
    }

    fn tie(&mut self, meanings: &[Meaning], name: &str, span: Span) -> Typed {
        let mut error =
            problem!("`{name}` could mean more than one thing").at(span, "nothing here says which");
        let mut spellings = Vec::new();
        for meaning in meanings {
            let ty = self.type_of(meaning, span);
            if ty == Type::Never {
                return Typed::UNKNOWN;
            }
            if let Meaning::Global(_, Some(definition)) = meaning {
                error = error
                    .at(*definition, format!("it could be this, {}", self.scope.describe(&ty)));
            }
            if let Type::Enum(def) = ty {
                spellings.push(format!("`{}.{name}`", def.name));
            }
        }
        error.help = (!spellings.is_empty()).then(|| format!("write {}", spellings.join(" or ")));
        self.report.error(error)
    }

    fn unknown_name(&mut self, name: &str, span: Span, hint: Option<&Type>) -> Typed {
        let (scope, cast) = (self.scope, self.cast);
        let error = problem!("Unknown name `{name}`");
        let help = match name {
            "self" => {
                Some("`self` is known only in a sheet, a characteristic or a reaction".into())
            }
            "previous" => Some("`previous` is known only in an `on change` reaction".into()),
            _ if scope.callables.contains_key(name) => {
                Some(format!("to call it, write `{name}(…)`"))
            }
            _ if scope.has_member(Kinds::MAX, name) => {
                Some(format!("it belongs to a sheet: say whose, as in `who.{name}`"))
            }
            _ => None,
        };
        if let Some(help) = help {
            let error = error.at(span, "it means nothing by itself here").help(help);
            return self.report.error(self.with_given(error));
        }
        let expected: Vec<&str> = match (hint.map(content), cast) {
            (Some(Type::Enum(def)), _) => def.values.iter().map(|value| &**value).collect(),
            (Some(Type::Name), Some(cast)) => cast.skills.iter().map(|it| &**it).collect(),
            (Some(Type::Sheet(kinds)), Some(cast)) => {
                let fitting = cast.sheets.iter().filter(|(_, (_, kind))| kinds >> kind & 1 == 1);
                fitting.map(|(name, _)| &**name).sorted_unstable().collect()
            }
            _ => Vec::new(),
        };
        let (Some(wanted), false) = (hint, expected.is_empty()) else {
            let cast = cast
                .into_iter()
                .flat_map(|cast| cast.sheets.keys().chain(cast.crowds.keys()).chain(&cast.skills));
            let known = cast.chain(scope.values.keys()).chain(scope.types.keys()).map(|it| &**it);
            let known = known.chain(scope.member_names(self.locals.own_kinds()));
            let known = known.chain(self.locals.visible().map(|it| &*it.name));
            let mut error = self.with_given(error.at(span, "nothing has this name"));
            if self.cast.is_none() && matches!(hint.map(content), Some(Type::Sheet(_))) {
                error.help.get_or_insert(
                    "rules can't see the cast: take a sheet as a parameter, as in `who: Character`"
                        .into(),
                );
            }
            return self.unknown(error, name, known.chain(["true", "false", "none"]));
        };
        let remark = format!("this should be {}", scope.describe(content(wanted)));
        let error = error.at(span, remark).help(format!("it can be {}", listed(&expected, "or")));
        let locals = self.locals.visible().filter(|it| fits(&it.ty, wanted));
        let known = expected.into_iter().chain(locals.map(|it| &*it.name));
        self.unknown(self.with_given(error), name, known)
    }

    /// Notes the names that the event or modifier point `source` gives to the code that follows.
    pub fn note_given(&mut self, source: &str, names: &[&str]) {
        self.given =
            (!names.is_empty()).then(|| format!("`{source}` gives {}", listed(names, "and")));
    }

    /// Those names are declared elsewhere, so an error about a name lists them.
    fn with_given(&self, error: Diagnostic) -> Diagnostic {
        let helps: Vec<_> = error.help.iter().chain(&self.given).cloned().collect();
        if helps.is_empty() { error } else { error.help(helps.join("; ")) }
    }

    /// Reports an assignment to a name that is neither a local nor a field of `self`.
    pub fn unassignable(&self, name: &str, span: Span) {
        let help = match self.scope.values.get(name).map(|all| &all[0].0) {
            _ if self.scope.has_member(Kinds::MAX, name) => {
                Some(format!("say whose it is, as in `who.{name}`"))
            }
            Some(Global::Option(..)) => {
                Some(format!("an option is set from outside, as with `--set {name}=…`"))
            }
            Some(_) => None,
            None => {
                let error = problem!("Unknown name `{name}`").at(span, "nothing has this name");
                let error = error.help(format!("to make a new name, write `let {name} = …`"));
                let locals = self.locals.visible().map(|it| &*it.name);
                let fields = self.scope.member_names(self.locals.own_kinds());
                self.unknown(error, name, locals.chain(fields));
                return;
            }
        };
        let error = problem!("`{name}` can't be changed").at(span, "this is not a `let` name");
        self.report.add(Diagnostic { help, ..error });
    }
}
