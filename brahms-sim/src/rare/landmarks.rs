//! When the activities of plain runs end. A duration may have to meet one that has yet to begin.

use std::collections::BTreeMap;
use std::ops::Range;

use brahms_model::ir::{ConceptId, FrameKey, Time};
use brahms_semantics::System;
use rustc_hash::FxHashMap;

/// The ends that are noted, of each performer and in all.
const MOST_EACH: u32 = 256;
const MOST: usize = 4096;
/// How many activities of a fixed length may lie between a duration and a meeting.
const MOST_FIXED: usize = 3;

/// One who has more ends than this within a range, as a clock does, would crowd out the others.
const MOST_MET: usize = 16;

/// A span that fewer plain runs have shown is not known.
const FEWEST_RUNS: usize = 10;

/// Whose activity it is, and how many of theirs ended before.
type End = (ConceptId, u32);

/// A performer, and the frame and step that it is at.
type Place = (ConceptId, FrameKey, u32);

fn place_of(system: &System, who: ConceptId) -> Option<Place> {
    system.innermost_workframe(who).map(|workframe| (who, workframe.instance.frame, workframe.step))
}

/// Those of one run.
#[derive(Default)]
pub struct Ends(BTreeMap<End, (Time, Place)>);

impl Ends {
    pub fn note(&mut self, system: &System, who: ConceptId) {
        let count = self.0.range((who, 0)..=(who, MOST_EACH)).next_back().map_or(0, |(end, _)| end.1 + 1);
        if let Some(place) = place_of(system, who).filter(|_| count < MOST_EACH && self.0.len() < MOST) {
            self.0.insert((who, count), (system.clock(), place));
        }
    }
}

#[derive(Default)]
pub struct Landmarks {
    /// Of each end that enough of the runs have.
    spans: Vec<(ConceptId, Range<Time>)>,
    /// From an end to the next of the same performer, and which that is, where neither varies.
    gaps: FxHashMap<Place, (Time, Place)>,
}

impl Landmarks {
    pub fn new<'a>(runs: impl Iterator<Item = &'a Ends>) -> Self {
        let (mut spans, mut gaps) = (BTreeMap::new(), FxHashMap::default());
        for Ends(times) in runs {
            for (&end @ (who, index), &(time, place)) in times {
                let (runs, least, most) = spans.entry(end).or_insert((0, time, time));
                (*runs, *least, *most) = (*runs + 1, time.min(*least), time.max(*most));
                if let Some(gap) = times.get(&(who, index + 1)).map(|&(next, place)| (next - time, place)) {
                    gaps.entry(place).or_insert(Some(gap)).take_if(|earlier| *earlier != gap);
                }
            }
        }
        let common = spans.into_iter().filter(|(_, (runs, ..))| *runs >= FEWEST_RUNS);
        let span = |((who, _), (runs, least, most)): (End, (usize, Time, Time))| {
            // Few runs fall short of the ends of a span.
            let margin = 8 * (most - least) / runs as Time;
            (who, least.saturating_sub(margin)..most + margin + 1)
        };
        let gaps = gaps.into_iter().filter_map(|(place, gap)| Some((place, gap?))).collect();
        Self { spans: common.map(span).collect(), gaps }
    }

    /// The lengths with which an activity, or one that is sure to follow it, would end with that of another.
    pub fn meetings(&self, system: &System, who: ConceptId, lengths: &Range<Time>) -> Vec<Range<Time>> {
        let others = system.concepts().rev().take(MOST).filter(|&it| it != who);
        let present = others.filter_map(|it| Some((it, system.clock() + system.time_left(it)?.latest)));
        let sure = present
            .flat_map(|(it, end)| self.delays(system, it).map(move |delay| end + delay..end + delay + 1));
        let (earliest, latest) = (system.clock() + lengths.start, system.clock() + lengths.end);
        let usual = self.spans.chunk_by(|left, right| left.0 == right.0).filter(|own| own[0].0 != who);
        let is_met = |span: &&(_, Range<Time>)| span.1.start < latest && earliest < span.1.end;
        let usual = usual
            .filter(|own| own.iter().filter(is_met).nth(MOST_MET).is_none())
            .flatten()
            .map(|it| it.1.clone());
        let starts = Vec::from_iter(self.delays(system, who).map(|delay| system.clock() + delay));
        let each = sure.chain(usual).flat_map(|Range { start, end }| {
            starts.iter().map(move |&from| start.saturating_sub(from)..end.saturating_sub(from))
        });
        each.filter(|span| span.start < lengths.end && lengths.start < span.end).collect()
    }

    /// From the end of a performer's present activity to itself, and to those that follow it after a fixed time.
    fn delays(&self, system: &System, who: ConceptId) -> impl Iterator<Item = Time> {
        let next =
            |&(delay, place): &(Time, Place)| self.gaps.get(&place).map(|&(gap, next)| (delay + gap, next));
        std::iter::successors(place_of(system, who).map(|place| (0, place)), next)
            .take(1 + MOST_FIXED)
            .map(|it| it.0)
    }
}
