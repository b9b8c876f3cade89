//! A path of the graph, as choices that the simulator can follow.

use brahms_model::ir::{ConceptId, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, FreeChoice, Instance, RandomDuration, Ranker, RoundKind, System, Turn,
};
use brahms_sim::Point;
use rustc_hash::FxHashMap;

use crate::space::{Decision, Space};
use crate::subject::Run;

#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    /// One for each node of the path.
    pub points: Vec<Point>,
    /// The place of each performer that is listed in each round.
    rounds: Vec<FxHashMap<ConceptId, u64>>,
    answers: Vec<u64>,
    rounds_begun: usize,
    answers_given: usize,
}

impl Script {
    /// The search learns a hidden duration as it ends, and the simulator needs it as it begins. So this goes
    /// through the run once, to see how long each turns out to be.
    pub fn of(program: &Program, space: &dyn Space, run: &Run) -> Self {
        let mut script = Self { points: vec![Point::default()], ..Self::default() };
        let mut system = System::new(program);
        let mut rehearsal = Rehearsal::default();
        // By performer and the workframes that it is in: which answer is the length.
        let mut hidden = FxHashMap::default();
        let (mut kind, mut taking, mut rules) = (RoundKind::Think, ConceptId(0), 0);
        for (decisions, &node) in space.decisions(&run.path).into_iter().zip(&run.path[1..]) {
            for decision in decisions {
                match decision {
                    Decision::Round(next) => {
                        go_on_with_hidden_durations(&mut system);
                        kind = next;
                        script.rounds.push(FxHashMap::default());
                    }
                    Decision::Turn(who) => {
                        taking = who;
                        if let Some(round) = script.rounds.last_mut() {
                            round.insert(who, round.len() as u64 + 1);
                        }
                    }
                    Decision::Answer(answer) => rehearsal.waiting.push_back(answer),
                    Decision::Rule => {
                        let mut turn = Turn::new(&mut system, taking, &mut rehearsal, None);
                        let fired = if kind == RoundKind::Think { turn.think() } else { turn.finish() };
                        rules += u64::from(fired.is_ok());
                        if let Some(index) = rehearsal.just_hidden.take() {
                            hidden.insert((taking, workframes_of(&system, taking)), index);
                        }
                    }
                    Decision::Wait(seconds) => {
                        go_on_with_hidden_durations(&mut system);
                        system.wait(seconds);
                    }
                    Decision::Over(who) => {
                        if let (Some(index), Some(left)) =
                            (hidden.remove(&(who, workframes_of(&system, who))), system.time_left(who))
                        {
                            rehearsal.given[index] -= left.latest;
                        }
                        system.reveal(who, true);
                    }
                }
            }
            let settled = space.graph().shape(node).settled;
            script.points.push(Point { time: system.clock(), rules, settled });
        }
        // The path may end between a rule's free choices.
        script.answers = rehearsal.given.into_iter().chain(rehearsal.waiting).collect();
        script
    }

    pub fn end(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    fn answer(&mut self) -> u64 {
        self.answers_given += 1;
        self.answers.get(self.answers_given - 1).copied().unwrap_or(0)
    }
}

fn go_on_with_hidden_durations(system: &mut System) {
    for who in system.concepts() {
        if system.odds_of_ending(who).is_some() {
            system.reveal(who, false);
        }
    }
}

fn workframes_of(system: &System, who: ConceptId) -> Vec<Instance> {
    let currents = system.performer(who).work.active().filter_map(|level| level.current.as_ref());
    currents.map(|workframe| workframe.instance.clone()).collect()
}

/// Gives the search's answers, and lists them with one more for each hidden duration.
#[derive(Default)]
struct Rehearsal {
    waiting: std::collections::VecDeque<u64>,
    given: Vec<u64>,
    just_hidden: Option<usize>,
}

impl Rehearsal {
    fn answer(&mut self) -> u64 {
        self.given.push(self.waiting.pop_front().unwrap_or(0));
        self.given[self.given.len() - 1]
    }
}

impl Chooser for Rehearsal {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        (self.answer() as usize).min(choice.options.len() - 1)
    }

    fn chance(&mut self, _: &System, _: &Draw) -> bool {
        self.answer() == 0
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        if !duration.can_hide {
            return Some(duration.min.saturating_add(self.answer()).min(duration.max));
        }
        // One that is never seen to end takes as long as it can.
        self.just_hidden = Some(self.given.len());
        self.given.push(duration.max - duration.min);
        None
    }
}

impl Chooser for Script {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        (self.answer() as usize).min(choice.options.len() - 1)
    }

    fn chance(&mut self, _: &System, _: &Draw) -> bool {
        self.answer() == 0
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        Some(duration.min.saturating_add(self.answer()).min(duration.max))
    }
}

impl Ranker for Script {
    fn round(&mut self, _: &System, _: RoundKind) {
        self.rounds_begun += 1;
    }

    /// One that is not listed has nothing to do, and goes first; but in a round that the path leaves unfinished,
    /// its turn may simply be still to come.
    fn rank(&mut self, _: &System, who: ConceptId) -> u64 {
        let unfinished = self.rounds_begun == self.rounds.len() && !self.end().settled;
        let place = self.rounds.get(self.rounds_begun - 1).and_then(|round| round.get(&who));
        place.copied().unwrap_or(if unfinished { u64::MAX } else { 0 })
    }
}
