//! What a reference says of each kind of declaration.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::{Entry, Item};
use super::table::{Column, Table, joined};
use super::tables;
use super::wording::{Wording, heading, title};
use crate::core::diagnostic::Span;
use crate::core::ir::{capital, spaced};
use crate::lang::syntax::ast::{
    self, Adjustment, Card, Characteristic, Deck, Declaration, DeclarationKind as Kind, ExprKind,
    Field, FieldKind, Level, Member, Modify, Name, Parameter, Reaction, Row, Step, Trigger,
    UnaryOp,
};
use crate::session::Session;

/// Turns declarations into entries.
pub struct Writer<'a> {
    pub(super) wording: Wording<'a>,
    /// The places of the names of the declarations that nothing overrides.
    in_force: FxHashSet<Span>,
    /// By table: each block of rows that wins over the table's own.
    changed_rows: FxHashMap<&'a str, Vec<&'a [Row]>>,
    /// The declarations in force that can be shown as tables.
    tabular: FxHashMap<&'a str, &'a Declaration>,
    /// The doc comments that overrides with none of their own go by.
    docs: FxHashMap<&'a str, &'a str>,
    /// The options met since they were last taken.
    options: Vec<Vec<String>>,
}

impl<'a> Writer<'a> {
    pub fn new(session: &'a Session) -> Self {
        let declarations = session.ruleset().compiled().declarations();
        let mut changed_rows = FxHashMap::<_, Vec<_>>::default();
        let mut tabular = FxHashMap::default();
        for declared in &declarations {
            match &declared.ast.kind {
                Kind::Rows(_, rows) => {
                    changed_rows.entry(declared.name).or_default().push(&rows[..])
                }
                Kind::Table(_) | Kind::Deck(_) | Kind::Enum(..) | Kind::Characteristic(_) => {
                    tabular.extend([(declared.name, declared.ast)])
                }
                _ => {}
            }
        }
        let all = session.ruleset().compiled().layers.iter().flat_map(|it| it.declarations());
        let described = all.filter(|own| !own.doc.is_empty());
        let docs = described.filter_map(|own| Some((overridable(own)?, &*own.doc))).collect();
        let in_force = declarations.iter().map(|declared| declared.span).collect();
        Self {
            wording: Wording::new(session),
            in_force,
            changed_rows,
            tabular,
            docs,
            options: Vec::new(),
        }
    }

    /// The options among the declarations so far, if there were any.
    pub fn take_options(&mut self) -> Option<Table> {
        let columns = ["Option", "Value", "Meaning"].map(Column::left).into();
        Some(Table { columns, rows: std::mem::take(&mut self.options) })
            .filter(|table| !table.rows.is_empty())
    }

