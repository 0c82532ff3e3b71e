//! States, stored column by column.

use std::ops::Range;

use crate::core::ir::Word;
use crate::engine::circuit::{Column, LANES};

#[derive(Debug)]
pub struct Rows {
    columns: Vec<Vec<Word>>,
    len: usize,
}

impl Rows {
    pub fn new(width: usize) -> Rows {
        Rows::of(vec![Vec::new(); width], 0)
    }

    pub fn of(columns: Vec<Vec<Word>>, len: usize) -> Rows {
        Rows { columns, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[Word] {
        &self.columns[column]
    }

    pub fn columns(&self) -> Vec<Column<'_>> {
        self.columns.iter().map(|words| Column::Each(words)).collect()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Word> {
        self.columns.iter().map(move |words| words[row])
    }

    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = Word>) {
        self.columns.iter_mut().zip(row).for_each(|(words, word)| words.push(word));
        self.len += 1;
    }

    pub fn extend(&mut self, columns: &[Column], lanes: Range<usize>) {
        self.len += lanes.len();
        for (words, column) in self.columns.iter_mut().zip(columns) {
            match *column {
                Column::Each(more) => words.extend_from_slice(&more[lanes.clone()]),
                Column::Same(word) => words.resize(self.len, word),
            }
        }
    }

    /// Adds only these lanes.
    pub fn extend_with(&mut self, columns: &[Column], lanes: &[usize]) {
        self.len += lanes.len();
        for (words, column) in self.columns.iter_mut().zip(columns) {
            match *column {
                Column::Each(more) => words.extend(lanes.iter().map(|&lane| more[lane])),
                Column::Same(word) => words.resize(self.len, word),
            }
        }
    }

    pub fn bytes(&self) -> usize {
        8 * self.len * self.width()
    }
}

/// Cuts a run of rows into pieces that stay in the cache.
pub fn batches(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(LANES).map(move |start| start..rows.end.min(start + LANES))
}
