//! What a chart shows, as plain figures.

use crate::session::Axis;
use crate::tools::report::number::{decimal, percent};

/// One or more plots under a title.
#[derive(Debug, Clone, Default)]
pub struct Chart {
    /// What was asked.
    pub title: String,
    /// The plots, which are laid out two to a row.
    pub plots: Vec<Plot>,
    /// Sentences that go under the plots.
    pub notes: Vec<String>,
}

/// Figures along one axis.
#[derive(Debug, Clone)]
pub struct Plot {
    /// What sets this plot apart from the chart's others.
    pub title: String,
    pub shape: Shape,
    pub unit: Unit,
    pub axis: Axis,
    /// Each has one figure for each value of the axis.
    pub series: Vec<Series>,
}

#[derive(Debug, Clone)]
pub enum Shape {
    /// A group of bars for each value.
    Bars,
    /// A row for each value, with bars that go either way from zero.
    Signed,
    /// A line for each series.
    Lines,
    /// The series stacked up to 100%.
    Bands,
    /// A row of coloured cells for each series, along this second axis.
    Heat(Axis),
}

#[derive(Debug, Clone, Default)]
pub struct Series {
    pub name: String,
    /// `None` where there is no figure, as for the mean of a roll that is always refused.
    pub figures: Vec<Option<f64>>,
    /// Whether it is an earlier version, drawn faintly for comparison.
    pub earlier: bool,
    /// Ranges around the figures, the widest first: bands around a line, or a bar's margin.
    pub ranges: Vec<Vec<Option<(f64, f64)>>>,
    /// For each figure, the `Story` that it stands for as JSON, if those are wanted.
    pub stories: Vec<String>,
}

/// What a plot's figures are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Chance,
    Number,
    /// A difference of two chances.
    ChanceShift,
    /// A difference of two numbers.
    NumberShift,
}

impl Unit {
    /// A figure in this unit, with `places` decimal places for a chance and one more otherwise.
    pub(super) fn show(self, figure: f64, places: usize) -> String {
        let signed =
            |text: String| if figure > 0.0 && text != "0" { format!("+{text}") } else { text };
        match self {
            Unit::Chance => percent(figure, places),
            Unit::Number => decimal(figure, places + 1),
            Unit::ChanceShift => signed(decimal(figure * 100.0, places)),
            Unit::NumberShift => signed(decimal(figure, places + 1)),
        }
    }

    /// A round figure, as it stands on a scale.
    pub(super) fn tick(self, figure: f64) -> String {
        match self {
            Unit::Chance => format!("{}%", decimal(figure * 100.0, 6)),
            _ => self.show(figure, 3),
        }
    }
}

impl Plot {
    /// The series of the rules as they are now.
    pub(super) fn current(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| !series.earlier)
    }

    /// Those of an earlier version.
    pub(super) fn earlier(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| series.earlier)
    }

    /// What a mark says under the pointer.
    pub(super) fn tip(&self, series: &Series, value: &str, figure: f64) -> String {
        let place = match self.axis.name.as_str() {
            "" => value.to_owned(),
            name => format!("{name} {value}"),
        };
        let figure = self.unit.show(figure, 2);
        match series.name.as_str() {
            "" => format!("{place}: {figure}"),
            name => format!("{name}, {place}: {figure}"),
        }
    }

    /// The lowest and the highest figure, if there is any.
    pub(super) fn extent(&self) -> Option<(f64, f64)> {
        let figures = self.series.iter().flat_map(|series| series.figures.iter().flatten());
        let ranges = self.series.iter().flat_map(|series| series.ranges.iter().flatten().flatten());
        let all = figures.map(|&figure| (figure, figure)).chain(ranges.copied());
        all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
