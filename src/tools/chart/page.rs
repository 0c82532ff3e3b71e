//! Lays out a chart's title, plots and notes as one SVG element.

use super::canvas::{Anchor, Area, Canvas, MUTED, escape, fitted, width_of};
use super::colour::Colour;
use super::frame::{LINE, legend};
use super::plot::{Chart, Plot, Shape};
use super::{bars, heat, signed, sweep};

const MARGIN: f64 = 16.0;
const GUTTER: f64 = 28.0;
/// The widths that a chart can be laid out at.
const NARROWEST: f64 = 340.0;
const WIDEST: f64 = 1100.0;
/// A file has no page to take its colours from, so it follows the viewer's theme.
const THEME: &str = "<style>svg{color:#1f2328;background:#fff}\
    @media(prefers-color-scheme:dark){svg{color:#e6edf3;background:#14171c}}</style>\n";

impl Chart {
    /// An SVG file, light or dark as its viewer prefers.
    pub fn file(&self) -> String {
        self.svg(THEME, None)
    }

    /// An `<svg>` element with no style sheet, script or id. Its text takes the page's colour.
    pub fn inline(&self) -> String {
        self.svg("", None)
    }

    /// The same, laid out to be so many pixels wide, so that its words keep their size.
    pub fn inline_at(&self, width: f64) -> String {
        self.svg("", Some(width.clamp(NARROWEST, WIDEST)))
    }

    fn svg(&self, style: &str, width: Option<f64>) -> String {
        let width = width.unwrap_or(if self.plots.len() > 1 { 880.0 } else { 720.0 });
        let columns = if self.plots.len() > 1 && width >= 2.0 * NARROWEST { 2 } else { 1 };
        let room = width - 2.0 * MARGIN;
        let plot_width = (room + GUTTER) / columns as f64 - GUTTER;
        let mut canvas = Canvas::default();
        let mut y = MARGIN;
        if !self.title.is_empty() {
            let title = fitted(&self.title, room / 1.25);
            canvas.text(
                (MARGIN, y + 8.0),
                Anchor::Start,
                r#"font-size="15" font-weight="600""#,
                &title,
            );
            y += LINE + 8.0;
        }
        for row in self.plots.chunks(columns) {
            let height = row.iter().map(|plot| height(plot, plot_width)).fold(0.0, f64::max);
            for (n, plot) in row.iter().enumerate() {
                let x = MARGIN + n as f64 * (plot_width + GUTTER);
                self.draw(&mut canvas, plot, Area { x, y, width: plot_width, height });
            }
            y += height + 8.0;
        }
        for line in self.notes.iter().flat_map(|note| wrapped(note, room)) {
            canvas.text((MARGIN, y + LINE / 2.0), Anchor::Start, MUTED, &line);
            y += LINE;
        }
        let (height, title, marks) = ((y + MARGIN / 2.0).ceil(), escape(&self.title), canvas.0);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" \
             width=\"{width}\" height=\"{height}\" role=\"img\" aria-label=\"Chart: {title}\" \
             font-family=\"system-ui, sans-serif\" font-size=\"12\" fill=\"currentColor\">\n\
             {style}{marks}</svg>\n"
        )
    }

    fn draw(&self, canvas: &mut Canvas, plot: &Plot, mut area: Area) {
        if !plot.title.is_empty() {
            let title = fitted(&plot.title, area.width / 1.1);
            canvas.text((area.x, area.y + 8.0), Anchor::Start, r#"font-weight="600""#, &title);
            area = Area { y: area.y + LINE + 2.0, height: area.height - LINE - 2.0, ..area };
        }
        let entries = entries(plot);
        if !entries.is_empty() {
            area = legend(canvas, area, &entries);
        }
        match &plot.shape {
            _ if plot.axis.values.is_empty() => {}
            Shape::Bars => bars::draw(canvas, plot, area),
            Shape::Signed => signed::draw(canvas, plot, area),
            Shape::Lines => sweep::draw_lines(canvas, plot, area),
            Shape::Bands => sweep::draw_bands(canvas, plot, area),
            Shape::Heat(rows) => {
                // Maps of one unit share their colours, so that they can be compared.
                let alike = self.plots.iter().filter(|other| other.unit == plot.unit);
                let extent =
                    alike.filter_map(Plot::extent).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
                heat::draw(canvas, plot, rows, extent.unwrap_or((0.0, 1.0)), area);
            }
        }
    }
}

fn height(plot: &Plot, width: f64) -> f64 {
    let marks = match &plot.shape {
        Shape::Heat(rows) => heat::height(rows),
        Shape::Bars => bars::height_lying(plot, width).unwrap_or(300.0),
        Shape::Signed => signed::height(plot),
        Shape::Lines | Shape::Bands => 320.0,
    };
    marks + if plot.title.is_empty() { 0.0 } else { LINE }
}

/// What the legend lists.
fn entries(plot: &Plot) -> Vec<(&str, Option<Colour>)> {
    let outlined = !matches!(plot.shape, Shape::Bands);
    let earlier = plot.earlier().next().filter(|_| outlined);
    let current = match plot.shape {
        Shape::Heat(_) => return Vec::new(),
        Shape::Bands => sweep::bands(plot),
        Shape::Bars | Shape::Signed | Shape::Lines if plot.series.len() == 1 => return Vec::new(),
        Shape::Bars | Shape::Signed | Shape::Lines => {
            plot.current().enumerate().map(|(n, series)| (series, Colour::distinct(n))).collect()
        }
    };
    let current = current.into_iter().map(|(series, colour)| (series.name.as_str(), Some(colour)));
    current.chain(earlier.map(|series| (series.name.as_str(), None))).collect()
}

/// A sentence, broken at spaces into lines that fit.
fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(line) + width_of(word) < room => *line += &format!(" {word}"),
            _ => lines.push(fitted(word, room)),
        }
    }
    lines
}
