//! Compares a script's values as the rules compare theirs.
//!
//! rhai calls values of unlike types unequal, and orders an enum's names by the alphabet. Here the
//! values to be compared are first turned into the language's own, all together, so that a name in
//! quotes takes its type from the others.

use rhai::{Dynamic, Map};

use super::convert::{Sheet, Values};
use super::fuel;
use super::halt::Halt;
use crate::core::ir::{Type, Value};

/// What is asked of the values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equality,
    Order,
}

#[derive(PartialEq, Eq)]
enum Sort {
    Int,
    Bool,
    Sheet,
    Text,
    Record,
    List,
}

fn sort(value: &Dynamic) -> Sort {
    match value {
        _ if value.is_int() => Sort::Int,
        _ if value.is_bool() => Sort::Bool,
        _ if value.is::<Sheet>() => Sort::Sheet,
        _ if value.is_string() || value.is_char() => Sort::Text,
        _ if value.is_map() => Sort::Record,
        _ => Sort::List,
    }
}

impl Values {
    /// For each of these values, one that compares as it would in the rules.
    pub fn keys(&mut self, values: &[&Dynamic], relation: Relation) -> Result<Vec<Value>, Halt> {
        fuel::charge(values.len() / 4);
        let present: Vec<_> = values.iter().copied().filter(|it| !it.is_unit()).collect();
        let Some(first) = present.first() else { return Ok(vec![Value::None; values.len()]) };
        if let Some(other) = present.iter().find(|it| sort(it) != sort(first)) {
            return Err(self.unlike(first, other));
        }
        let each = present.iter();
        let keys: Vec<Value> = match sort(first) {
            Sort::Int => each.filter_map(|it| it.as_int().ok()).map(Value::Int).collect(),
            Sort::Bool => each.filter_map(|it| it.as_bool().ok()).map(Value::Bool).collect(),
            Sort::Sheet => each.map(|it| Value::Int(it.clone_cast::<Sheet>().word)).collect(),
            Sort::Text => self.names(&present, relation)?,
            Sort::Record => self.records(&present, relation)?,
            Sort::List => {
                let lists = each.map(|it| self.items(it)).collect::<Result<Vec<_>, _>>()?;
                self.part_by_part(&lists, relation)?
            }
        };
        let mut keys = keys.into_iter();
        let key = |it: &&Dynamic| if it.is_unit() { None } else { keys.next() };
        Ok(values.iter().map(key).map(|key| key.unwrap_or(Value::None)).collect())
    }

    fn unlike(&self, a: &Dynamic, b: &Dynamic) -> Halt {
        format!("{} can't be compared with {}", self.quoted(a), self.quoted(b)).into()
    }

    fn names(&mut self, texts: &[&Dynamic], relation: Relation) -> Result<Vec<Value>, Halt> {
        let mut typed = texts.iter().filter_map(|it| Some((it, self.origin(it)?)));
        let from_rules = typed.clone().next().is_some();
        let plain = |text: &&Dynamic| Value::Text(text.to_string().into());
        let Some((first, ty)) = typed.find(|(_, ty)| **ty != Type::Text) else {
            let ranks = (!from_rules && relation == Relation::Order).then(|| self.ranks(texts));
            return Ok(ranks.transpose()?.flatten().unwrap_or(texts.iter().map(plain).collect()));
        };
        if let Some((other, _)) = typed.find(|(_, its)| **its != Type::Text && *its != ty) {
            return Err(self.unlike(first, other));
        }
        let ty = ty.clone();
        let key = |text: &&Dynamic| {
            let word = self.word(text, &ty)?;
            Ok(if ty == Type::Dice {
                self.heap.dice_key(word)
            } else {
                self.heap.value(word, &ty, &[])
            })
        };
        texts.iter().map(key).collect()
    }

    /// The order of names that the script wrote itself, if an enum that it deals in has them all.
    fn ranks(&self, names: &[&Dynamic]) -> Result<Option<Vec<Value>>, Halt> {
        let mut orders = self.types.iter().filter_map(|ty| {
            let Type::Enum(def) = ty else { return None };
            let place = |name: &&Dynamic| def.values.iter().position(|it| **it == name.to_string());
            let ranks = names.iter().map(place).collect::<Option<Vec<_>>>()?;
            let mut order = Vec::from_iter(0..ranks.len());
            order.sort_by_key(|&n| ranks[n]);
            Some((&def.name, order, ranks))
        });
        let Some((one, order, ranks)) = orders.next() else { return Ok(None) };
        match orders.find(|other| other.1 != order) {
            Some((other, ..)) => {
                Err(format!("`{one}` and `{other}` put these names in different orders").into())
            }
            None => Ok(Some(ranks.into_iter().map(|rank| Value::Int(rank as i64)).collect())),
        }
    }

    /// A field that is left out is `none`.
    fn records(&mut self, records: &[&Dynamic], relation: Relation) -> Result<Vec<Value>, Halt> {
        let maps: Vec<Map> = records.iter().map(|it| it.clone_cast()).collect();
        let names = match self.fields(&Vec::from_iter(&maps)) {
            Ok(names) => names,
            Err(names) => match maps.iter().position(|map| map.len() < names.len()) {
                Some(n) => return Err(self.unlike(records[0], records[n.max(1)])),
                None if relation == Relation::Equality => names,
                None => return Err("only the rules' own records have an order".to_owned().into()),
            },
        };
        let parts = |map: &Map| {
            names.iter().map(|&name| map.get(name).cloned().unwrap_or_default()).collect()
        };
        self.part_by_part(&Vec::from_iter(maps.iter().map(parts)), relation)
    }

    /// Any list may be a tuple, so each place has a type of its own.
    fn part_by_part(
        &mut self,
        lists: &[Vec<Dynamic>],
        relation: Relation,
    ) -> Result<Vec<Value>, Halt> {
        let mut keys = vec![Vec::new(); lists.len()];
        for place in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
            fuel::charge(lists.len() / 4);
            let (owners, parts): (Vec<_>, Vec<_>) = keys
                .iter_mut()
                .zip(lists)
                .filter_map(|(key, it)| Some((key, it.get(place)?)))
                .unzip();
            for (owner, key) in owners.into_iter().zip(self.keys(&parts, relation)?) {
                owner.push(key);
            }
        }
        Ok(keys.into_iter().map(Value::List).collect())
    }
}
