//! Odds in a form whose sum is 1 in exact arithmetic too.

use crate::notation::balanced;

/// PRISM's integers have 32 bits.
const LARGEST: u64 = i32::MAX as u64;
/// Odds are products and sums of a few rounded numbers.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Each as a fraction where one is near enough. The greatest is what the others leave.
pub fn fractions(odds: Vec<f64>) -> Vec<String> {
    let greatest = (0..odds.len()).max_by(|&left, &right| odds[left].total_cmp(&odds[right])).unwrap_or(0);
    let others = Vec::from_iter(
        [&odds[..greatest], &odds[greatest + 1..]].concat().into_iter().map(|it| (it, ratio(it))),
    );
    let text = |(top, bottom)| format!("{top}/{bottom}");
    let mut texts =
        Vec::from_iter(others.iter().map(|&(odds, ratio)| ratio.map_or_else(|| format!("{odds:e}"), text)));
    let rest = others.iter().try_fold((1, 1), |rest, other| minus(rest, other.1?));
    texts.insert(greatest, rest.map_or_else(|| format!("(1-{})", balanced(&texts, "+", "0")), text));
    texts
}

/// The first convergent of its continued fraction that rounding can account for.
fn ratio(odds: f64) -> Option<(u64, u64)> {
    let (mut earlier, mut latest, mut rest) = ((1, 0), (0, 1), odds);
    while (latest.0 as f64 / latest.1 as f64 - odds).abs() > ROUNDING * odds {
        let whole = (1.0 / rest).min(LARGEST as f64 + 1.0) as u64;
        rest = 1.0 / rest - whole as f64;
        (earlier, latest) = (latest, (whole * latest.0 + earlier.0, whole * latest.1 + earlier.1));
        if whole == 0 || latest.1 > LARGEST {
            return None;
        }
    }
    Some(latest)
}

fn minus(left: (u64, u64), right: (u64, u64)) -> Option<(u64, u64)> {
    let (top, bottom) = ((left.0 * right.1).checked_sub(right.0 * left.1)?, left.1 * right.1);
    let (mut common, mut remainder) = (bottom, top);
    while remainder > 0 {
        (common, remainder) = (remainder, common % remainder);
    }
    Some((top / common, bottom / common)).filter(|it| it.1 <= LARGEST)
}

#[test]
fn odds_sum_to_one_exactly() {
    assert_eq!(
        fractions(vec![0.8 / 600.0, 599.0 / 600.0, (1.0 - 0.8) / 600.0]),
        ["1/750", "599/600", "1/3000"]
    );
    assert_eq!(fractions(vec![0.6 * 0.3, 1.0 - 0.18]), ["9/50", "41/50"]);
    assert_eq!(fractions(vec![1.0, 1e-300]), ["(1-1e-300)", "1e-300"]);
}
