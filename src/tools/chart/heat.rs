//! Heat maps: a figure for each pair of values of two swept names.

use std::collections::BTreeMap;

use super::canvas::{Anchor, Area, Canvas, MUTED, fill, fitted, on_top_of, width_of};
use super::colour::Colour;
use super::frame::{LINE, Scale, label};
use super::plot::{Plot, Unit};
use crate::session::Axis;

/// Past this many cells, cells of one colour are drawn together, and have no tips.
const MARKED_CELLS: usize = 1_000;
/// How many colours the key shows.
const KEY_STEPS: u32 = 32;
/// Cells have no figures in them if any would be smaller than this.
const SMALLEST_TEXT: f64 = 8.0;

/// The height that a map with these rows looks best at.
pub fn height(rows: &Axis) -> f64 {
    (rows.values.len() as f64 * 24.0).clamp(72.0, 400.0) + 3.0 * LINE + 14.0
}

/// The figures that the colours run between.
fn scale(unit: Unit, (low, high): (f64, f64)) -> Scale {
    match unit {
        Unit::Chance => Scale::covering(0.0, if high > 0.0 { high } else { 1.0 }),
        Unit::Number => Scale::covering(low, high),
        Unit::ChanceShift | Unit::NumberShift => {
            let most = low.abs().max(high).max(0.001);
            Scale::covering(-most, most)
        }
    }
}

fn colour(unit: Unit, place: f64) -> Colour {
    match unit {
        Unit::Chance | Unit::Number => Colour::rising(place),
        Unit::ChanceShift | Unit::NumberShift => Colour::shifting(place),
    }
}

pub fn draw(canvas: &mut Canvas, plot: &Plot, rows: &Axis, extent: (f64, f64), outer: Area) {
    let scale = scale(plot.unit, extent);
    let (left, top) = (rows.widest().min(outer.width / 3.0) + 12.0, LINE + 8.0);
    let (width, height) = (outer.width - left, outer.height - top - 2.0 * LINE);
    let area = Area { x: outer.x + left, y: outer.y + top, width, height };
    let width = area.width / plot.axis.values.len() as f64;
    let height = area.height / rows.values.len() as f64;
    let name = fitted(&rows.name, outer.width - 230.0);
    canvas.text((outer.x, outer.y + LINE / 2.0), Anchor::Start, MUTED, &name);
    for (n, value) in rows.labelled(height, 14.0) {
        let at = (area.x - 7.0, area.y + (n as f64 + 0.5) * height);
        canvas.text(at, Anchor::End, "", &fitted(&label(value), left - 11.0));
    }
    plot.axis.draw_below(canvas, area);
    draw_key(canvas, plot.unit, scale, outer);

    let marked = plot.axis.values.len() * rows.values.len() <= MARKED_CELLS;
    let shown = |figure| plot.unit.show(figure, 0).replace('%', "");
    let size = |text: &str| (11.5 * (width - 1.0) / width_of(text)).floor().min(10.0);
    let figures = || plot.series.iter().flat_map(|row| row.figures.iter().flatten());
    let worded =
        marked && height >= 13.0 && figures().all(|&figure| size(&shown(figure)) >= SMALLEST_TEXT);
    let mut by_colour = BTreeMap::<Colour, String>::new();
    for (n, row) in plot.series.iter().enumerate() {
        for (at, (value, figure)) in plot.axis.values.iter().zip(&row.figures).enumerate() {
            let Some(figure) = *figure else { continue };
            let (x, y) = (area.x + at as f64 * width, area.y + n as f64 * height);
            let colour = colour(plot.unit, scale.place(figure));
            if !marked {
                // Cells overlap a little, so that no seams show.
                let cell = Area { x, y, width: width + 0.5, height: height + 0.5 };
                *by_colour.entry(colour).or_default() += &cell.outline();
                continue;
            }
            let gap = if width.min(height) > 6.0 { 1.0 } else { 0.0 };
            let cell = Area { x, y, width: width - gap, height: height - gap };
            canvas.block(cell, colour, &plot.tip(row, &value.to_string(), figure));
            if worded {
                let style = on_top_of(colour, size(&shown(figure)));
                let middle = (x + cell.width / 2.0, y + cell.height / 2.0);
                canvas.text(middle, Anchor::Middle, &style, &shown(figure));
            }
        }
    }
    for (colour, cells) in by_colour {
        canvas.path(&cells, &fill(colour), "");
    }
}

/// The run of colours, with the figures at its ends, at the top right.
fn draw_key(canvas: &mut Canvas, unit: Unit, scale: Scale, outer: Area) {
    let (high, y, step) = (unit.tick(scale.high), outer.y + LINE / 2.0, 4.0);
    let start = outer.right() - width_of(&high) - 14.0 - step * f64::from(KEY_STEPS);
    for n in 0..KEY_STEPS {
        let block =
            Area { x: start + f64::from(n) * step, y: y - 5.0, width: step + 0.5, height: 10.0 };
        canvas.block(block, colour(unit, f64::from(n) / f64::from(KEY_STEPS - 1)), "");
    }
    canvas.text((start - 6.0, y), Anchor::End, MUTED, &unit.tick(scale.low));
    canvas.text((outer.right(), y), Anchor::End, MUTED, &high);
}
