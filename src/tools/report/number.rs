//! Chances and means, in words that don't mislead.

use crate::session::Distribution;

/// A chance as a percentage with `places` decimal places. Only an impossible outcome reads 0% and
/// only a certain one 100%: the rest read `<0.1%` and `>99.9%`.
pub fn percent(chance: f64, places: usize) -> String {
    let step = 10f64.powi(-(places as i32));
    let percent = chance * 100.0;
    if chance <= 0.0 {
        "0%".into()
    } else if chance >= 1.0 {
        "100%".into()
    } else if percent < step / 2.0 {
        format!("<{step:.places$}%")
    } else if percent >= 100.0 - step / 2.0 {
        format!(">{:.places$}%", 100.0 - step)
    } else {
        format!("{:.places$}%", rounded(percent, places))
    }
}

/// Rounds a half away from zero, as people do, where formatting would round it to an even digit.
pub fn rounded(number: f64, places: usize) -> f64 {
    if number.fract() == 0.0 { number + 0.0 } else { rounded_after(number, places, 1e6) }
}

/// Dice often give a figure that lies just halfway between two roundings (1/128 is 0.78125%), where
/// the last bit of a sum would decide. So it is first rounded to one in `parts` of the last place.
pub fn rounded_after(number: f64, places: usize, parts: f64) -> f64 {
    let scale = (0..places).fold(1.0, |scale, _| scale * 10.0);
    // Adding zero turns a negative zero into a plain one.
    ((number * scale * parts).round() / parts).round() / scale + 0.0
}

/// A chance as a percentage with two decimal places, or more where a small one needs them.
pub fn fine_percent(chance: f64) -> String {
    match chance * 100.0 {
        least if least > 0.0 && least < 1e-300 => "<1e-300%".into(),
        tiny if tiny > 0.0 && tiny < 0.0001 => format!("{tiny:.1e}%"),
        small if small > 0.0 && small < 0.01 => percent(chance, 4),
        _ => percent(chance, 2),
    }
}

/// As [`percent`], for a chance at `point`. What never turned up there, or always did, reads no
/// nearer to 0% or 100% than the trials or the cut-off tail can vouch for.
pub fn percent_at(point: &Distribution, chance: f64, places: usize) -> String {
    unseen(point, chance, places).unwrap_or_else(|| percent(chance, places))
}

/// The same, as [`fine_percent`] does it.
pub fn fine_percent_at(point: &Distribution, chance: f64) -> String {
    unseen(point, chance, 2).unwrap_or_else(|| fine_percent(chance))
}

fn unseen(point: &Distribution, chance: f64, places: usize) -> Option<String> {
    let margin = || Some(percent_above(point.unseen(), places)).filter(|&margin| margin > 0.0);
    if chance == possible(0.0, false) {
        Some(format!("<{:.places$}%", margin()?))
    } else if chance == possible(1.0, false) {
        Some(format!(">{:.places$}%", 100.0 - margin()?))
    } else {
        None
    }
}

/// A chance as a percentage, rounded up.
pub(super) fn percent_above(chance: f64, places: usize) -> f64 {
    let scale = 10f64.powi(places as i32);
    (chance.min(1.0) * 100.0 * scale).ceil() / scale
}

/// The floating-point number to show for something that can happen. Rounding never makes it
/// impossible, and makes it certain only if it is.
pub fn possible(probability: f64, certain: bool) -> f64 {
    if certain { 1.0 } else { probability.clamp(0f64.next_up(), 1f64.next_down()) }
}

/// A number with at most `places` decimal places, and no zeros after the last that matters.
pub fn decimal(number: f64, places: usize) -> String {
    let text = format!("{:.places$}", rounded(number, places));
    if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Every digit that matters, with an exponent in place of a run of zeros.
pub fn in_full(number: f64) -> String {
    if number > 0.0 && number < 1e-5 { format!("{number:e}") } else { number.to_string() }
}

/// The decimal places that show the first two digits of a margin of error.
pub fn places_for(error: f64) -> usize {
    (1.0 - error.log10().floor()).clamp(0.0, 6.0) as usize
}

/// A margin of error, to its first two digits.
pub fn margin(error: f64) -> String {
    decimal(error, places_for(error))
}

/// The least of 1, 2, 5, 10, 20… or of their tenths that is at least `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|n| n * power)
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_impossible_and_the_certain_read_as_such() {
        let shown =
            [0.0, 1e-300, 0.00049, 0.0005001, 0.9995, 1.0 - 1e-16, 1.0].map(|p| percent(p, 1));
        assert_eq!(shown, ["0%", "<0.1%", "<0.1%", "0.1%", ">99.9%", ">99.9%", "100%"]);
        assert_eq!([1e-9, 2e-5, 0.5].map(fine_percent), ["1.0e-7%", "0.0020%", "50.00%"]);
    }

    #[test]
    fn numbers_are_no_longer_than_they_need_be() {
        assert_eq!(
            [10.5, 100.0, -0.0001, 3.125].map(|n| decimal(n, 2)),
            ["10.5", "100", "0", "3.13"]
        );
    }
}
