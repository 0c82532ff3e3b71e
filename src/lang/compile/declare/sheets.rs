//! Kinds of sheet, and the slots that their fields take.

use ast::{DeclarationKind, FieldKind};

use super::Declarer;
use super::claims::{Space, taken};
use crate::core::ir::{Field, GLOBALS, SheetKind};
use crate::lang::compile::definitions::{Site, Work};
use crate::lang::compile::prelude::*;
use crate::lang::compile::types::capitalised;

/// The most kinds of sheet, `character` included.
const MOST_KINDS: usize = Kinds::BITS as usize - 1;
/// The most attributes, and the most listed skills.
const MOST_RATINGS: usize = 1000;

impl<'a> Declarer<'a> {
    /// The kind of sheet in whose block a declaration stands.
    pub(super) fn owner(&self, site: Site) -> Option<u32> {
        let sheet = site.sheet.and_then(|name| self.kinds.get(&*name.text).copied());
        sheet.or((site.sheet.is_some() || site.characteristic.is_some()).then_some(CHARACTER))
    }

    /// The same for a reaction, a step or a modifier. At the top level, one with `any` belongs to
    /// each character, as fields there do.
    pub(super) fn listening_kind(&self, site: Site, any: bool) -> Option<u32> {
        self.owner(site).or(any.then_some(CHARACTER))
    }

    /// Adds a slot. Its type, and its default, are filled in when `item` is compiled.
    pub(super) fn slot(
        &mut self,
        kind: u32,
        name: &str,
        span: Span,
        role: Role,
        item: Option<ItemId>,
    ) -> u32 {
        let fields = &mut self.program.kinds[kind as usize].fields;
        let (name, doc, slot) = (name.into(), "".into(), fields.len() as u32);
        let (ty, bounds, moving) = (Type::Int, Bounds::ANY, MovingBounds::default());
        fields.push(Field {
            name,
            role,
            ty,
            bounds,
            moving,
            default: None,
            adjusted: None,
            doc,
            span,
        });
        if let Some(item) = item {
            self.item_mut(item).slot = Some((kind, slot));
        }
        slot
    }

    pub(super) fn global_slot(
        &mut self,
        name: &str,
        span: Span,
        role: Role,
        work: Work<'a>,
    ) -> (ItemId, u32) {
        let item = self.item(name, span, work);
        (item, self.slot(GLOBALS, name, span, role, Some(item)))
    }

    pub(super) fn field_mut(&mut self, kind: u32, slot: u32) -> &mut Field {
        &mut self.program.kinds[kind as usize].fields[slot as usize]
    }

    fn roster(&mut self, name: &str, kinds: Kinds) -> u32 {
        let slot = self.slot(GLOBALS, name, Span::default(), Role::Roster(kinds), None);
        self.field_mut(GLOBALS, slot).ty = list_of(Type::Sheet(kinds));
        slot
    }

    fn new_kind(&mut self, name: &str, span: Option<Span>) -> u32 {
        let (kind, type_name) = (self.scope.kinds.len() as u32, capitalised(name));
        self.program.kinds.push(SheetKind { name: name.into(), ..SheetKind::default() });
        self.scope.kinds.push(SheetScope { type_name: type_name.clone(), ..SheetScope::default() });
        self.slot(kind, "kind", Span::default(), Role::Identity, None);
        self.built_in_member(kind, "name", Role::Identity, Work::Blank(Type::Text));
        if let Some(&(Named::Record(traits), _)) = self.scope.types.get("Trait") {
            self.built_in_member(kind, "traits", Role::Traits, Work::Empty(traits));
        }
        if kind != GLOBALS {
            self.scope.kinds[kind as usize].roster = self.roster(&type_name, 1 << kind);
            self.known_type(&type_name, Type::Sheet(1 << kind), span);
        }
        kind
    }

    fn built_in_member(&mut self, kind: u32, name: &str, role: Role, work: Work<'a>) {
        let item = self.item(name, Span::default(), work);
        let slot = Some((self.slot(kind, name, Span::default(), role, Some(item)), role));
        let entry = Entry { item, span: None };
        let member = Member { entry, slot, changed: None, adjusted: None, is_hidden: false };
        self.scope.kinds[kind as usize].members.insert(name.into(), member);
    }

