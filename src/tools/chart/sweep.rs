//! Lines and stacked bands: how figures move along one swept name.

use std::ops::Range;

use super::canvas::{Anchor, Area, Canvas, DASHED, Point, fill, on_top_of, through, width_of};
use super::colour::Colour;
use super::frame::{Frame, Scale};
use super::plot::{Plot, Series, Unit};

/// Past this many points, a plot has no mark or tip for each one.
pub const MARKED_POINTS: usize = 60;
/// The name of the band that holds refusals.
pub const REFUSED: &str = "(refused)";

pub fn draw_lines(canvas: &mut Canvas, plot: &Plot, area: Area) {
    let (low, high) = plot.extent().unwrap_or((0.0, 1.0));
    let scale = match plot.unit {
        Unit::Chance if high > 0.5 || high == 0.0 => Scale::CHANCE,
        // Start from zero, unless that would flatten the line.
        _ if plot.unit == Unit::Chance || (0.0..=high / 2.0).contains(&low) => {
            Scale::covering(0.0, high)
        }
        _ => Scale::covering(low, high),
    };
    let frame = Frame::draw(canvas, area, scale, plot.unit);
    plot.axis.draw_below(canvas, frame.area);
    let slot = frame.area.width / plot.axis.values.len() as f64;
    let x = |at: usize| frame.area.x + (at as f64 + 0.5) * slot;
    for (n, series) in plot.series.iter().enumerate() {
        for band in &series.ranges {
            let ends = |(at, ends): (usize, &Option<(f64, f64)>)| {
                ends.map(|(low, high)| [low, high].map(|end| (x(at), frame.y(end))))
            };
            let ends = Vec::from_iter(band.iter().enumerate().map(ends));
            let outline = |run: &[Option<[Point; 2]>]| {
                let run = || run.iter().flatten();
                through(run().map(|ends| ends[0]).chain(run().rev().map(|ends| ends[1])))
            };
            let faint = format!(r#"{} opacity=".18""#, fill(Colour::distinct(n)));
            canvas.path(&String::from_iter(ends.split(Option::is_none).map(outline)), &faint, "");
        }
    }
    for (n, series) in plot.series.iter().enumerate() {
        let point =
            |(at, figure): (usize, &Option<f64>)| figure.map(|figure| (x(at), frame.y(figure)));
        let points: Vec<Option<Point>> = series.figures.iter().enumerate().map(point).collect();
        let runs = points.split(Option::is_none).map(|run| through(run.iter().flatten().copied()));
        let colour = Colour::distinct(n);
        let solid =
            format!(r#"fill="none" stroke="{colour}" stroke-width="2.5" stroke-linejoin="round""#);
        canvas.path(&runs.collect::<String>(), if series.earlier { DASHED } else { &solid }, "");
        if series.earlier || points.len() > MARKED_POINTS {
            continue;
        }
        for ((point, figure), value) in points.iter().zip(&series.figures).zip(&plot.axis.values) {
            if let (Some(point), Some(figure)) = (point, figure) {
                canvas.dot(*point, colour, &plot.tip(series, &value.to_string(), *figure));
            }
        }
    }
}

/// The current version's bands from the bottom up, with their colours.
pub fn bands(plot: &Plot) -> Vec<(&Series, Colour)> {
    let outcomes = plot.current().filter(|series| series.name != REFUSED).count();
    let colour = |n| if n < outcomes { Colour::ordered(n, outcomes) } else { Colour::GREY };
    plot.current().enumerate().map(|(n, series)| (series, colour(n))).collect()
}

/// Each point is a column, since nothing lies between two points of a sweep. An earlier version
/// has the same bands, and is a narrow strip at the left of each column.
pub fn draw_bands(canvas: &mut Canvas, plot: &Plot, area: Area) {
    let frame = Frame::draw(canvas, area, Scale::CHANCE, plot.unit);
    plot.axis.draw_below(canvas, frame.area);
    let current = bands(plot);
    let earlier = Vec::from_iter(plot.earlier().zip(current.iter().map(|&(_, colour)| colour)));
    let split = if earlier.is_empty() { 0.0 } else { 0.28 };
    draw_stack(canvas, plot, frame, &earlier, 0.0..split);
    draw_stack(canvas, plot, frame, &current, split..1.0);
}

/// Stacks bands in one part of each column's width.
fn draw_stack(
    canvas: &mut Canvas,
    plot: &Plot,
    frame: Frame,
    bands: &[(&Series, Colour)],
    part: Range<f64>,
) {
    let points = plot.axis.values.len();
    let slot = frame.area.width / points as f64;
    let edge = |heights: &[f64]| -> Vec<Point> {
        let top = |(at, &height): (usize, &f64)| {
            [at, at + 1].map(|side| (frame.area.x + side as f64 * slot, frame.y(height)))
        };
        heights.iter().enumerate().flat_map(top).collect()
    };
    let gap = if part == (0.0..1.0) { 1.5 } else { slot * 0.14 };
    let (start, width) =
        (gap / 2.0 + part.start * (slot - gap), (part.end - part.start) * (slot - gap));
    let mut floor = vec![0.0; points];
    for &(series, colour) in bands {
        let raise = |(height, more): (&f64, &Option<f64>)| height + more.unwrap_or(0.0);
        let roof: Vec<_> = floor.iter().zip(&series.figures).map(raise).collect();
        if points > MARKED_POINTS {
            let around = edge(&roof).into_iter().chain(edge(&floor).into_iter().rev());
            canvas.path(&through(around), &fill(colour), &series.name);
        }
        for (at, value) in plot.axis.values.iter().enumerate().filter(|_| points <= MARKED_POINTS) {
            let Some(figure) = series.figures[at].filter(|figure| figure.is_normal()) else {
                continue;
            };
            let (x, y) = (frame.area.x + at as f64 * slot + start, frame.y(roof[at]));
            let block = Area { x, y, width, height: frame.y(floor[at]) - y };
            let faded = if series.earlier { r#" opacity=".55""# } else { "" };
            let tip = plot.tip(series, &value.to_string(), figure);
            canvas.path(&block.outline(), &format!("{}{faded}", fill(colour)), &tip);
            if block.height >= 13.0 && width_of("100%") * 0.85 <= width {
                let middle = (x + width / 2.0, y + block.height / 2.0);
                let style = if series.earlier {
                    r#"font-size="10""#.into()
                } else {
                    on_top_of(colour, 10.0)
                };
                canvas.text(middle, Anchor::Middle, &style, &plot.unit.show(figure, 0));
            }
        }
        floor = roof;
    }
}
