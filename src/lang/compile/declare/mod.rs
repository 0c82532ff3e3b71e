//! The first pass: gives every declared name its meaning, and lists the items to compile.

mod claims;
mod interfaces;
mod listeners;
mod modifiers;
mod names;
mod sheets;
mod steps;

use self::claims::{Claim, Space};
use self::interfaces::Wanted;
use super::Layer;
use super::amend::Resolved;
use super::definitions::{Definitions, Item, Site, Work, sites};
use super::listing::Listed;
use super::prelude::*;
use crate::core::ir::{EnumType, RecordField, RecordType};

/// The most values that can share one name.
const MOST_NAMESAKES: usize = 200;

pub struct Declarer<'a> {
    pub scope: Scope,
    pub program: Program,
    pub defs: Definitions<'a>,
    pub listing: Vec<Listed>,
    report: &'a Report,
    claims: FxHashMap<(Space, &'a str), Claim>,
    kinds: FxHashMap<&'a str, u32>,
    wanted: Vec<Wanted<'a>>,
    /// The places of the names of the interfaces' defaults that give way.
    supplanted: FxHashSet<Span>,
}

pub fn declare<'a>(layers: &'a [Layer], changes: &Resolved, report: &'a Report) -> Declarer<'a> {
    let defs = Definitions { amended: !changes.amendments.is_empty(), ..Definitions::new(layers) };
    let (scope, program, listing, claims, kinds, wanted, supplanted) = Default::default();
    let mut this =
        Declarer { scope, program, defs, listing, report, claims, kinds, wanted, supplanted };
    this.scope.layer_of = super::definitions::layers_by_file(layers);
    this.scope.ancestors = this.defs.ancestors.clone();
    let sites = sites(layers);
    for declaration in layers.iter().flat_map(Layer::declarations) {
        if let ast::DeclarationKind::Broken(names) = &declaration.kind {
            this.scope.broken.extend(names.iter().map(|it| it.text.clone()));
        }
    }
    this.scope.overridden_fields = changes.overridden_fields();
    this.scope.broken.extend(changes.broken.iter().cloned());
    this.built_in_types();
    this.kinds(&sites);
    this.supplanted = this.supplanted(&sites);
    this.clocks(&sites);
    this.traits(&sites);
    this.fields(&sites);
    sites.iter().for_each(|&site| this.names(site));
    this.interfaces();
    this.rival_overrides();
    sites.iter().for_each(|&site| this.listeners(site));
    this.follow_adjusted_levels();
    this.steps(&sites);
    this.list_derived();
    this.listing.retain(|listed| !listed.item.is_some_and(|it| this.defs.item(it).replaced));
    this.listing.sort_by_key(|listed| listed.site);
    this
}

impl<'a> Declarer<'a> {
    fn item(&mut self, name: &str, span: Span, work: Work<'a>) -> ItemId {
        let (params, registers, body, locals, slot, inherited, implements) = Default::default();
        let (result, ty) = (ZERO, Type::Unit);
        let waiting = Function { name: name.into(), params, registers, body, result, ty, locals };
        self.program.functions.push(waiting);
        self.scope.signatures.push(None);
        let (name, replaced, is_signature) = (name.into(), false, false);
        let item = Item { name, span, work, slot, inherited, implements, replaced, is_signature };
        self.defs.items.push(item);
        FunctionId(self.defs.items.len() as u32 - 1)
    }

