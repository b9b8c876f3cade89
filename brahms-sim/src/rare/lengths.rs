//! The parts of a duration's range between which the odds may be shifted.

use std::ops::Range;

use brahms_model::ir::Time;

use super::odds::WAYS;

/// Where a range is cut, most finely at its ends.
const CUTS: [f64; WAYS - 1] = [0.004, 0.03, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.97, 0.996];
/// How many seconds on either side of a meeting each ring takes in.
const RADII: [Time; 4] = [0, 2, 8, 32];

/// Some lengths, in ascending order.
pub struct Lengths(Vec<Range<Time>>);

impl Lengths {
    pub fn count(&self) -> Time {
        self.0.iter().map(|run| run.end - run.start).sum()
    }

    pub fn nth(&self, mut index: Time) -> Time {
        let within = |run: &Range<Time>| match index.checked_sub(run.end - run.start) {
            Some(rest) => {
                index = rest;
                None
            }
            None => Some(run.start + index),
        };
        self.0.iter().find_map(within).expect("the index is below the count")
    }

    /// The indexes of each stretch.
    pub fn stretches(&self) -> Vec<Range<Time>> {
        let (count, mut start) = (self.count(), 0);
        let ways = count.min(WAYS as Time);
        let stretch = |way: Time| {
            let cut = CUTS.get(way as usize).map_or(count, |cut| (cut * count as f64).round() as Time);
            let end = cut.clamp(start + 1, count - (ways - 1 - way));
            std::mem::replace(&mut start, end)..end
        };
        (0..ways).map(stretch).collect()
    }

    /// A range, by how far each length is from the nearest of some that are in order. The last ring has at least half.
    pub fn rings(whole: Range<Time>, centres: &[Time]) -> Vec<Self> {
        let fits = |radius: &Time| 2 * centres.len() as Time * (2 * radius + 1) <= whole.end - whole.start;
        if centres.is_empty() || !fits(&0) {
            return vec![Self(vec![whole])];
        }
        // The least distance that the next ring has.
        let mut least = 0;
        let ring = |radius: Time| {
            let least = std::mem::replace(&mut least, radius + 1);
            let border =
                |index: usize| Some((centres[index.checked_sub(1)?] + centres.get(index)?).div_ceil(2));
            let sides = centres.iter().enumerate().flat_map(|(index, &centre)| {
                let (start, end) =
                    (border(index).unwrap_or(whole.start), border(index + 1).unwrap_or(whole.end));
                let below =
                    centre.saturating_sub(radius).max(start)..(centre + 1).saturating_sub(least.max(1));
                [below, centre + least..(centre + radius + 1).min(end)]
            });
            Self(sides.filter(|run| !run.is_empty()).collect())
        };
        RADII.into_iter().filter(fits).chain([whole.end]).map(ring).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_length_is_in_one_stretch_of_one_ring() {
        for whole in [0..2, 0..13, 5..40, 1..131, 7..400] {
            for (first, apart) in whole.clone().flat_map(|it| [1, 2, 5, 70, 999].map(|apart| (it, apart))) {
                let centres = Vec::from_iter((first..whole.end).step_by(apart).take(3));
                let rings = Lengths::rings(whole.clone(), &centres);
                assert!(rings.iter().all(|ring| ring.count() > 0));
                let each = |ring: Lengths| ring.stretches().into_iter().flatten().map(move |it| ring.nth(it));
                let (has_rings, mut lengths) =
                    (rings.len() > 1, Vec::from_iter(rings.into_iter().flat_map(each)));
                assert!(!has_rings || lengths.starts_with(&centres));
                lengths.sort_unstable();
                assert!(lengths.into_iter().eq(whole.clone()));
            }
        }
    }
}
