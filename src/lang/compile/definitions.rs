//! The items that a stack of rulesets is made of, before any is compiled.

use super::Layer;
use super::prelude::*;
use crate::core::diagnostic::FileId;

/// A declaration, and where it stands.
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    pub declaration: &'a ast::Declaration,
    pub keyword: ast::Keyword,
    /// Its place among all the sites.
    pub number: usize,
    pub layer: usize,
    pub sheet: Option<&'a Name>,
    pub characteristic: Option<&'a Name>,
    pub level: Option<&'a ast::Level>,
}

/// Every declaration that could be read, those in blocks too, in the order in which reactions run.
pub fn sites(layers: &[Layer]) -> Vec<Site<'_>> {
    let mut all = Vec::new();
    for declaration in layers.iter().flat_map(Layer::declarations) {
        add_site(&mut all, declaration, Default::default());
    }
    // What `extend` has put in a parent's block still belongs to the ruleset that wrote it.
    let layer_of = layers_by_file(layers);
    all.iter_mut().for_each(|site| site.layer = layer_of[&site.declaration.span.file]);
    all.sort_by_key(|site| site.layer);
    all.iter_mut().enumerate().for_each(|(number, site)| site.number = number);
    all
}

/// The place in the stack of each file that has a header or a declaration.
pub fn layers_by_file(layers: &[Layer]) -> FxHashMap<FileId, usize> {
    let mut found = FxHashMap::default();
    for (place, Layer { files, .. }) in layers.iter().enumerate() {
        let headers = files.iter().filter_map(|file| Some(file.header.as_ref()?.span.file));
        let files = files.iter().filter_map(|file| Some(file.declarations.first()?.span.file));
        found.extend(headers.chain(files).map(|id| (id, place)));
    }
    found
}

/// The sheet, the characteristic and the level that a declaration stands in.
type Around<'a> = (Option<&'a Name>, Option<&'a Name>, Option<&'a ast::Level>);

/// Its layer and its number are left for [`sites`] to fill in.
fn add_site<'a>(all: &mut Vec<Site<'a>>, declaration: &'a ast::Declaration, around: Around<'a>) {
    let Some(keyword) = declaration.kind.keyword() else { return };
    let (sheet, characteristic, level) = around;
    all.push(Site { declaration, keyword, number: 0, layer: 0, sheet, characteristic, level });
    let mut members = Vec::new();
    if let ast::DeclarationKind::Sheet { name, members: own, .. } = &declaration.kind {
        members.extend(own.iter().map(|member| (member, (Some(name), None, None))));
    } else if let ast::DeclarationKind::Characteristic(it) = &declaration.kind {
        let levels = it.levels.iter().map(|level| (Some(level), &level.members));
        for (level, own) in levels.chain([(None, &it.members)]) {
            members.extend(own.iter().map(|member| (member, (sheet, Some(&it.name), level))));
        }
    }
    members.sort_by_key(|(member, _)| member.span);
    members.into_iter().for_each(|(member, around)| add_site(all, member, around));
}

/// A reaction, a step or a modifier, and the kind of sheet that it belongs to, if any.
#[derive(Debug)]
pub struct Listener<'a, T> {
    pub site: Site<'a>,
    pub kind: Option<u32>,
    pub what: &'a T,
}

pub type Modifiers<'a> = Vec<Listener<'a, ast::Modify>>;

/// An `override row`.
#[derive(Debug)]
pub struct Overlay<'a> {
    pub layer: usize,
    pub span: Span,
    pub rows: &'a [ast::Row],
}