    /// The names that [`table`](Self::table) knows.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.tabular.keys().copied()
    }

    /// A table's rows as they now stand, a deck's cards, an enum's values or a Characteristic's levels.
    pub fn table(&self, name: &str) -> Option<Item> {
        Some(match &self.tabular.get(name)?.kind {
            Kind::Table(table) => {
                let changes = self.changed_rows.get(name).map_or(&[][..], |it| it);
                tables::table(&self.wording, table, changes)
            }
            Kind::Deck(deck) => Item::Table(cards(deck)),
            Kind::Enum(_, values) => members(values),
            Kind::Characteristic(it) => Item::Table(self.levels(&it.levels)),
            _ => return None,
        })
    }

    pub fn items(&mut self, declarations: &[Declaration]) -> Vec<Item> {
        declarations
            .iter()
            .filter(|declaration| declaration.mark != Some(ast::Mark::Hidden))
            .filter_map(|declaration| self.entry(declaration))
            .map(Item::Entry)
            .collect()
    }

    fn entry(&mut self, declaration: &Declaration) -> Option<Entry> {
        let earlier = overridable(declaration)
            .filter(|_| declaration.overrides && declaration.doc.is_empty());
        let doc = earlier.and_then(|name| self.docs.get(name).copied()).unwrap_or(&declaration.doc);
        let wording = &self.wording;
        let named = |name: &Name, detail: &str| Entry::new(heading(&name.text), detail, doc);
        let source = || dedented(wording.source(declaration.span));
        let stands = |name: &Name| self.in_force.contains(&name.span).then_some(());
        Some(match &declaration.kind {
            Kind::Option(option) => {
                stands(&option.name)?;
                let (name, value) = (option.name.text.clone(), wording.value(&option.name.text)?);
                self.options.push(vec![name, value.into(), doc.replace('\n', " ")]);
                return None;
            }
            Kind::Const(constants) => self.constants(constants, doc)?,
            Kind::Enum(name, values) => named(name, "").with([members(values)]),
            Kind::Record(name, fields) => {
                Some(named(name, "").with(self.parts(fields))).filter(|_| !doc.is_empty())?
            }
            Kind::Rule(rule) => {
                stands(&rule.name)?;
                let takes = rule.parameters.iter().map(|own| &own.name.text).join(", ");
                named(&rule.name, &format!("`{}({takes})`", rule.name.text)).source(source())
            }
            Kind::Table(table) => {
                stands(&table.name)?;
                named(&table.name, "").with(self.table(&table.name.text))
            }
            Kind::Rows(name, _) => {
                stands(name)?;
                named(name, "as it now stands").with(self.table(&name.text))
            }
            Kind::Sheet { name, members, .. } => named(name, "sheet").with(self.items(members)),
            // The rules keep these for themselves.
            Kind::Field(Field { kind: FieldKind::State, .. }) => return None,
            Kind::Field(field) => stands(field.names.first()?).map(|()| self.field(field, doc))?,
            Kind::MadeUpSkills(fields) => {
                Entry::new("Skills", "made up by players", doc).with(self.parts(fields))
            }
            Kind::Trait(kind) => {
                let lasts = wording.phrase("lasts", kind.lasts.as_ref());
                let uses = wording.phrase("uses:", kind.uses.as_ref());
                named(&kind.name, &joined(&["kind of trait", &lasts, &uses], " · "))
                    .with(self.parts(&kind.fields))
            }
            Kind::Characteristic(characteristic) => self.characteristic(characteristic, doc),
            Kind::Reaction(reaction) => {
                let guard = wording.condition(reaction.guard.as_ref())?;
                let entry = match &reaction.label {
                    Some(label) => {
                        let when = joined(&[&trigger(reaction).to_lowercase(), &guard], " ");
                        Entry::new(&label.text, when, doc)
                    }
                    None => Entry::new(trigger(reaction), guard, doc),
                };
                entry.source(source())
            }
            Kind::Step(step) => {
                Entry::new(self.stage(step), wording.condition(step.guard.as_ref())?, doc)
                    .source(source())
            }
            Kind::Modify(modify) => {
                Entry::new(self.adjustment(modify), wording.condition(modify.guard.as_ref())?, doc)
            }
            Kind::Clock(name, multiple) => {
                stands(name)?;
                let length = multiple.as_ref().map(|(count, unit)| {
                    format!("{} × {}", wording.expr(count), spaced(&unit.text))
                });
                named(name, &joined(&["clock", &length.unwrap_or_default()], " · "))
            }
            Kind::Deck(deck) => self.deck(deck, doc),
            Kind::ListDeck(name, _) => named(name, "deck").source(source()),
            Kind::Hook(hook) => named(&hook.name, ""),
            Kind::Change(change) => self.change(change, doc),
            // These are for those who write rules, and say nothing to a player.
            Kind::Event(..) | Kind::Point(..) | Kind::Policy(..) => return None,
            Kind::Test(_) | Kind::Snapshot(_) | Kind::Conversion(_) | Kind::Broken(_) => {
                return None;
            }
        })
    }

    fn constants(&self, constants: &[Parameter], doc: &str) -> Option<Entry> {
        let mut table = Table::new(["", ""].map(Column::left));
        for name in
            constants.iter().map(|own| &own.name).filter(|name| self.in_force.contains(&name.span))
        {
            table.row([&heading(&name.text), self.wording.value(&name.text).unwrap_or_default()]);
        }
        match &table.rows[..] {
            [] => None,
            [only] => Some(Entry::new(&only[0], &only[1], doc)),
            _ => Some(Entry::new("Figures", "", doc).with([Item::Table(table)])),
        }
    }

    /// The fields of a record, a trait or a card that have something said of them.
    fn parts(&self, fields: &[Parameter]) -> Vec<Item> {
        let entry = |field: &Parameter| {
            let bounds = self.wording.bounds(field.ty.as_ref());
            Entry::new(heading(&field.name.text), bounds, &field.doc)
        };
        fields.iter().filter(|field| !field.doc.is_empty()).map(entry).map(Item::Entry).collect()
    }

    pub(super) fn field(&self, field: &Field, doc: &str) -> Entry {
        let (kind, start) = match field.kind {
            FieldKind::Attribute => ("attribute", "by default"),
            FieldKind::Skill => ("skill", "by default"),
            FieldKind::Track => ("track", "starts at"),
            FieldKind::Resource => ("resource", "starts at"),
            FieldKind::Timer => ("timer", ""),
            FieldKind::Field => ("", "by default"),
            FieldKind::State => ("", "at first"),
            FieldKind::Derived => ("", "="),
        };
        let kind =
            format!("{kind}{}", if field.names.len() > 1 && !kind.is_empty() { "s" } else { "" });
        let after = |words, name: &Option<Name>| {
            name.iter().map(|name| format!("{words} {}", spaced(&name.text))).collect::<String>()
        };
        let bounds = self.wording.bounds(field.ty.as_ref());
        let value = self.wording.phrase(start, field.value.as_ref());
        let kind = joined(&[&kind, &after("on", &field.on)], " ");
        let detail =
            joined(&[&kind, &bounds, &value, &after("refreshed every", &field.refresh)], " · ");
        Entry::new(field.names.iter().map(|name| heading(&name.text)).join(", "), detail, doc)
    }

    fn characteristic(&mut self, characteristic: &Characteristic, doc: &str) -> Entry {
        let mut facts =
            vec!["Characteristic".to_owned(), self.wording.bounds(Some(&characteristic.ty))];
        facts.extend(characteristic.starts.iter().filter_map(|start| {
            let value = self.wording.phrase("starts at", Some(&start.value));
            let guard = self.wording.condition(start.guard.as_ref())?;
            Some(joined(&[&value, &guard], " "))
        }));
        let levels = self.levels(&characteristic.levels);
        Entry::new(title(&characteristic.name.text), facts.join(" · "), doc)
            .with((!levels.rows.is_empty()).then_some(Item::Table(levels)))
            .with(self.items(&characteristic.members))
    }

    fn levels(&self, levels: &[Level]) -> Table {
        let mut table = Table::new(["Level", "Effects", "Notes"].map(Column::left));
        levels.iter().for_each(|level| table.row(self.level(level)));
        table
    }

    fn level(&self, level: &Level) -> [String; 3] {
        let end =
            level.to.as_ref().map_or("or more".into(), |to| self.wording.phrase("to", Some(to)));
        let traits = level.traits.iter().map(|own| format!("The trait “{}”", own.name.text));
        let effects = level.members.iter().filter_map(|member| {
            let (effect, guard) = match &member.kind {
                Kind::Modify(modify) => (self.adjustment(modify), &modify.guard),
                Kind::Reaction(it) => (self.doing(&trigger(it), &it.body), &it.guard),
                Kind::Step(it) => (self.doing(&self.stage(it), &it.body), &it.guard),
                _ => return None,
            };
            Some(joined(&[&effect, &self.wording.condition(guard.as_ref())?], " "))
        });
        let docs = [&level.doc]
            .into_iter()
            .chain(level.traits.iter().map(|own| &own.doc))
            .chain(level.members.iter().map(|own| &own.doc));
        [
            format!("{} {end}", self.wording.expr(&level.from)),
            traits.chain(effects).map(|effect| effect + ".").join(" "),
            joined(&docs.map(String::as_str).collect::<Vec<_>>(), " "),
        ]
    }

    /// When something happens, and its body on one line.
    fn doing(&self, when: &str, body: &ast::Block) -> String {
        let body = self.wording.source(body.span);
        let body = body.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(body);
        format!("{when}, `{}`", body.trim().lines().map(str::trim).join("; "))
    }

    fn stage(&self, step: &Step) -> String {
        let when =
            format!("{} {}{}", step.stage.words(), anyones(step.any), spaced(&step.rule.text));
        match &step.label {
            Some(label) => format!("{}, {when}", self.wording.expr(label)),
            None => capital(&when),
        }
    }

    fn adjustment(&self, modify: &Modify) -> String {
        let mut amount = self.wording.expr(&modify.amount);
        let how =
            match modify.adjustment {
                Adjustment::By if amount.parse::<i64>().is_ok() => {
                    if amount.starts_with(['+', '-']) { "" } else { "+" }
                }
                Adjustment::By
                    if matches!(modify.amount.kind, ExprKind::Unary(UnaryOp::Negate, _)) =>
                {
                    amount = amount.replacen(['-', '−'], "", 1);
                    "less "
                }
                Adjustment::By => "plus ",
                Adjustment::To => "becomes ",
                Adjustment::AtLeast => "is at least ",
                Adjustment::AtMost => "is at most ",
            };
        let point = heading(&format!("{}{}", anyones(modify.any), modify.point));
        let name = modify.label.iter().map(|label| format!("{}: ", self.wording.expr(label)));
        format!("{}{point} {how}{amount}", String::from_iter(name))
    }

    fn deck(&self, deck: &Deck, doc: &str) -> Entry {
        let effects = deck.effects.iter().filter(|effect| !effect.doc.is_empty());
        let card = |card: &Card| {
            let copies =
                card.copies.iter().map(|it| format!("{} in the deck", self.wording.expr(it)));
            let values = card.values.iter().map(|(name, value)| {
                format!("{}: {}", spaced(&name.text), self.wording.expr(value))
            });
            Entry::new(title(&card.name.text), copies.chain(values).join(" · "), &card.doc)
                .with(described_effects(card).map(Item::Text))
                .source(dedented(self.wording.source(card.span)))
        };
        let effect =
            |it: &ast::Effect| Item::Entry(Entry::new(heading(&it.name.text), "", &it.doc));
        Entry::new(title(&deck.name.text), "deck", doc)
            .with(self.parts(&deck.fields))
            .with(effects.map(effect))
            .with([Item::Cards(deck.cards.iter().map(card).collect())])
    }
}

