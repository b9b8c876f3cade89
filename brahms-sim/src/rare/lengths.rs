//! The parts of a duration's range between which the odds may be shifted.

use std::ops::Range;

use brahms_model::ir::Time;

use super::odds::WAYS;

/// Where a range is cut, most finely at its ends.
const CUTS: [f64; WAYS - 1] = [0.004, 0.03, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.97, 0.996];
/// How many seconds on either side of a time each ring takes in.
const RADII: [Time; 4] = [0, 2, 8, 32];
/// The widest span of each class, as the range is to it.
const NARROWNESS: [Time; 3] = [512, 64, 8];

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

    /// Removes and gives those within some spans, unless they are none, or half of all that are left.
    fn take(&mut self, spans: impl Iterator<Item = Range<Time>>) -> Option<Self> {
        let mut spans = Vec::from_iter(spans);
        if spans.is_empty() {
            return None;
        }
        spans.sort_unstable_by_key(|span| span.start);
        let (mut spans, [mut taken, mut left]) =
            (spans.into_iter().peekable(), [(); 2].map(|()| Self(Vec::new())));
        for Range { mut start, end } in self.0.iter().cloned() {
            while start < end {
                while spans.next_if(|span| span.end <= start).is_some() {}
                let (side, until) = match spans.peek() {
                    Some(span) if span.start <= start => (&mut taken, span.end.min(end)),
                    span => (&mut left, span.map_or(end, |span| span.start.min(end))),
                };
                side.0.push(std::mem::replace(&mut start, until)..until);
            }
        }
        (1..=left.count()).contains(&taken.count()).then(|| {
            *self = left;
            taken
        })
    }

    /// The ways in which a length may meet some spans, and all the other lengths. First come ever wider rings about the
    /// spans of one second, then ever wider spans, and last a ring about those.
    pub fn meetings(whole: Range<Time>, spans: &[Range<Time>]) -> (Vec<Option<Self>>, Self) {
        let (count, mut rest) = (whole.end - whole.start, Self(vec![whole]));
        let wider =
            NARROWNESS.map(|it| (count / it, 2)).into_iter().chain([(count / NARROWNESS[2], RADII[3])]);
        let classes = RADII.map(|radius| (1, radius)).into_iter().chain(wider);
        let take = |(widest, radius): (Time, Time)| {
            let narrow = spans.iter().filter(|span| span.end - span.start <= widest);
            rest.take(narrow.map(|span| span.start.saturating_sub(radius)..span.end + radius))
        };
        (classes.map(take).collect(), rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_length_is_in_one_stretch_of_one_way() {
        for whole in [0..2, 0..13, 5..40, 1..131, 7..400] {
            for (first, apart) in whole.clone().flat_map(|it| [1, 2, 5, 70].map(|apart| (it, apart))) {
                let spans = [1, 30, 1, 4].into_iter().zip(0..).map(|(width, index)| {
                    let start = first + index * apart;
                    start..start + width
                });
                let (ways, rest) = Lengths::meetings(whole.clone(), &Vec::from_iter(spans));
                assert_eq!(ways[0].as_ref().map(|way| way.nth(0)), Some(first));
                let each = |way: Lengths| way.stretches().into_iter().flatten().map(move |it| way.nth(it));
                let mut lengths = Vec::from_iter(ways.into_iter().flatten().chain([rest]).flat_map(each));
                lengths.sort_unstable();
                assert!(lengths.into_iter().eq(whole.clone()));
            }
        }
    }
}
