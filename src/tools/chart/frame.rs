//! Scales, axes and legends: what stands around a plot's marks.

use super::canvas::{Anchor, Area, Canvas, DASHED, MUTED, fitted, through, width_of};
use super::colour::Colour;
use super::plot::Unit;
use crate::core::ir::Value;
use crate::session::Axis;
use crate::tools::report::number::round_step;

/// The height of a line of text.
pub const LINE: f64 = 18.0;
/// The room that a label may take before it is cut short.
pub const LABEL_ROOM: f64 = 190.0;

/// The least space between two labels of an axis.
pub const LABEL_GAP: f64 = 12.0;

/// A run of figures that starts and ends on round ones.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    step: f64,
}

impl Scale {
    /// From no chance to certainty.
    pub const CHANCE: Scale = Scale { low: 0.0, high: 1.0, step: 0.25 };

    pub fn covering(low: f64, high: f64) -> Scale {
        let pad = if high - low > 1e-12 * high.abs() { 0.0 } else { (high.abs() / 10.0).max(1.0) };
        let step = round_step((high + pad - low) / 5.0);
        let (first, last) = ((low / step + 1e-9).floor(), ((high + pad) / step - 1e-9).ceil());
        Scale { low: first * step, high: last * step, step }
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn place(self, figure: f64) -> f64 {
        (figure - self.low) / (self.high - self.low)
    }

    pub fn ticks(self) -> impl Iterator<Item = f64> {
        let steps = ((self.high - self.low) / self.step).round() as u32;
        (0..=steps).map(move |n| self.low + f64::from(n) * self.step)
    }
}

/// The part of a plot that its marks go in.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub area: Area,
    pub scale: Scale,
}

impl Frame {
    /// Draws a scale up the left of `outer` with rules across it, and leaves room below for an axis.
    pub fn draw(canvas: &mut Canvas, outer: Area, scale: Scale, unit: Unit) -> Frame {
        let left = scale.ticks().map(|tick| width_of(&unit.tick(tick))).fold(0.0, f64::max) + 12.0;
        let area = Area {
            x: outer.x + left,
            y: outer.y + 12.0,
            width: outer.width - left,
            height: outer.height - 12.0 - 2.0 * LINE,
        };
        let frame = Frame { area, scale };
        for tick in scale.ticks() {
            let y = frame.y(tick);
            canvas.rule((area.x, y), (area.right(), y), if tick == scale.low { 0.5 } else { 0.12 });
            canvas.text((area.x - 7.0, y), Anchor::End, MUTED, &unit.tick(tick));
        }
        frame
    }

    pub fn y(self, figure: f64) -> f64 {
        self.area.bottom() - self.scale.place(figure) * self.area.height
    }
}

/// A value as an axis or a legend names it.
pub fn label(value: &Value) -> String {
    fitted(&value.to_string(), LABEL_ROOM)
}

impl Axis {
    /// The width of its widest label.
    pub(super) fn widest(&self) -> f64 {
        let numbers = self.values.iter().all(|value| matches!(value, Value::Int(_)));
        let width = |value| width_of(&label(value));
        match (numbers, self.values.first(), self.values.last()) {
            (true, Some(first), Some(last)) => width(first).max(width(last)),
            _ => self.values.iter().map(width).fold(0.0, f64::max),
        }
    }

    /// The values to label when each has `slot` pixels and a label needs `needed`: round numbers
    /// where there are any.
    pub(super) fn labelled(&self, slot: f64, needed: f64) -> impl Iterator<Item = (usize, &Value)> {
        let every = round_step((needed / slot).max(1.0)) as usize;
        let round = match self.values[..] {
            [Value::Int(first), Value::Int(second), ..] => {
                second.saturating_sub(first).saturating_mul(every as i64)
            }
            _ => 0,
        };
        let is_round =
            |value: &Value| matches!(value, Value::Int(n) if n.checked_rem(round) == Some(0));
        let first = self.values.iter().take(every).position(is_round).unwrap_or(0);
        self.values.iter().enumerate().skip(first).step_by(every)
    }

    /// Draws it under `area`, with each value in the middle of an equal share of the width.
    pub(super) fn draw_below(&self, canvas: &mut Canvas, area: Area) {
        let slot = area.width / self.values.len() as f64;
        for (n, value) in self.labelled(slot, self.widest() + LABEL_GAP) {
            let x = area.x + (n as f64 + 0.5) * slot;
            canvas.text((x, area.bottom() + 12.0), Anchor::Middle, "", &label(value));
        }
        if !self.name.is_empty() {
            let at = (area.x + area.width / 2.0, area.bottom() + 12.0 + LINE);
            canvas.text(at, Anchor::Middle, MUTED, &fitted(&self.name, area.width));
        }
    }
}

/// Draws names beside their colours from the top left of `area`, and gives the area that is left.
/// A name with no colour is that of the outline.
pub fn legend(canvas: &mut Canvas, area: Area, entries: &[(&str, Option<Colour>)]) -> Area {
    let (mut x, mut y) = (area.x, area.y + LINE / 2.0);
    for &(name, colour) in entries {
        let name = fitted(name, LABEL_ROOM);
        let width = width_of(&name) + 30.0;
        if x > area.x && x + width > area.right() + 12.0 {
            (x, y) = (area.x, y + LINE);
        }
        match colour {
            Some(colour) => {
                canvas.block(Area { x, y: y - 6.0, width: 12.0, height: 12.0 }, colour, "")
            }
            None => canvas.path(&through([(x, y), (x + 12.0, y)]), DASHED, ""),
        }
        canvas.text((x + 17.0, y), Anchor::Start, "", &name);
        x += width;
    }
    let used = y + LINE / 2.0 + 2.0 - area.y;
    Area { y: area.y + used, height: area.height - used, ..area }
}
