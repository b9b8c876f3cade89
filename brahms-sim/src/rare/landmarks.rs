//! When the activities of plain runs end. A duration may have to meet one that has yet to begin.

use std::collections::BTreeMap;
use std::ops::Range;

use brahms_model::ir::{ConceptId, Time};
use brahms_semantics::System;
use rustc_hash::FxHashMap;

/// The ends that are noted, of each performer and in all.
const MOST_EACH: u32 = 256;
const MOST: usize = 4096;
/// How many activities of a fixed length may lie between a duration and a meeting.
const MOST_FIXED: usize = 3;

/// One who has more ends than this within a range, as a clock does, would crowd out the others.
const MOST_MET: usize = 16;

/// Whose activity it is, and how many of theirs ended before.
type End = (ConceptId, u32);

/// Those of one run.
#[derive(Default)]
pub struct Ends {
    times: BTreeMap<End, Time>,
    counts: FxHashMap<ConceptId, u32>,
}

impl Ends {
    pub fn note(&mut self, who: ConceptId, time: Option<Time>) {
        let count = self.counts.entry(who).or_default();
        if let Some(time) = time.filter(|_| *count < MOST_EACH && self.times.len() < MOST) {
            self.times.insert((who, *count), time);
        }
        *count += 1;
    }

    fn next(&self, who: ConceptId) -> End {
        (who, self.counts.get(&who).copied().unwrap_or(0))
    }
}

#[derive(Default)]
pub struct Landmarks {
    /// Of each end that a quarter of the runs have.
    spans: Vec<(ConceptId, Range<Time>)>,
    /// From an end to the next of the same performer, where that never varies.
    gaps: FxHashMap<End, Time>,
}

impl Landmarks {
    pub fn new<'a>(runs: impl ExactSizeIterator<Item = &'a Ends>) -> Self {
        let (count, mut spans, mut gaps) = (runs.len(), BTreeMap::new(), FxHashMap::default());
        for Ends { times, .. } in runs {
            for (&end @ (who, index), &time) in times {
                let (runs, least, most) = spans.entry(end).or_insert((0, time, time));
                (*runs, *least, *most) = (*runs + 1, time.min(*least), time.max(*most));
                if let Some(gap) = times.get(&(who, index + 1)).map(|next| next - time) {
                    gaps.entry(end).or_insert(Some(gap)).take_if(|earlier| *earlier != gap);
                }
            }
        }
        let common = spans.into_iter().filter(|(_, (runs, ..))| 4 * runs > count);
        let span = |((who, _), (runs, least, most)): (End, (usize, Time, Time))| {
            // Few runs fall short of the ends of a span.
            let margin = 8 * (most - least) / runs as Time;
            (who, least.saturating_sub(margin)..most + margin + 1)
        };
        let gaps = gaps.into_iter().filter_map(|(end, gap)| Some((end, gap?))).collect();
        Self { spans: common.map(span).collect(), gaps }
    }

    /// The lengths with which an activity, or one that is sure to follow it, would end with that of another.
    pub fn meetings(
        &self,
        system: &System,
        ends: &Ends,
        who: ConceptId,
        lengths: &Range<Time>,
    ) -> Vec<Range<Time>> {
        let others = system.concepts().rev().take(MOST).filter(|&it| it != who);
        let present = others.filter_map(|it| Some((it, system.clock() + system.time_left(it)?.latest)));
        let sure = present
            .flat_map(|(it, end)| self.delays(ends.next(it)).map(move |delay| end + delay..end + delay + 1));
        let (earliest, latest) = (system.clock() + lengths.start, system.clock() + lengths.end);
        let usual = self.spans.chunk_by(|left, right| left.0 == right.0).filter(|own| own[0].0 != who);
        let is_met = |span: &&(_, Range<Time>)| span.1.start < latest && earliest < span.1.end;
        let usual = usual
            .filter(|own| own.iter().filter(is_met).nth(MOST_MET).is_none())
            .flatten()
            .map(|it| it.1.clone());
        let starts = Vec::from_iter(self.delays(ends.next(who)).map(|delay| system.clock() + delay));
        let each = sure.chain(usual).flat_map(|Range { start, end }| {
            starts.iter().map(move |&from| start.saturating_sub(from)..end.saturating_sub(from))
        });
        each.filter(|span| span.start < lengths.end && lengths.start < span.end).collect()
    }

    /// From an end to itself, and to those that follow it after a fixed time.
    fn delays(&self, (who, index): End) -> impl Iterator<Item = Time> {
        let next =
            move |&(index, delay): &(u32, Time)| Some((index + 1, delay + self.gaps.get(&(who, index))?));
        std::iter::successors(Some((index, 0)), next).take(1 + MOST_FIXED).map(|it| it.1)
    }
}