    pub(super) fn kinds(&mut self, sites: &[Site<'a>]) {
        self.new_kind("table", None);
        let character = self.new_kind("character", None);
        self.kinds.insert("character", character);
        let mut singles = FxHashMap::default();
        for &site in sites {
            let DeclarationKind::Sheet { name, single, .. } = &site.declaration.kind else {
                continue;
            };
            let kind = self.kinds.get(&*name.text).copied().or_else(|| self.declared_kind(name));
            self.list(site, name, None);
            if *single && kind == Some(CHARACTER) {
                let remark = "write `sheet`, not `single`";
                self.report.fail("There can be any number of characters", name.span, remark);
            } else if let Some(kind) = kind.filter(|_| *single) {
                singles.entry(kind).or_insert((site, name));
            }
        }
        let kinds =
            self.scope.kinds_in(Kinds::MAX).filter_map(|kind| Some((kind, singles.get(&kind)?)));
        for (number, (kind, &(site, name))) in (1..).zip(kinds) {
            self.program.kinds[kind as usize].single = true;
            self.scope.kinds[kind as usize].single = Some(number);
            self.claim(Space::Value, site, name, None);
            self.value(&name.text, Global::Word(number, Type::Sheet(1 << kind)), Some(name.span));
        }
        self.scope.everyone = self.roster("Sheet", self.scope.any_kind());
        self.known_type("Sheet", Type::Sheet(self.scope.any_kind()), None);
    }

    fn declared_kind(&mut self, name: &'a Name) -> Option<u32> {
        let type_name = capitalised(&name.text);
        if let Some((_, first)) = self.scope.types.get(&type_name) {
            self.report.add(taken(&type_name, name.span, *first));
        } else if self.kinds.len() == MOST_KINDS {
            self.report.add(too_many(MOST_KINDS, "kinds of sheet", name.span));
        } else {
            let kind = self.new_kind(&name.text, Some(name.span));
            self.kinds.insert(&name.text, kind);
            return Some(kind);
        }
        None
    }

    /// Declares a field, or with no role a derived value.
    fn member(
        &mut self,
        site: Site<'a>,
        name: &'a Name,
        role: Option<Role>,
        work: Work<'a>,
    ) -> bool {
        let kind = self.owner(site).unwrap_or(CHARACTER);
        let built_in =
            self.scope.member(kind, &name.text).is_some_and(|it| it.entry.span.is_none());
        if built_in || (name.text == "kind" && role.is_some()) {
            self.report.add(taken(&name.text, name.span, None));
            return false;
        }
        let item = self.item(&name.text, name.span, work);
        let space = Space::Member(kind);
        if self.gives_way(space, site, name, item) || !self.claim(space, site, name, Some(item)) {
            return false;
        }
        let slot =
            role.map(|role| (self.slot(kind, &name.text, name.span, role, Some(item)), role));
        if let Some((slot, _)) = slot {
            self.field_mut(kind, slot).doc = site.declaration.doc.as_str().into();
        }
        if site.declaration.mark == Some(ast::Mark::Hidden) {
            self.program.kinds[kind as usize].hidden.insert(name.text.as_str().into());
        }
        self.add_member(kind, name, Entry { item, span: Some(name.span) }, slot);
        self.list(site, name, Some(item));
        true
    }

    pub(super) fn add_member(
        &mut self,
        kind: u32,
        name: &Name,
        entry: Entry,
        slot: Option<(u32, Role)>,
    ) {
        let is_hidden = self.program.kinds[kind as usize].hidden.contains(&*name.text);
        let member = Member { entry, slot, changed: None, adjusted: None, is_hidden };
        self.scope.kinds[kind as usize].members.insert(name.text.clone(), member);
    }

    /// Declares the fields of these sorts, and gives each name once, with its declaration.
    fn fields_of(
        &mut self,
        sites: &[Site<'a>],
        wanted: impl Fn(FieldKind) -> bool,
    ) -> Vec<(&'a Name, &'a ast::Field)> {
        let (mut declared, mut seen) = (Vec::new(), FxHashSet::default());
        for &site in sites {
            let kind = self.owner(site).unwrap_or(CHARACTER);
            match &site.declaration.kind {
                DeclarationKind::Field(field) if wanted(field.kind) => {
                    let role = role(field.kind);
                    for name in &field.names {
                        let work = match role {
                            Some(_) => Work::Field(kind, name, field),
                            None => Work::Derived(kind, field, Vec::new()),
                        };
                        if self.member(site, name, role, work) && seen.insert(&name.text) {
                            declared.push((name, field));
                        }
                    }
                }
                DeclarationKind::Characteristic(it) if wanted(FieldKind::Track) => {
                    let work = Work::Characteristic(kind, it);
                    self.member(site, &it.name, Some(Role::Characteristic), work);
                }
                _ => {}
            }
        }
        declared
    }

    fn ratings(
        &mut self,
        sites: &[Site<'a>],
        wanted: FieldKind,
        what: &str,
    ) -> Vec<(&'a Name, &'a ast::Field)> {
        let mut all = self.fields_of(sites, |kind| kind == wanted);
        self.report
            .extend(all.get(MOST_RATINGS).map(|(name, _)| too_many(MOST_RATINGS, what, name.span)));
        all.truncate(MOST_RATINGS);
        all
    }

    /// Attributes come first and skills next, so that each lot can be read by number.
    pub(super) fn fields(&mut self, sites: &[Site<'a>]) {
        let names = |all: &[(&'a Name, _)]| {
            Vec::from_iter(all.iter().map(|(it, _)| (&*it.text, Some(it.span))))
        };
        let attributes = self.ratings(sites, FieldKind::Attribute, "attributes");
        let attribute = self.enumeration("Attribute", None, &names(&attributes));
        let skills = self.ratings(sites, FieldKind::Skill, "listed skills");
        self.enumeration("Skill", None, &names(&skills));
        for (_, field) in &skills {
            let rank = field.on.as_ref().and_then(|on| self.scope.rank(&attribute, &on.text));
            self.scope.skill_attributes.push(rank.map_or(NONE, |(rank, _)| rank));
        }
        for &site in sites {
            if let DeclarationKind::MadeUpSkills(fields) = &site.declaration.kind {
                self.made_up_skills(site, fields, skills.first().map(|(name, _)| name.span));
            }
        }
        self.fields_of(sites, |kind| !matches!(kind, FieldKind::Attribute | FieldKind::Skill));
    }

    fn made_up_skills(&mut self, site: Site, fields: &'a [ast::Parameter], listed: Option<Span>) {
        let span = site.declaration.span;
        let span = Span { end: span.start + "skills".len() as u32, ..span };
        if let Some(listed) = listed {
            let error = problem!("Skills can be listed or made up, but not both");
            return self
                .report
                .add(error.at(span, "they are made up here").at(listed, "and listed here"));
        }
        if let Some((_, first)) = self.scope.types.get("Training") {
            return self.report.add(taken("Training", span, *first));
        }
        let item = self.item("Training", span, Work::Training(fields));
        self.known_type("Skill", Type::Name, Some(span));
        self.scope.types.insert("Training".into(), (Named::Record(item), Some(span)));
        self.scope.callables.insert("Training".into(), Entry { item, span: Some(span) });
        let kind = self.owner(site).unwrap_or(CHARACTER);
        self.built_in_member(kind, "skills", Role::MadeUpSkills, Work::Empty(item));
        self.list(site, &Name::new("made up", span), Some(item));
    }

    /// Tells the program of the derived values in force.
    pub(super) fn list_derived(&mut self) {
        for (n, item) in (0..).zip(&self.defs.items) {
            if let (Work::Derived(kind, ..), id) = (&item.work, FunctionId(n))
                && self.scope.member(*kind, &item.name).is_some_and(|it| it.entry.item == id)
            {
                self.program.kinds[*kind as usize].derived.push((item.name.clone(), id));
            }
        }
    }
}

/// A derived value has none.
fn role(kind: FieldKind) -> Option<Role> {
    Some(match kind {
        FieldKind::Attribute => Role::Attribute,
        FieldKind::Skill => Role::Skill,
        FieldKind::Field => Role::Field,
        FieldKind::State => Role::State,
        FieldKind::Track => Role::Track,
        FieldKind::Resource => Role::Resource,
        FieldKind::Timer => Role::Timer,
        FieldKind::Derived => return None,
    })
}
