//! Bars: upright where their labels fit beneath them, and lying down where they don't.

use super::canvas::{Anchor, Area, Canvas, DASHED, MUTED, escape, fill, through, width_of};
use super::colour::Colour;
use super::frame::{Frame, LABEL_GAP, LINE, Scale, label};
use super::plot::{Plot, Series};
use crate::core::ir::Value;

/// The height of the bars of one value, when they lie down.
fn row_height(plot: &Plot) -> f64 {
    8.0 + 14.0 * plot.current().count() as f64
}

/// The height that the bars need, if they have to lie down in this width.
pub fn height_lying(plot: &Plot, width: f64) -> Option<f64> {
    let values = &plot.axis.values;
    let numbers = values.iter().all(|value| matches!(value, Value::Int(_)));
    let fit = (plot.axis.widest() + LABEL_GAP) * values.len() as f64 <= width - 60.0;
    (!numbers && !fit).then(|| row_height(plot) * values.len() as f64 + 2.0 * LINE)
}

/// One bar.
struct Bar<'a> {
    /// Which of the axis's values it stands at.
    at: f64,
    /// Where it starts in its value's group, and how much of the group it takes, from 0 to 1.
    start: f64,
    share: f64,
    figure: f64,
    series: &'a Series,
    colour: Colour,
    tip: String,
}

impl Bar<'_> {
    fn draw(&self, canvas: &mut Canvas, area: Area) {
        match self.series.earlier {
            true => canvas.path(&area.outline(), DASHED, &self.tip),
            false => {
                let story = self.series.stories.get(self.at as usize);
                let story =
                    story.map(|it| format!(r#" data-story="{}""#, escape(it))).unwrap_or_default();
                canvas.path(&area.outline(), &format!("{}{story}", fill(self.colour)), &self.tip)
            }
        }
    }
}

/// Every bar, with the earlier version's last so that their outlines show.
fn bars(plot: &Plot) -> Vec<Bar<'_>> {
    let mut bars = Vec::new();
    for group in [Vec::from_iter(plot.current()), Vec::from_iter(plot.earlier())] {
        let share = 1.0 / group.len() as f64;
        for (n, series) in group.into_iter().enumerate() {
            for (at, (value, figure)) in plot.axis.values.iter().zip(&series.figures).enumerate() {
                let Some(figure) = *figure else { continue };
                let tip = plot.tip(series, &value.to_string(), figure);
                let (at, start, colour) = (at as f64, n as f64 * share, Colour::distinct(n));
                bars.push(Bar { at, start, share, figure, series, colour, tip });
            }
        }
    }
    bars
}

pub fn draw(canvas: &mut Canvas, plot: &Plot, area: Area) {
    let highest = plot.extent().map_or(1.0, |(_, highest)| highest);
    match height_lying(plot, area.width) {
        Some(_) => draw_lying(canvas, plot, area, highest),
        None => draw_upright(canvas, plot, area, highest),
    }
}

fn draw_upright(canvas: &mut Canvas, plot: &Plot, area: Area, highest: f64) {
    // The tallest bar's label needs room above the scale.
    let area = Area { y: area.y + 6.0, height: area.height - 6.0, ..area };
    let frame = Frame::draw(canvas, area, Scale::covering(0.0, highest), plot.unit);
    plot.axis.draw_below(canvas, frame.area);
    let slot = frame.area.width / plot.axis.values.len() as f64;
    if slot < 4.5 * plot.series.len() as f64 {
        return draw_skylines(canvas, plot, frame, slot);
    }
    let group = (slot * 0.82).min(110.0);
    let bars = bars(plot);
    let shown = |bar: &Bar, places| caption(plot, bar, places);
    let fit = |&places: &usize| {
        bars.iter().all(|bar| {
            width_of(&shown(bar, places)) * 0.9
                <= if bar.share < 1.0 { group * bar.share } else { slot }
        })
    };
    let places = [1, 0].into_iter().find(fit);
    for bar in &bars {
        let x = frame.area.x + (bar.at + 0.5) * slot + (bar.start - 0.5) * group;
        let height = (frame.area.bottom() - frame.y(bar.figure)).max(0.6);
        let area = Area { x, y: frame.area.bottom() - height, width: group * bar.share, height };
        bar.draw(canvas, area);
        if let Some(places) = places.filter(|_| !bar.series.earlier) {
            let at = (x + area.width / 2.0, frame.y(reach(plot, bar)) - 9.0);
            canvas.text(at, Anchor::Middle, r#"font-size="11""#, &shown(bar, places));
        }
    }
}

/// A bar's figure, after the earlier version's if that reads differently.
fn caption(plot: &Plot, bar: &Bar, places: usize) -> String {
    let now = plot.unit.show(bar.figure, places);
    let earlier = plot.earlier().next().map(|it| it.figures[bar.at as usize].unwrap_or(0.0));
    match earlier.map(|figure| plot.unit.show(figure, places)) {
        Some(before) if before != now => format!("{before} → {now}"),
        _ => now,
    }
}

/// How far a bar or the earlier version's reaches, so that a label clears both.
fn reach(plot: &Plot, bar: &Bar) -> f64 {
    plot.earlier().filter_map(|series| series.figures[bar.at as usize]).fold(bar.figure, f64::max)
}

/// Bars that are too thin to stand side by side: only the line of their tops.
fn draw_skylines(canvas: &mut Canvas, plot: &Plot, frame: Frame, slot: f64) {
    let opacity = if plot.current().count() > 1 { 0.3 } else { 0.75 };
    for (n, series) in plot.series.iter().enumerate() {
        let tops = series.figures.iter().enumerate().flat_map(|(at, figure)| {
            let (x, y) = (frame.area.x + at as f64 * slot, frame.y(figure.unwrap_or(0.0)));
            [(x, y), (x + slot, y)]
        });
        let (left, right, floor) = (frame.area.x, frame.area.right(), frame.area.bottom());
        let steps = through([(left, floor)].into_iter().chain(tops).chain([(right, floor)]));
        let colour = Colour::distinct(n);
        let solid = format!(
            r#"fill="{colour}" fill-opacity="{opacity}" stroke="{colour}" stroke-width="1.5""#
        );
        canvas.path(&steps, if series.earlier { DASHED } else { &solid }, &series.name);
    }
}

fn draw_lying(canvas: &mut Canvas, plot: &Plot, area: Area, highest: f64) {
    let left = area.x + plot.axis.widest() + 10.0;
    let captions = if plot.earlier().next().is_some() { 110.0 } else { 52.0 };
    let (row, full) = (row_height(plot), area.right() - left - captions);
    let top = |at: f64| area.y + 4.0 + at * row;
    for (at, value) in plot.axis.values.iter().enumerate() {
        canvas.text((left - 8.0, top(at as f64 + 0.5)), Anchor::End, "", &label(value));
    }
    canvas.rule((left, top(0.0)), (left, top(plot.axis.values.len() as f64)), 0.5);
    for bar in bars(plot) {
        let (y, height) = (top(bar.at) + 4.0 + bar.start * (row - 8.0), bar.share * (row - 8.0));
        let length = |figure: f64| (figure / highest * full).max(0.6);
        bar.draw(canvas, Area { x: left, y, width: length(bar.figure), height });
        if !bar.series.earlier {
            let at = (left + length(reach(plot, &bar)) + 5.0, y + height / 2.0);
            canvas.text(at, Anchor::Start, MUTED, &caption(plot, &bar, 1));
        }
    }
}
