//! Takes a ruleset apart into the things that a designer would name: this row, that option.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::settings::Setting;
use crate::core::diagnostic::{Sources, Span};
use crate::core::ir::{Bounds, Value};
use crate::lang::compile::Layer;
use crate::lang::syntax::ast::{self, Change, DeclarationKind as Is, ExprKind, Extension, Trigger};
use crate::lang::syntax::{MAX_DEPTH, TokenKind, canonical, printed, tokens};
use crate::session::Session;
use crate::session::cast::{Data, Mode, Schema, Writer};

/// One thing in the rules.
#[derive(Debug, Clone)]
pub struct Item {
    /// Its text, without comments, blank lines or extra spaces.
    pub lines: Vec<String>,
    /// Equal for items that mean the same.
    pub meaning: String,
    /// Parts of its meaning by which to know it again once it has changed, the surest first.
    pub marks: Vec<String>,
}

/// Items by what they are called. Several may share a name, as the rows of one table do.
#[derive(Debug, Default)]
pub struct Items {
    pub groups: Vec<Group>,
    pub places: FxHashMap<String, usize>,
}

#[derive(Debug)]
pub struct Group {
    /// As in "row of table `outcome`".
    pub name: String,
    /// Whether their order makes a difference.
    pub ordered: bool,
    pub items: Vec<Item>,
}

/// Everything in force at this table, other than tests and snapshots.
pub fn of(session: &Session) -> Items {
    let mut walk = Walk { sources: session.sources(), items: Items::default() };
    walk.settings(session);
    for layer in &session.ruleset().compiled().layers {
        // A table's own rows come before those that override them, in whichever file they stand.
        let (overrides, others): (Vec<_>, Vec<_>) =
            layer.declarations().partition(|it| it.overrides);
        others
            .into_iter()
            .chain(overrides)
            .for_each(|declaration| walk.declaration(declaration, "", layer));
    }
    walk.sheets(session);
    walk.items
}

impl Item {
    fn new(text: &str) -> Self {
        let (mut lines, mut end, mut depth) = (Vec::<String>::new(), 0, 0_usize);
        let mut on_new_line = true;
        for token in tokens(text) {
            let word = &text[token.bytes.clone()];
            on_new_line |= token.kind == TokenKind::Newline;
            if matches!(token.kind, TokenKind::Comment | TokenKind::Doc | TokenKind::Newline) {
                continue;
            }
            depth = depth.saturating_sub(matches!(word, ")" | "]" | "}").into());
            match lines.last_mut().filter(|_| !on_new_line) {
                Some(line) => line.extend([if end < token.bytes.start { " " } else { "" }, word]),
                None => lines.push("  ".repeat(depth.min(MAX_DEPTH)) + word),
            }
            depth += usize::from(matches!(word, "(" | "[" | "{"));
            (end, on_new_line) = (token.bytes.end, false);
        }
        Self { lines, meaning: canonical(text), marks: Vec::new() }
    }

    /// A row from a table's own file, written the same whatever that file's format.
    fn of_cells(row: &ast::Row) -> Self {
        fn shown(value: &ast::Expr) -> String {
            match &value.kind {
                ExprKind::Range(low, high) => {
                    [low, high].map(|end| end.as_deref().map(shown).unwrap_or_default()).join("..")
                }
                ExprKind::Int(number) => number.to_string(),
                ExprKind::Cell(words) => printed::number(words)
                    .filter(|_| !words.ends_with(')'))
                    .map_or(words.replace('\n', " "), |it| it.to_string()),
                _ => String::new(),
            }
        }
        let list = |values: &[ast::Expr], between, empty: &str| match values {
            [] => empty.to_owned(),
            _ => values.iter().map(shown).join(between),
        };
        let keys = Vec::from_iter(row.patterns.iter().map(|it| list(&it.alternatives, " | ", "_")));
        let keys = if keys.is_empty() { "else".into() } else { keys.join(", ") };
        let results = list(&row.results, ", ", "");
        Self {
            marks: vec![canonical(&keys), results.clone()],
            ..Self::plain(vec![format!("{keys} -> {results}")])
        }
    }