/// The name that an override of this declaration would have.
fn overridable(declaration: &Declaration) -> Option<&str> {
    match &declaration.kind {
        Kind::Option(Parameter { name, .. })
        | Kind::Rule(ast::Rule { name, .. })
        | Kind::Table(ast::Table { name, .. }) => Some(&name.text),
        _ => None,
    }
}

/// An enum's values: a sentence, or a table if any of them is described.
fn members(values: &[Member]) -> Item {
    if values.iter().all(|value| value.doc.is_empty()) {
        let names = values.iter().map(|value| spaced(&value.name.text)).join(", ");
        return Item::Text(format!("{}.", capital(&names)));
    }
    let mut table = Table::new(["", ""].map(Column::left));
    values.iter().for_each(|value| table.row([heading(&value.name.text), value.doc.clone()]));
    Item::Table(table)
}

/// Each card, with what is said of it and of its effects.
fn cards(deck: &Deck) -> Table {
    let mut table = Table::new(["Card", "Effect"].map(Column::left));
    for card in &deck.cards {
        let said = [card.doc.clone()].into_iter().chain(described_effects(card)).join(" ");
        table.row([title(&card.name.text), said]);
    }
    table
}

fn described_effects(card: &Card) -> impl Iterator<Item = String> {
    let effects = card.effects.iter().filter(|(effect, _)| !effect.doc.is_empty());
    effects.map(|(effect, _)| format!("{}: {}", heading(&effect.name.text), effect.doc))
}

fn trigger(reaction: &Reaction) -> String {
    let words = match reaction.trigger {
        Trigger::Event => "On",
        Trigger::Change => "On a change in",
        Trigger::Tick => "Every",
    };
    format!("{words} {}{}", anyones(reaction.any), spaced(&reaction.name.text))
}

fn anyones(any: bool) -> &'static str {
    if any { "anyone’s " } else { "" }
}

/// A declaration's text, moved left as far as its last line can go.
fn dedented(text: &str) -> String {
    let last = text.lines().last().filter(|line| line.trim() == "}").unwrap_or_default();
    let indent = last.trim_end().trim_end_matches('}');
    text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).join("\n")
}
