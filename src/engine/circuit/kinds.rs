//! Records that are one of a few known ones, as a deck's cards are. Their fields and their order are
//! looked up by their words, and not found in the heap.

use super::{Circuit, Form, Wire};
use crate::core::ir::{Arith, Bounds, Heap, NONE, Op, Type, Word};

/// The greatest word that such a table reaches to.
pub(super) const LONGEST: Word = 4_096;

impl Circuit {
    /// A field of a record, in generated code.
    pub(super) fn field_by_word(
        &mut self,
        pack: Wire,
        index: Word,
        heap: &mut Heap,
    ) -> Option<Wire> {
        let packs = (self.form == Form::Branching).then(|| self.values(pack, heap))??;
        let fields = Vec::from_iter(packs.into_iter().map(|it| (it, Op::item(heap, it, index))));
        self.by_word(pack, &fields, heap)
    }

    /// `Compare`, by the places of the two.
    pub(super) fn compare_by_word(
        &mut self,
        pair: [Wire; 2],
        ty: &Type,
        heap: &mut Heap,
    ) -> Option<Wire> {
        let [a, b] = self.places(pair, ty, heap)?;
        let (above, below) = (self.arith(Arith::Less, b, a), self.arith(Arith::Less, a, b));
        Some(self.select(below, Wire::Known(-1), above))
    }

    /// The places of two values among all that they can be.
    pub(super) fn places(
        &mut self,
        pair: [Wire; 2],
        ty: &Type,
        heap: &mut Heap,
    ) -> Option<[Wire; 2]> {
        let mut all = [self.values(pair[0], heap)?, self.values(pair[1], heap)?].concat();
        all.sort_by(|&a, &b| heap.compare(a, b, ty));
        all.dedup();
        let places = Vec::from_iter(all.into_iter().zip(0..));
        Some([self.by_word(pair[0], &places, heap)?, self.by_word(pair[1], &places, heap)?])
    }

    /// The result that goes with whichever of these words a wire is.
    pub(super) fn by_word(
        &mut self,
        wire: Wire,
        results: &[(Word, Word)],
        heap: &mut Heap,
    ) -> Option<Wire> {
        if let Some(word) = wire.known() {
            return results.iter().find(|it| it.0 == word).map(|it| Wire::Known(it.1));
        }
        let words = Bounds::around(results.iter().map(|it| it.0).filter(|&word| word != NONE));
        words.within(Bounds { low: 0, high: LONGEST }).then_some(())?;
        // `none` has the first place, if the wire may be that.
        let start = self.range(wire).low.clamp(-1, 0);
        let mut table = vec![results.first()?.1; (words.high - start) as usize + 1];
        results
            .iter()
            .for_each(|&(word, result)| table[(word.max(start) - start) as usize] = result);
        let clamps = [(Arith::Min, words.high), (Arith::Max, start), (Arith::Subtract, start)];
        let index = clamps
            .into_iter()
            .fold(wire, |it, (arith, word)| self.arith(arith, it, Wire::Known(word)));
        let table = Wire::Known(heap.pack(&table));
        Some(match Bounds::around(results.iter().map(|it| it.1)) {
            Bounds { low, high } if low == high => Wire::Known(low),
            range => self.shared(Op::Item, &[table, index], |_| None, range),
        })
    }
}