    /// An item that is not rules, and so means just what it says.
    fn plain(lines: Vec<String>) -> Self {
        Self { meaning: lines.join("\n"), lines, marks: Vec::new() }
    }
}

struct Walk<'a> {
    sources: &'a Sources,
    items: Items,
}

impl Walk<'_> {
    fn group(&mut self, name: String) -> &mut Group {
        let Items { groups, places } = &mut self.items;
        let place = *places.entry(name.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Group { name, ordered: false, items: Vec::new() });
        }
        &mut groups[place]
    }

    /// Sets the one item of this name. A later one overrides an earlier one.
    fn set(&mut self, name: String, item: Item) {
        self.group(name).items = vec![item];
    }

    /// Adds a reaction, a step or a modifier, which is known again by these `parts` of its text.
    fn listener(&mut self, name: String, ordered: bool, parts: &[Span], item: Item) {
        let marks = parts.iter().map(|&part| canonical(self.text(part))).collect();
        let group = self.group(name);
        group.ordered = ordered;
        group.items.push(Item { marks, ..item });
    }

    fn text(&self, span: Span) -> &str {
        self.sources.snippet(span)
    }

    /// The options' values and the policies in force.
    fn settings(&mut self, session: &Session) {
        for Setting { name, is_policy, value, bounds, .. } in session.settings() {
            let range = if bounds == Bounds::ANY { String::new() } else { format!(": {bounds}") };
            if !is_policy {
                let line = format!("{name}{range} = {value}");
                self.set(format!("option `{name}`"), Item::plain(vec![line]));
            } else if value == Value::Bool(true) {
                self.group("policy in force".into()).items.push(Item::plain(vec![name.into()]));
            }
        }
    }

    /// The cast, since a change there moves the odds too.
    fn sheets(&mut self, session: &Session) {
        let schema = Schema::new(session.ruleset().compiled());
        for sheet in
            Writer::new(&schema, &mut session.world.clone(), Mode::Cast).sheets(&session.given)
        {
            let Data::Table(keys) = sheet.node.data else { continue };
            let lines = keys.iter().flat_map(|entry| match &entry.node.data {
                Data::Table(inside) => inside
                    .iter()
                    .map(|own| format!("{}.{} = {}", entry.name, own.name, own.node.to_toml()))
                    .collect(),
                _ => vec![format!("{} = {}", entry.name, entry.node.to_toml())],
            });
            self.set(format!("`{}` in the cast", sheet.name), Item::plain(lines.collect()));
        }
    }

    /// `within` is empty, or as in " of `block`".
    fn declaration(&mut self, declaration: &ast::Declaration, within: &str, layer: &Layer) {
        let whole = self.text(declaration.span);
        let whole =
            if declaration.overrides { whole.trim_start_matches("override") } else { whole };
        let whole = Item::new(whole);
        let called = |word: &str, name: &ast::Name| format!("{word} `{}`{within}", name.text);
        match &declaration.kind {
            Is::Option(_) | Is::Test(_) | Is::Snapshot(_) | Is::Broken(_) => {}
            Is::Const(constants) => constants.iter().for_each(|constant| {
                let value = constant.default.as_ref().map_or("", |value| self.text(value.span));
                let line = format!("{} = {value}", constant.name.text);
                self.set(called("constant", &constant.name), Item::new(&line));
            }),
            Is::Rule(rule) if declaration.overrides && whole.meaning.contains("inherited (") => {
                self.group(called("override of rule", &rule.name)).items.push(whole);
            }
            Is::Rule(rule) => self.set(called("rule", &rule.name), whole),
            Is::Table(table) => {
                let up_to = |end| self.text(Span { end, ..table.name.span });
                let (heading, rows) = if let Some(file) = &table.file {
                    let heading = up_to(file.span.start).trim_end().trim_end_matches("from");
                    (heading, table.rows.iter().map(Item::of_cells).collect())
                } else {
                    let end = table.rows.first().map_or(declaration.span.end, |row| row.span.start);
                    let text = up_to(end);
                    let heading = text.rsplit_once('{').map_or(text, |(heading, _)| heading);
                    (heading, table.rows.iter().map(|row| self.row(row)).collect())
                };
                self.set(called("table", &table.name), Item::new(heading));
                self.group(format!("row of table `{}`", table.name.text)).items = rows;
            }
            Is::Rows(table, rows) => rows.iter().for_each(|row| self.override_row(table, row)),
            Is::Sheet { name, members, .. } => self.members(members, name, layer),
            Is::Field(field) => self.fields(field, within),
            Is::Characteristic(characteristic) => {
                self.characteristic(characteristic, within, layer)
            }
            Is::Reaction(reaction) => {
                let word = match reaction.trigger {
                    Trigger::Event => "on",
                    Trigger::Change => "on change",
                    Trigger::Tick => "every",
                };
                let label = reaction.label.iter().map(|label| label.span);
                let guard = reaction.guard.iter().map(|guard| guard.span);
                let parts = label.chain(guard).chain([reaction.body.span]).collect_vec();
                let name = format!("reaction `{word} {}`{within}", reaction.name.text);
                self.listener(name, true, &parts, whole);
            }
            Is::Step(step) => {
                let parts = step.label.iter().chain(&step.guard).map(|part| part.span);
                let name = format!("step `{} {}`{within}", step.stage.words(), step.rule);
                self.listener(name, true, &parts.chain([step.body.span]).collect_vec(), whole);
            }
            Is::Modify(modify) => {
                let parts = modify.label.iter().chain(&modify.guard).map(|part| part.span);
                // Of those that replace a value, the last wins.
                let replaces = modify.adjustment == ast::Adjustment::To;
                let word = if replaces { "replacement of" } else { "modifier on" };
                self.listener(called(word, &modify.point), replaces, &parts.collect_vec(), whole);
            }
            Is::Deck(deck) => {
                let parts = deck.fields.iter().map(|field| field.span);
                let parts = parts.chain(deck.effects.iter().map(|effect| {
                    let name = effect.name.span;
                    effect.parameters.last().map_or(name, |last| name.to(last.span))
                }));
                let text = parts.map(|span| self.text(span)).join("\n");
                self.set(called("deck", &deck.name), Item::new(&text));
                deck.cards.iter().for_each(|card| {
                    self.set(format!("card `{}`", card.name), Item::new(self.text(card.span)))
                });
            }
            Is::Hook(hook) => {
                self.set(called("hook", &hook.name), whole);
                let script = layer.scripts.get(&hook.file.text).map_or("", |(_, script)| script);
                self.set(format!("script `{}`", hook.file.text), Item::new(script));
            }
            Is::Conversion(conversion) => {
                let kind = conversion.kind.as_ref().map(|kind| kind.text.clone());
                let item = Item { marks: vec![kind.unwrap_or_default()], ..whole };
                self.group(called("conversion from", &conversion.from.name)).items.push(item);
            }
            Is::MadeUpSkills(_) => self.set(format!("made-up skills{within}"), whole),
            Is::Enum(name, values) => {
                let values = values.iter().map(|value| &value.name.text).join(", ");
                self.set(called("enum", name), Item::new(&format!("enum {name} {{ {values} }}")));
            }
            Is::Record(name, _) => self.set(called("record", name), whole),
            Is::Trait(kind) => self.set(called("kind of trait", &kind.name), whole),
            Is::Event(name, _) => self.set(called("event", name), whole),
            Is::Point(name, _) => self.set(called("modifier", name), whole),
            Is::Policy(name, _) => self.set(called("policy", name), whole),
            Is::Clock(name, _) => self.set(called("clock", name), whole),
            Is::ListDeck(name, _) => self.set(called("deck", name), whole),
            Is::Change(Change::Extend(name, Extension::ListDeck(_))) => {
                self.group(called("addition to deck", name)).items.push(whole);
            }
            Is::Change(Change::Extend(name, Extension::Record(new) | Extension::Trait(new))) => {
                for field in new {
                    let item = Item::new(self.text(field.span));
                    self.set(format!("field `{}` of `{name}`", field.name), item);
                }
            }
            // The others show in what they have changed.
            Is::Change(_) => {}
        }
    }

    fn members(&mut self, members: &[ast::Declaration], block: &ast::Name, layer: &Layer) {
        members
            .iter()
            .for_each(|member| self.declaration(member, &format!(" of `{}`", block.text), layer));
    }

    fn row(&self, row: &ast::Row) -> Item {
        let parts = [row.key_span, Span { start: row.key_span.end, ..row.span }];
        Item {
            marks: parts.map(|part| canonical(self.text(part))).into(),
            ..Item::new(self.text(row.span))
        }
    }

    /// A row with the very pattern of one in the table takes its place.
    fn override_row(&mut self, table: &ast::Name, row: &ast::Row) {
        let row = self.row(row);
        let rows = &mut self.group(format!("row of table `{}`", table.text)).items;
        match rows.iter_mut().find(|own| own.marks[0] == row.marks[0]) {
            Some(own) => *own = row,
            None => self.group(format!("overriding row of table `{}`", table.text)).items.push(row),
        }
    }

    /// Each name of `attribute a, b: 1..6 = 3` is an item of its own.
    fn fields(&mut self, field: &ast::Field, within: &str) {
        let word = field.kind.word();
        let clauses = [
            (": ", field.ty.as_ref().map(|it| it.span)),
            (" = ", field.value.as_ref().map(|it| it.span)),
            (" on ", field.on.as_ref().map(|it| it.span)),
            (", refresh every ", field.refresh.as_ref().map(|it| it.span)),
        ];
        let clause = |(words, span): (&str, Option<Span>)| Some([words, self.text(span?)].concat());
        let rest: String = clauses.into_iter().filter_map(clause).collect();
        for name in &field.names {
            let (called, item) =
                (format!("{word} `{}`", name.text), Item::new(&format!("{}{rest}", name.text)));
            self.set(if within == " of `character`" { called } else { called + within }, item);
        }
    }

    /// What is in force between a level's braces, on one line if it is written on one.
    fn level_body(&self, level: &ast::Level) -> String {
        let traits = level.traits.iter().map(|it| (it.name.span, "trait "));
        let parts = traits.chain(level.members.iter().map(|it| (it.span, ""))).sorted_unstable();
        let mut parts = parts.map(|(span, word)| [word, self.text(span)].concat());
        let (edge, gap) =
            if self.text(level.span).contains('\n') { ("\n", "\n") } else { (" ", "; ") };
        format!("{{{edge}{}{edge}}}", parts.join(gap))
    }

    fn characteristic(
        &mut self,
        characteristic: &ast::Characteristic,
        within: &str,
        layer: &Layer,
    ) {
        let ast::Characteristic { name, ty, starts, levels, members } = characteristic;
        let starts = starts.iter().map(|start| self.text(start.span).to_owned());
        let heading =
            [format!("{name}: {}", self.text(ty.span))].into_iter().chain(starts).join("\n");
        let within = if within == " of `character`" { "" } else { within };
        self.set(format!("characteristic `{name}`{within}"), Item::new(&heading));
        for level in levels {
            let range = level.to.as_ref().map_or(level.from.span, |to| level.from.span.to(to.span));
            let (range, body) = (self.text(range), self.level_body(level));
            let marks = [range, &body].map(canonical).into();
            let level = Item { marks, ..Item::new(&format!("from {range} {body}")) };
            self.group(format!("level of `{name}`{within}")).items.push(level);
        }
        self.members(members, name, layer);
    }
}
