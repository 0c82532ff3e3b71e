//! Finds what a `remove` takes.

use ast::{Keyword, Removal, Sort};

use super::Edit;
use super::parts::Part;
use super::resolve::{Meaning, Resolver};
use crate::core::ir::phrase;
use crate::lang::compile::prelude::*;

type Found<'a> = Result<Vec<&'a Part<'a>>, Diagnostic>;

impl<'a> Resolver<'a> {
    pub fn removal(&mut self, change: &'a Part, removal: &Removal) -> Meaning<'a> {
        let (name, layer) = (&change.name, change.around.layer);
        if (removal.sort, &*name.text) == (Sort::Declared(Keyword::Sheet), "character") {
            let error =
                problem!("Characters can't be removed").at(name.span, "every game has them");
            return Err(error.help("remove their fields one by one"));
        }
        if let (Sort::Declared(Keyword::Field(_)), Some(from)) = (removal.sort, &removal.from)
            && self.namesakes(&from.text).any(|it| it.sort == Sort::Declared(Keyword::Record))
        {
            return Err(problem!("A record's fields can't be removed one by one")
                .at(name.span, "the rules that make such a record give its fields by their places")
                .help(format!("write `remove record {from}`, and declare another")));
        }
        // The block of a sheet says where to look, as `from` does.
        let block = Some(change.around.sheet).filter(|sheet| *sheet != "character");
        let from = removal.from.clone().or(block.map(|sheet| Name::new(sheet, name.span)));
        let removal = &Removal { from, ..removal.clone() };
        let mut namesakes = self.named_by(change);
        namesakes.retain(|part| part.around.layer != layer);
        // What an interface asks for stays when a game's answer to it goes.
        let is_asked = |part: &&Part| self.stack.layers[part.around.layer].is_interface();
        if namesakes.iter().any(|it| it.sort == removal.sort && it.label.is_none() && !is_asked(it))
        {
            namesakes.retain(|part| !is_asked(part));
        }
        let found = Vec::from_iter(namesakes.iter().copied().filter(|it| it.sort == removal.sort));
        if found.is_empty() {
            return Err(self.absent(change, removal.sort));
        }
        let found = self.singled_out(change, removal, self.held(found, removal)?)?;

        let target = found[0];
        let is_games_own = |part: &&Part| {
            (part.sort, &part.label) == (target.sort, &None)
                && part.owner() == target.owner()
                && !self.knows(layer, part.around.layer)
                && !self.knows(part.around.layer, layer)
                && !is_asked(part)
        };
        if let Some(own) =
            self.namesakes(&name.text).find(is_games_own).filter(|_| is_asked(&target))
        {
            let game = self.layer_name(own.around.layer);
            return Err(problem!("`{game}` has a `{name}` of its own, which this can't remove")
                .at(name.span, "this takes out only the interface's default")
                .at(own.name.span, "and this would stay")
                .help(format!("remove it in a ruleset that extends `{game}`")));
        }
        let mut gone = found;
        gone.extend(namesakes.iter().filter(|part| goes_with(part.sort, removal.sort)));
        if has_parts(removal.sort) {
            let inherited = |it: &&Part| it.around.layer != layer && self.is_there(it, layer);
            gone.extend(self.parts.iter().filter(|it| it.is_inside(target)).filter(inherited));
        }
        for part in &gone {
            self.removals.entry(part.name.span).or_default().push((layer, name.span));
        }
        Ok((target, Edit::Remove(gone.iter().map(|part| part.name.clone()).collect())))
    }

    /// The sheet, block and ruleset that a part stands in, the nearest first.
    fn holders(&self, part: &Part<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        let block = part.around.block.map(|(_, name)| name);
        block.into_iter().chain([part.around.sheet, self.layer_name(part.around.layer)])
    }

    /// Those that stand in what the removal names after `from`.
    fn held(&self, mut found: Vec<&'a Part<'a>>, removal: &Removal) -> Found<'a> {
        let (Some(from), first) = (&removal.from, found[0]) else { return Ok(found) };
        let known = Vec::from_iter(found.iter().flat_map(|part| self.holders(part).next()));
        found.retain(|part| self.holders(part).any(|holder| holder == from.text));
        if found.is_empty() {
            return Err(problem!("`{from}` has no `{} {}`", first.sort.word(), first.name)
                .at(from.span, "it is not in this")
                .help(format!("it is in {}", listed(known.iter().dedup(), "and"))));
        }
        Ok(found)
    }

    /// Those that the removal means, by its label, unless it could mean several things.
    fn singled_out(&self, change: &Part, removal: &Removal, all: Vec<&'a Part<'a>>) -> Found<'a> {
        let (name, word) = (&change.name, removal.sort.word());
        let wanted = removal.label.as_ref().map_or(String::new(), |label| phrase(&label.text));
        let has_label = |part: &&Part| match (part.label.as_deref(), part.around.block) {
            // With no `as`, it is named after its characteristic.
            (Some(""), Some((_, block))) if key(block) == key(&wanted) => true,
            (label, _) => phrase(label.unwrap_or_default()) == wanted,
        };
        let found = Vec::from_iter(all.iter().copied().filter(has_label));
        let Some(first) = found.first() else { return Err(no_label(name, removal, &all)) };
        let is_other = |part: &&&Part| match first.label {
            Some(_) => removal.label.is_none() && removal.from.is_none(),
            None => part.owner() != first.owner(),
        };
        let Some(second) = found.iter().skip(1).find(is_other) else { return Ok(found) };
        let holders = found.iter().flat_map(|part| self.holders(part).next());
        let holders = listed(holders.sorted_unstable().dedup(), "or");
        Err(problem!("There is more than one `{word} {name}`")
            .at(name.span, "nothing says which goes")
            .at(first.name.span, "it could be this")
            .at(second.name.span, "or this")
            .help(format!("add `from` and {holders}, to remove all that are there")))
    }
}

/// The error for a removal whose `as`, or lack of one, fits none of these.
fn no_label(name: &Name, removal: &Removal, all: &[&Part]) -> Diagnostic {
    let word = removal.sort.word();
    let error = match &removal.label {
        Some(label) => {
            problem!("There is no `{word} {name}` called \"{label}\"").at(label.span, "")
        }
        None => problem!("Each `{word} {name}` has a name").at(name.span, "say which goes"),
    };
    let forms = all.iter().map(|part| format!("remove {}", part.title())).dedup();
    let labels = all.iter().filter_map(|part| part.label.as_ref()).filter(|it| !it.is_empty());
    let error = error.help(format!("write {}", listed(forms, "or")));
    match &removal.label {
        Some(label) => error.suggest(&label.text, labels),
        None => error,
    }
}

/// Whether a part of the same name overrides, or is overridden by, one of the sort that is removed.
fn goes_with(other: Sort, removed: Sort) -> bool {
    use Keyword::{Hook, Row, Rule, Sheet, Single, Table};
    let pairs = [(Row, Table), (Hook, Rule), (Rule, Hook), (Sheet, Single), (Single, Sheet)];
    pairs.iter().any(|&(a, b)| (other, removed) == (Sort::Declared(a), Sort::Declared(b)))
}

fn has_parts(sort: Sort) -> bool {
    use Keyword::{Characteristic, Deck, Enum, Sheet, Single};
    matches!(sort, Sort::Declared(Sheet | Single | Characteristic | Enum | Deck))
}
