//! The code that pushes the result of an operation or a roll.

use wasm_encoder::{BlockType, InstructionSink, ValType};

use super::alias::{Limits, table};
use super::emit::{Emitter, FRACTION, OVERFLOW, Operand, SPARE, SPARE_32, STATE, WORD};
use super::helpers::{below, look_up, random};
use super::layout::{self, at};
use super::services::Service;
use crate::core::dice::Dice;
use crate::core::ir::{Arith, Bounds, Build, NONE, Op, Word};
use crate::engine::circuit::{Chance, Wire, plain_die};

/// The bits of a random word that small dice use, and the most ways that they may fall between
/// them. No way's chance is out by more than one part in 2⁴⁰.
const FRACTION_BITS: i64 = 56;
const WAYS_A_WORD: u64 = 1 << 16;

impl Emitter<'_> {
    pub fn op(&mut self, op: &Op, args: &[Wire]) {
        match (op, args) {
            (Op::Arith(Arith::Divide | Arith::Remainder), &[_, b])
                if self.procedure.range(b).low <= 0 =>
            {
                self.call(Service::Op(op.clone()), args)
            }
            (Op::Arith(_), _) if args.iter().any(|&arg| self.unboxed.holds(arg)) => {
                self.call(Service::Op(op.clone()), args)
            }
            (&Op::Arith(arith), &[a, b]) => self.arith(arith, a, b),

            (Op::Build(Build::Unchain), &[chain]) if self.unboxed.holds(chain) => {
                self.push_as(chain, false);
            }
            (Op::Item, &[pack, index]) => self.item(pack, index),
            (Op::Length, &[pack]) => _ = self.push_as(pack, true).i64_const(32).i64_shr_u(),
            _ => self.call(Service::Op(op.clone()), args),
        }
    }

    /// A divisor must be above 0.
    fn arith(&mut self, arith: Arith, a: Wire, b: Wire) {
        let (of_a, of_b) = (self.procedure.range(a), self.procedure.range(b));
        let checked = !self.careful && arith.range(of_a, of_b).is_none();
        let (a, b, mut code) = (self.operand(a), self.operand(b), self.code());
        if let (Arith::Divide, Operand::Word(power)) = (arith, b)
            && power.count_ones() == 1
        {
            a.push(&mut code).i64_const(power.trailing_zeros().into()).i64_shr_s();
            return;
        }
        let both = |code: &mut InstructionSink| _ = b.push(a.push(code));
        both(&mut code);
        match arith {
            Arith::Add => code.i64_add(),
            Arith::Subtract => code.i64_sub(),
            Arith::Multiply => code.i64_mul(),
            Arith::Divide if of_a.low >= 0 => code.i64_div_u(),
            Arith::Remainder if of_a.low >= 0 => code.i64_rem_u(),
            Arith::Divide => {
                both(code.i64_div_s());
                code.i64_rem_s().i64_const(63).i64_shr_s().i64_add()
            }
            Arith::Remainder => {
                code.i64_rem_s().local_tee(SPARE).local_get(SPARE).i64_const(63).i64_shr_s();
                b.push(&mut code).i64_and().i64_add()
            }
            Arith::Min | Arith::Max => {
                both(&mut code);
                if arith == Arith::Min { code.i64_lt_s() } else { code.i64_gt_s() }.select()
            }
            Arith::Equal => code.i64_eq().i64_extend_i32_u(),
            Arith::Unequal => code.i64_ne().i64_extend_i32_u(),
            Arith::Less => code.i64_lt_s().i64_extend_i32_u(),
            Arith::AtMost => code.i64_le_s().i64_extend_i32_u(),
            Arith::And => code.i64_and(),
            Arith::Or => code.i64_or(),
            Arith::OrElse => a.push(&mut code).i64_const(NONE).i64_ne().select(),
        };
        if !checked {
            return;
        }
        // Each test may be too careful, since the trial is then run with exact ones.
        code.local_tee(SPARE);
        match arith {
            Arith::Add if of_a.low >= 0 && of_b.low >= 0 => code.local_get(SPARE),
            Arith::Add => {
                b.push(a.push(code.local_get(SPARE)).i64_xor().local_get(SPARE)).i64_xor().i64_and()
            }
            Arith::Subtract => {
                a.push(b.push(a.push(&mut code)).i64_xor().local_get(SPARE)).i64_xor().i64_and()
            }
            _ => {
                a.push(code.i64_const(0)).i64_const(1 << 31).i64_add();
                b.push(&mut code)
                    .i64_const(1 << 31)
                    .i64_add()
                    .i64_or()
                    .i64_const(32)
                    .i64_shr_u()
                    .i64_sub()
            }
        };
        code.local_get(OVERFLOW).i64_or().local_set(OVERFLOW);
    }

    fn item(&mut self, pack: Wire, index: Wire) {
        let fixed = self.array(pack).or_else(|| pack.known().map(|pack| self.known_list(pack)));
        let inside = fixed.is_some_and(|list| {
            self.procedure.range(index).within(Bounds { low: 0, high: (list >> 32) - 1 })
        });
        let index = self.operand(index);
        match fixed {
            Some(list) if inside => {
                index
                    .push(&mut self.code())
                    .i32_wrap_i64()
                    .i32_const(3)
                    .i32_shl()
                    .i64_load(at(list as u32));
                return;
            }
            Some(list) => _ = self.code().i64_const(list),
            None => _ = self.push_as(pack, true),
        }
        let mut code = self.code();
        index
            .push(code.local_tee(SPARE).i32_wrap_i64())
            .i32_wrap_i64()
            .i32_const(3)
            .i32_shl()
            .i32_add();
        index.push(code.i32_const(layout::ZERO as i32)).local_get(SPARE).i64_const(32).i64_shr_u();
        code.i64_lt_u().select().i64_load(at(0));
    }

    /// Leaves the next random word in a local.
    fn draw(&mut self, local: u32) {
        random(&mut self.code(), STATE, local);
        self.words += 1;
    }

    pub fn chance(&mut self, chance: Chance, args: &[Wire]) {
        if let (Chance::Total(_), Some(dice)) = (chance, args[0].known())
            && let Some((low, sides)) = plain_die(Dice::decode(self.heap.items(dice)))
        {
            self.die(sides);
            self.code().i64_const(low).i64_add();
            return;
        }
        self.draw(WORD);
        match (chance, args[0].known()) {
            (Chance::Index, _) => {
                let count = self.operand(args[0]);
                below(&mut self.code(), WORD, |code| _ = count.push(code));
            }
            (Chance::Total(_), Some(dice)) => self.known_dice(chance, dice),
            (Chance::Total(_) | Chance::Pool(_) | Chance::Share, _) => {
                self.call(Service::Alias(chance), args);
                let mut code = self.code();
                code.local_tee(SPARE).i64_eqz().if_(BlockType::Result(ValType::I64));
                self.call(Service::Draw(chance), args);
                let address = |code: &mut InstructionSink| _ = code.local_get(SPARE).i32_wrap_i64();
                look_up(self.code().else_(), (WORD, SPARE_32), address, |code| {
                    code.local_get(SPARE).i32_wrap_i64().i64_load(at(0));
                });
                self.code().end();
            }
            _ => self.call(Service::Draw(chance), args),
        }
    }

    /// Pushes a number below `sides`. Small dice that follow one another share a random word: each
    /// multiplies a fraction by its sides, takes the whole part, and leaves the rest.
    fn die(&mut self, sides: u64) {
        if sides > 1 << (64 - FRACTION_BITS) {
            self.draw(WORD);
            return below(&mut self.code(), WORD, |code| _ = code.i64_const(sides as Word));
        } else if self.ways_left < sides {
            self.draw(FRACTION);
            self.ways_left = WAYS_A_WORD;
        }
        self.ways_left /= sides;
        let mut code = self.code();
        code.local_get(FRACTION)
            .i64_const((1 << FRACTION_BITS) - 1)
            .i64_and()
            .i64_const(sides as Word)
            .i64_mul();
        code.local_tee(FRACTION).i64_const(FRACTION_BITS).i64_shr_u();
    }

    fn known_dice(&mut self, chance: Chance, dice: Word) {
        let found = *self.tables.entry(dice).or_insert_with(|| {
            let words = table(chance, &[dice], self.heap, Limits::WRITTEN).0?;
            Some((self.data.add(words.iter().copied()), words[0]))
        });
        match found {
            Some((address, bits)) => look_up(
                &mut self.code(),
                (WORD, SPARE_32),
                |code| _ = code.i32_const(address as i32),
                |code| _ = code.i64_const(bits),
            ),
            None => self.call(Service::Draw(chance), &[Wire::Known(dice)]),
        }
    }
}