#[derive(Debug)]
pub enum Work<'a> {
    Const(&'a ast::Parameter),
    Option(&'a ast::Parameter),
    Record(&'a [ast::Parameter]),
    Training(&'a [ast::Parameter]),
    /// With the kind of sheet that it belongs to.
    Rule(&'a ast::Rule, Option<u32>),
    Hook(&'a ast::Hook, Option<&'a (FileId, Arc<str>)>),
    Table(&'a ast::Table, Vec<Overlay<'a>>),
    Field(u32, &'a Name, &'a ast::Field),
    Derived(u32, &'a ast::Field, Modifiers<'a>),
    /// A field of this kind as it is read, when that isn't simply what is stored.
    Adjusted(u32, Modifiers<'a>),
    Characteristic(u32, &'a ast::Characteristic),
    /// A slot of this type that starts at zero, false or empty.
    Blank(Type),
    /// A slot that starts as an empty list of this item's results, or like its list.
    Empty(ItemId),
    TraitType,
    MakeTrait,
    MakeDuration,
    /// With each reaction, and the kind of sheet that it belongs to.
    Event(&'a [ast::Parameter], Vec<(ItemId, Option<u32>)>),
    Reaction(Listener<'a, ast::Reaction>),
    /// What follows a change to a field: perhaps its levels, then its reactions.
    Changed(Option<ItemId>, Vec<ItemId>),
    /// A kind's `on change` reactions, each with its field.
    Loaded(u32, Vec<(&'a str, ItemId)>),
    Levels(u32, Vec<&'a ast::Characteristic>),
    /// With its own item, its rule's, and that of the last `instead of` before it.
    Step {
        listener: Listener<'a, ast::Step>,
        own: ItemId,
        rule: ItemId,
        next: Option<ItemId>,
    },
    /// What is called in place of a rule that has steps: the rule, and those steps in order.
    Stepped(ItemId, Vec<(ast::Stage, ItemId)>),
    Point(&'a [ast::Parameter], Modifiers<'a>),
    Clock(Word, Option<&'a (Expr, Name)>),
    /// For the family with this base.
    Advance(Word),
    Deck(&'a ast::Deck),
    ListDeck(&'a Expr),
    /// The deck with this number, as a value.
    DeckValue(usize),
    CardField(&'a ast::Deck, &'a ast::Parameter),
    CardEffect(&'a ast::Deck, &'a ast::Effect),
}

#[derive(Debug)]
pub struct Item<'a> {
    pub name: Arc<str>,
    pub span: Span,
    pub work: Work<'a>,
    /// The kind and the slot whose default it gives.
    pub slot: Option<(u32, u32)>,
    /// What it overrides.
    pub inherited: Option<ItemId>,
    /// The interfaces' members that it implements.
    pub implements: Vec<ItemId>,
    pub replaced: bool,
    /// Whether it is an interface's member that is there only to say what another must be like.
    pub is_signature: bool,
}

/// Something that happens at each tick of a clock, to each sheet of a kind.
#[derive(Debug)]
pub struct Tick<'a> {
    pub clock: usize,
    pub kind: u32,
    /// A reaction, or the default of the resource.
    pub item: ItemId,
    pub refreshes: Option<&'a Name>,
}

#[derive(Debug, Default)]
pub struct Definitions<'a> {
    pub layers: &'a [Layer],
    /// For each layer, whether each layer is itself or one that it stands on.
    pub ancestors: Vec<Vec<bool>>,
    /// Whether a setting has removed, extended or overridden anything in a parent's own text.
    pub amended: bool,
    pub items: Vec<Item<'a>>,
    /// In the order of `TraitKind`'s values. Those that no one declared come last.
    pub trait_kinds: Vec<&'a ast::TraitKind>,
    pub ticks: Vec<Tick<'a>>,
    /// Each choice that a policy names.
    pub preferences: Vec<&'a ast::Preference>,
}

impl<'a> Definitions<'a> {
    /// With no items yet.
    pub fn new(layers: &'a [Layer]) -> Self {
        let mut ancestors: Vec<Vec<bool>> = Vec::new();
        for (n, layer) in layers.iter().enumerate() {
            let stands_on =
                |other| other == n || layer.parents.iter().any(|&it| ancestors[it][other]);
            ancestors.push((0..layers.len()).map(stands_on).collect());
        }
        Self { layers, ancestors, ..Self::default() }
    }

    pub fn item(&self, id: ItemId) -> &Item<'a> {
        &self.items[id.0 as usize]
    }

    /// The error for two overrides, each with its layer, of which neither stands on the other.
    pub fn rivals(&self, what: &str, later: (usize, Span), earlier: (usize, Span)) -> Diagnostic {
        let [b, a] = [later, earlier].map(|(layer, _)| &self.layers[layer].name);
        let message = match later.0 == earlier.0 {
            true => format!("`{a}` overrides {what} twice"),
            false => format!("`{a}` and `{b}` both override {what}"),
        };
        Diagnostic::check(message)
            .at(later.1, format!("`{b}` does so here"))
            .at(earlier.1, format!("`{a}` does so here"))
    }
}
