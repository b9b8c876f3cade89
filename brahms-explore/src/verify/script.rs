//! A path of the graph, as choices that the simulator can follow.

use std::collections::VecDeque;

use brahms_model::ir::{ConceptId, Slot, Time};
use brahms_semantics::{
    Chooser, Draw, DrawKind, FreeChoice, Instance, RandomDuration, Ranker, RoundKind, System,
};
use brahms_sim::Point;
use brahms_syntax::Span;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub end: Point,
    pub loop_from: Option<Point>,
    /// Whether members of the path go by other names in the run.
    pub is_renamed: bool,
    /// The time of each round. Between two activities that were merged, the run has rounds that are not among these.
    pub rounds: Vec<Time>,
    /// By the number of a round, from 1, the place of each performer that is listed in it.
    pub places: FxHashMap<(u32, ConceptId), u32>,
    /// For each rule that asks anything. Under other names, it may ask in another order.
    pub answers: VecDeque<Vec<Answer>>,
    pub rounds_begun: usize,
    pub is_listed: bool,
    pub is_finishing: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Answer {
    Choice(Instance),
    Draw { who: ConceptId, kind: DrawKind, span: Span, slot: Slot, succeeds: bool },
    Duration(Time),
}

impl Script {
    /// The answer to the present rule that fits best, and the first of those.
    fn take<T>(&mut self, fit: impl Fn(&Answer) -> Option<(u8, T)>) -> Option<T> {
        let answers = self.answers.front_mut()?;
        let fitting = answers.iter().enumerate().filter_map(|(index, answer)| Some((index, fit(answer)?)));
        let (index, (_, answer)) = fitting.min_by_key(|(_, (misfit, _))| *misfit)?;
        answers.remove(index);
        self.answers.pop_front_if(|answers| answers.is_empty());
        Some(answer)
    }
}

/// Past its end, it takes the first option, and each duration is as long as it can be.
impl Chooser for Script {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        let fit = |answer: &Answer| match answer {
            Answer::Choice(chosen) => Some((0, choice.options.iter().position(|option| option == chosen)?)),
            _ => None,
        };
        self.take(fit).unwrap_or(0)
    }

    fn chance(&mut self, _: &System, draw: &Draw) -> bool {
        // The draw for a whole map goes by its first entry, which may be another member's.
        let fit = |answer: &Answer| match *answer {
            Answer::Draw { who, kind, span, slot, succeeds }
                if (who, kind, span) == (draw.who, draw.kind, draw.span) =>
            {
                Some((u8::from(slot != draw.slot) + u8::from(slot.subject != draw.slot.subject), succeeds))
            }
            _ => None,
        };
        self.take(fit).unwrap_or(true)
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        let fit =
            |answer: &Answer| if let Answer::Duration(seconds) = *answer { Some((0, seconds)) } else { None };
        self.take(fit).or(Some(duration.max))
    }
}

impl Ranker for Script {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.is_listed = self.rounds.get(self.rounds_begun).is_some_and(|&time| time <= system.clock());
        self.rounds_begun += usize::from(self.is_listed);
        self.is_finishing = kind == RoundKind::Finish;
    }

    /// One that is not listed has nothing to do, and goes first; but in a round that the path leaves unfinished its
    /// turn may be still to come, and in a finish round it has been deleted by then.
    fn rank(&mut self, _: &System, who: ConceptId) -> u32 {
        let is_unfinished = self.is_listed && self.rounds_begun == self.rounds.len() && !self.end.settled;
        let is_last = self.is_finishing || is_unfinished;
        let place = self.places.get(&(self.rounds_begun as u32, who)).filter(|_| self.is_listed);
        place.map_or(if is_last { u32::MAX } else { 0 }, |&place| place)
    }
}