    fn item_mut(&mut self, item: ItemId) -> &mut Item<'a> {
        &mut self.defs.items[item.0 as usize]
    }

    fn list(&mut self, site: Site, name: &Name, item: Option<ItemId>) {
        self.listing.push(Listed { site: site.number, name: name.clone(), item });
    }

    /// Reports a name that no item of the `wanted` sort has.
    fn unknown(&self, what: &str, name: &Name, wanted: impl Fn(&Work) -> bool) {
        let error =
            problem!("Unknown {what} `{name}`").at(name.span, format!("no {what} has this name"));
        self.report.unknown(&self.scope, error, &name.text, self.items_named(wanted));
    }

    fn items_named(&self, wanted: impl Fn(&Work) -> bool) -> impl Iterator<Item = &str> {
        self.defs.items.iter().filter(move |item| wanted(&item.work)).map(|item| &*item.name)
    }

    fn value(&mut self, name: &str, global: Global, span: Option<Span>) {
        let meanings = self.scope.values.entry(name.into()).or_default();
        match span.filter(|_| meanings.len() >= MOST_NAMESAKES) {
            Some(span) => {
                self.report.add(too_many(MOST_NAMESAKES, &format!("values named `{name}`"), span))
            }
            None => meanings.push((global, span)),
        }
    }

    fn known_type(&mut self, name: &str, ty: Type, span: Option<Span>) {
        self.scope.types.insert(name.into(), (Named::Known(ty), span));
    }

    /// Declares an enum and its values.
    fn enumeration(
        &mut self,
        name: &str,
        span: Option<Span>,
        values: &[(&str, Option<Span>)],
    ) -> Type {
        let def =
            EnumType { name: name.into(), values: values.iter().map(|it| it.0.into()).collect() };
        let ty = Type::Enum(Arc::new(def));
        for (rank, (value, span)) in (0..).zip(values) {
            self.value(value, Global::Word(rank, ty.clone()), *span);
        }
        self.known_type(name, ty.clone(), span);
        ty
    }

    fn built_in_types(&mut self) {
        let plain =
            [("int", Type::Int), ("bool", Type::Bool), ("text", Type::Text), ("Dice", Type::Dice)];
        let later = ["Sheet", "Attribute", "Skill", "Clock", "Duration", "TraitKind"];
        for (name, ty) in plain.into_iter().chain(later.map(|name| (name, Type::Never))) {
            self.known_type(name, ty, None);
        }
        let item = self.item("Trait", Span::default(), Work::TraitType);
        self.scope.types.insert("Trait".into(), (Named::Record(item), None));
    }

    fn clocks(&mut self, sites: &[Site<'a>]) {
        let mut clocks = Vec::new();
        for &site in sites {
            if let ast::DeclarationKind::Clock(name, multiple) = &site.declaration.kind {
                let work = Work::Clock(clocks.len() as Word, multiple.as_ref());
                if let Some(item) = self.callable(site, name, work) {
                    clocks.push((name, multiple.as_ref(), item));
                }
            }
        }
        let divided: FxHashSet<&str> =
            clocks.iter().filter_map(|it| Some(&*it.1?.1.text)).collect();
        for (rank, &(name, multiple, item)) in (0..).zip(&clocks) {
            let phase = (multiple.is_none() && divided.contains(&*name.text)).then(|| {
                let slot = format!("{name}.phase");
                self.global_slot(&slot, name.span, Role::Shared, Work::Blank(Type::Int)).1
            });
            let advance =
                multiple.is_none().then(|| self.item("advance", name.span, Work::Advance(rank)));
            self.scope.clocks.push(Clock { item, advance, phase });
        }
        let names: Vec<_> =
            clocks.iter().map(|(name, ..)| (&*name.text, Some(name.span))).collect();
        let parts = [("count", Type::Int), ("clock", self.enumeration("Clock", None, &names))];
        let fields =
            parts.map(|(name, ty)| RecordField { name: name.into(), ty, bounds: Bounds::ANY });
        let duration = RecordType { name: "Duration".into(), fields: fields.into() };
        self.known_type("Duration", Type::Record(Arc::new(duration)), None);
        self.program.make_duration =
            Some(self.item("Duration", Span::default(), Work::MakeDuration));
    }

    fn traits(&mut self, sites: &[Site<'a>]) {
        let mut names = Vec::new();
        for &site in sites {
            if let ast::DeclarationKind::Trait(kind) = &site.declaration.kind
                && self.claim(Space::TraitKind, site, &kind.name, None)
            {
                self.list(site, &kind.name, None);
                names.push((&*kind.name.text, Some(kind.name.span)));
                self.defs.trait_kinds.push(kind);
                let field = |it: &ast::Parameter| {
                    let ty = it.ty.as_ref().map(|ty| &ty.kind);
                    let blank =
                        matches!(ty, Some(ast::TypeKind::Optional(_) | ast::TypeKind::List(_)));
                    (it.name.text.clone(), it.default.is_none() && !blank)
                };
                self.scope.trait_fields.push(kind.fields.iter().map(field).collect());
            }
        }
        if names.is_empty() {
            names.push(("plain", None));
        }
        if !names.iter().any(|(name, _)| *name == "granted") {
            names.push(("granted", None));
        }
        self.scope.trait_fields.resize(names.len(), Vec::new());
        self.enumeration("TraitKind", None, &names);
        self.program.make_trait = Some(self.item("Trait", Span::default(), Work::MakeTrait));
    }
}
