//! A game's party and its log, as text.

use itertools::{Itertools, chain};

use super::document::Ink;
use super::{Column, Style, Table, explanation, one_line};
use crate::core::diagnostic::counted;
use crate::core::ir::spaced;
use crate::session::game::Logged;
use crate::session::party::{Gauge, Glance};

/// A row for each sheet and a column for each gauge, and then the time that has passed.
pub fn party(party: &[Glance], elapsed: &[(String, u64)], style: &Style) -> String {
    if party.is_empty() {
        return "No one is at the table\n".into();
    }
    // The fullest sheet sets the order of the columns.
    let fullest = party.iter().rev().max_by_key(|it| it.gauges.len());
    let gauges = chain(fullest, party).flat_map(|it| &it.gauges);
    let names = gauges.map(|it| &it.name).unique().collect_vec();
    let gauges = names.iter().map(|name| Column::right(spaced(name)));
    let mut table = Table::new(chain!([Column::left("")], gauges, [Column::left("")]));
    for Glance { name, gauges, conditions, .. } in party {
        let reading = |name: &&String| match gauges.iter().find(|it| it.name == **name) {
            Some(Gauge { value, most: Some(most), .. }) => format!("{value}/{most}"),
            Some(Gauge { value, .. }) => value.to_string(),
            None => String::new(),
        };
        table.row(chain!([name.clone()], names.iter().map(reading), [conditions.join("; ")]));
    }
    match elapsed.iter().map(|(clock, ticks)| counted(*ticks, &spaced(clock))).join(", ") {
        passed if passed.is_empty() => table.text(style.colour),
        passed => format!("{}\nTime passed: {}\n", table.text(style.colour), one_line(&passed)),
    }
}

/// Each entry, with its explanation and its result under it.
pub fn log(log: &[Logged], style: &Style) -> String {
    if log.is_empty() {
        return "Nothing has happened yet\n".into();
    }
    let written = |Logged { number, entry, steps, result, .. }: &Logged| {
        let heading = format!("{number}. {}", one_line(entry));
        let result = result.iter().map(|result| format!("= {}\n", one_line(result)));
        let body = explanation(steps) + &*String::from_iter(result);
        let body = String::from_iter(body.lines().map(|line| format!("   {line}\n")));
        format!("{}\n{body}", Ink::Strong.when(style.colour).paint(&heading))
    };
    log.iter().map(written).collect()
}
