//! The two kinds of number that odds are worked out in: exact, and floating point.

use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::core::dice::Weight;

/// The relative error of one floating-point operation.
pub const ROUNDING: f64 = f64::EPSILON / 2.0;

/// How much of the probability something has.
#[derive(Debug, Clone, PartialEq)]
pub enum Amount {
    /// A count out of its distribution's total.
    Count(UBig),
    Float(f64),
}

/// A sum of products that loses next to nothing however long it is. Floats keep what rounding took
/// off in `carry` (Kahan's method).
pub trait Accumulate {
    fn add_product(&mut self, carry: &mut f64, a: &Self, b: &Self);
    /// About how many machine words it takes.
    fn words(&self) -> u64;
}

/// The weight of a row: a count over its group's total, or a probability over a total of 1.
pub trait Mass: Weight + Accumulate {
    type Ratio: Ratio;
    /// Scales each weight, which is about to be multiplied by counts out of its own total, so that
    /// all the products are out of one total, and gives that total.
    fn align<'a>(weights: &mut [Self], totals: impl Iterator<Item = &'a Self> + Clone) -> Self;
    fn over(self, total: &Self) -> Self::Ratio;
    /// The same ratios as weights, and their total.
    fn weights(ratios: Vec<Self::Ratio>) -> (Vec<Self>, Self);
    fn amount(self) -> Amount;
    /// The weight of a probability that was cut off, if any was.
    fn cut_off(probability: f64) -> Option<Self>;
}

/// A probability on its own, for solving loops.
pub trait Ratio: Accumulate + Clone + Default + PartialEq + Send + Sync {
    const IS_EXACT: bool;
    fn one() -> Self;
    #[must_use]
    fn divided_by(&self, other: &Self) -> Self;
    fn float(&self) -> f64;
    /// The work of one `add_product` with this, in a budget's units.
    fn cost(&self) -> u64;
}

impl Accumulate for f64 {
    #[inline(always)]
    fn add_product(&mut self, carry: &mut f64, a: &f64, b: &f64) {
        let term = a * b - *carry;
        let sum = *self + term;
        *carry = (sum - *self) - term;
        *self = sum;
    }
    fn words(&self) -> u64 {
        1
    }
}

impl Mass for f64 {
    type Ratio = f64;
    fn align<'a>(_: &mut [f64], _: impl Iterator<Item = &'a f64>) -> f64 {
        1.0
    }
    fn over(self, _: &f64) -> f64 {
        self
    }
    fn weights(ratios: Vec<f64>) -> (Vec<f64>, f64) {
        (ratios, 1.0)
    }
    fn amount(self) -> Amount {
        Amount::Float(self)
    }
    fn cut_off(probability: f64) -> Option<f64> {
        (probability > 0.0).then_some(probability)
    }
}

impl Ratio for f64 {
    const IS_EXACT: bool = false;
    fn one() -> f64 {
        1.0
    }
    fn divided_by(&self, other: &f64) -> f64 {
        self / other
    }
    fn float(&self) -> f64 {
        *self
    }
    fn cost(&self) -> u64 {
        4
    }
}

/// Most counts fit in machine words, where arithmetic needs no call.
#[inline(always)]
fn small(count: &UBig) -> Option<u128> {
    match *count.as_words() {
        [] => Some(0),
        [low] => Some(low.into()),
        [low, high] => Some(u128::from(high) << dashu_int::Word::BITS | u128::from(low)),
        _ => None,
    }
}

#[inline(never)]
fn add_large_product(sum: &mut UBig, a: &UBig, b: &UBig) {
    let product = small(a).zip(small(b)).and_then(|(a, b)| a.checked_mul(b));
    match product.zip(small(sum)).and_then(|(product, sum)| sum.checked_add(product)) {
        Some(small) => *sum = small.into(),
        None => *sum += a * b,
    }
}

impl Accumulate for UBig {
    #[inline(always)]
    fn add_product(&mut self, _: &mut f64, a: &UBig, b: &UBig) {
        if let (Some(sum), &[a], &[b]) = (small(self), a.as_words(), b.as_words())
            && let Some(sum) = sum.checked_add(u128::from(a) * u128::from(b))
        {
            *self = sum.into();
        } else {
            add_large_product(self, a, b);
        }
    }
    #[inline]
    fn words(&self) -> u64 {
        self.bit_len() as u64 / 64 + 1
    }
}

fn least_common_multiple(a: UBig, b: &UBig) -> UBig {
    if b.is_one() || a == *b { a } else { b / (&a).gcd(b) * a }
}

impl Mass for UBig {
    type Ratio = RBig;

    fn align<'a>(weights: &mut [UBig], totals: impl Iterator<Item = &'a UBig> + Clone) -> UBig {
        let Some(first) = totals.clone().next() else { return UBig::ONE };
        if totals.clone().all(|total| total == first) {
            return first.clone();
        }
        // In a fold over a pool, a row's count is a multiple of the rolls of its remaining dice.
        // Dividing that out keeps the total from growing at each face.
        let mut common = UBig::ONE;
        let mut left: Vec<Option<&UBig>> = Vec::with_capacity(weights.len());
        for (weight, total) in weights.iter_mut().zip(totals) {
            let (quotient, rest) = (&*weight).div_rem(total);
            left.push((!rest.is_zero()).then_some(total));
            if rest.is_zero() {
                *weight = quotient
            } else {
                common = least_common_multiple(common, total)
            }
        }
        for (weight, total) in weights
            .iter_mut()
            .zip(left)
            .filter(|(_, total)| !common.is_one() && *total != Some(&common))
        {
            *weight *= total.map_or_else(|| common.clone(), |total| &common / total);
        }
        common
    }

    fn over(self, total: &UBig) -> RBig {
        RBig::from_parts(self.into(), total.clone())
    }

    fn weights(ratios: Vec<RBig>) -> (Vec<UBig>, UBig) {
        let total = ratios.iter().map(RBig::denominator).fold(UBig::ONE, least_common_multiple);
        let weight = |ratio: RBig| {
            let (count, own) = ratio.into_parts();
            count.into_parts().1 * (&total / own)
        };
        (ratios.into_iter().map(weight).collect(), total)
    }

    fn amount(self) -> Amount {
        Amount::Count(self)
    }

    fn cut_off(_: f64) -> Option<UBig> {
        None
    }
}

impl Accumulate for RBig {
    fn add_product(&mut self, _: &mut f64, a: &RBig, b: &RBig) {
        *self += a * b;
    }
    fn words(&self) -> u64 {
        self.denominator().words()
    }
}

impl Ratio for RBig {
    const IS_EXACT: bool = true;
    fn one() -> RBig {
        RBig::ONE
    }
    fn divided_by(&self, other: &RBig) -> RBig {
        self / other
    }
    fn float(&self) -> f64 {
        self.to_f64_fast()
    }
    fn cost(&self) -> u64 {
        (600 + 8 * self.words()) * self.words()
    }
}
