//! Goes through a path once with no clock, to write its script.
//!
//! A search may sort the members of each state, learn a duration only as it ends, or keep no more than bounds on it.
//! The simulator needs each member under its own name, and each duration as it begins.

use std::collections::VecDeque;
use std::ops::Range;

use brahms_model::ir::{ConceptId, LONGEST_DURATION, Permutation, Time};
use brahms_model::program::Program;
use brahms_semantics::{Chooser, Draw, FreeChoice, RandomDuration, RoundKind, System, Turn, Window};
use brahms_sim::Point;
use rustc_hash::FxHashMap;

use super::open_lengths::{OpenLengths, Part};
use super::script::{Answer, Script};
use super::timing::{self, Constraint};
use crate::graph::Graph;
use crate::space::Decision;
use crate::subject::Run;

/// What is decided on each edge of a run, and whether the edge leads to a settled state.
pub(super) struct Path {
    pub edges: Vec<(Vec<Decision>, bool)>,
    pub loop_from: Option<usize>,
}

/// How often to go round a loop before the part that repeats, and in it. A timing may need more than once to close.
const LAPS: [(usize, usize); 6] = [(0, 1), (1, 1), (1, 2), (3, 3), (4, 4), (12, 12)];

impl Path {
    pub fn new(graph: &Graph, run: &Run, decisions: Vec<Vec<Decision>>) -> Self {
        let settles = run.path[1..].iter().map(|&node| graph.shape(node).settled);
        Self { edges: decisions.into_iter().zip(settles).collect(), loop_from: run.loop_from }
    }

    /// `None` if it has no timing, as a path of zones may not.
    pub fn script(&self, program: &Program) -> Option<Script> {
        let (stem, lap) = self.edges.split_at(self.loop_from.unwrap_or(self.edges.len()));
        let swaps = lap.iter().flat_map(|(decisions, _)| decisions).filter_map(|decision| match *decision {
            Decision::Swap(one, other) => Some(Permutation::swap(one, other)),
            _ => None,
        });
        let each_lap = swaps.fold(Permutation::default(), |all, swap| all.then(&swap));
        let powers = std::iter::successors(Some(each_lap.clone()), |power| Some(power.then(&each_lap)));
        let period = 1 + powers.take_while(|power| !power.is_identity()).count();
        LAPS[..if lap.is_empty() { 1 } else { LAPS.len() }].iter().find_map(|&(before, within)| {
            let mut rehearsal = Rehearsal::new(program);
            rehearsal.follow(stem);
            (0..before).for_each(|_| rehearsal.follow(lap));
            let beginning = self.loop_from.map(|_| (rehearsal.point, rehearsal.under_way()));
            (0..within * period).for_each(|_| rehearsal.follow(lap));
            rehearsal.finish(beginning)
        })
    }
}

struct Rehearsal<'p> {
    /// Each time left in it is the number of an activity, past [`LONGEST_DURATION`].
    system: System<'p>,
    /// Swaps that the system has yet to make.
    unmade: Permutation,
    prompter: Prompter,
    /// As in a script, with instants for times.
    rounds: Vec<Time>,
    places: FxHashMap<(u32, ConceptId), u32>,
    turn: (ConceptId, RoundKind),
    activities: Vec<Activity>,
    open_lengths: OpenLengths,
    /// Its time is the number of the instant.
    point: Point,
    marks: FxHashMap<usize, usize>,
    constraints: Vec<Constraint>,
    is_timed: bool,
    is_renamed: bool,
}

struct Activity {
    duration: Window,
    /// Its place among the answers, if its duration is hidden.
    answer: Option<(usize, usize)>,
    /// Between which instants it has run.
    stretches: Vec<Range<usize>>,
    /// Whether it is known not to have been due at the last of those.
    has_outlasted: bool,
    is_over: bool,
    /// How much of its duration is that of the next activity.
    merged: Time,
    /// If it is only the part up to a look, of one whose length is open.
    part: Option<Part>,
}

/// The duration of each activity that is under way, and the stretches that it has run; and the open lengths among them.
type UnderWay = (Vec<(Window, Vec<Range<usize>>)>, Vec<usize>);

impl<'p> Rehearsal<'p> {
    fn new(program: &'p Program) -> Self {
        let (unmade, prompter, rounds, activities, point, marks, constraints) = Default::default();
        let (system, turn) = (System::new(program), (ConceptId(0), RoundKind::Think));
        Self {
            system,
            unmade,
            prompter,
            rounds,
            places: FxHashMap::default(),
            turn,
            activities,
            open_lengths: OpenLengths::default(),
            point,
            marks,
            constraints,
            is_timed: true,
            is_renamed: false,
        }
    }

    fn follow(&mut self, edges: &[(Vec<Decision>, bool)]) {
        for (decisions, settles) in edges {
            decisions.iter().for_each(|&decision| self.decide(decision));
            self.point.settled = *settles;
        }
    }

    fn decide(&mut self, decision: Decision) {
        let now = self.point.time as usize;
        match decision {
            Decision::Swap(one, other) => {
                let swap = Permutation::swap(one, other);
                (self.unmade, self.prompter.names) =
                    (self.unmade.then(&swap), swap.then(&self.prompter.names));
                self.is_renamed = true;
            }
            Decision::Round(kind) => {
                self.turn.1 = kind;
                self.rounds.push(self.point.time);
            }
            Decision::Turn(who) => {
                self.turn.0 = who;
                let place = self.places.len() as u32 + 1;
                self.places.insert((self.rounds.len() as u32, self.prompter.names.of(who)), place);
            }
            Decision::Answer(answer) => self.prompter.waiting.push_back(answer),
            Decision::LeftOpen => self.prompter.leaves_open = true,
            Decision::Rule => self.fire(),
            Decision::Merge(who, _) => self.merge(who),
            Decision::Over(who) => self.end(who),
            Decision::Wait(seconds) => self.wait(seconds, seconds),
            Decision::WaitAtLeast(seconds) => self.wait(seconds, Time::MAX),
            Decision::NobodyDue => {
                self.running().into_iter().for_each(|it| self.activities[it].has_outlasted = true)
            }
            Decision::Mark(mark) => drop(self.marks.insert(mark, now)),
            Decision::Since { mark, least, most } => {
                let then = mark.and_then(|mark| self.marks.get(&mark)).copied().unwrap_or(0);
                self.constraints.push(Constraint::between(then, now, least, most));
            }
        }
    }

    fn fire(&mut self) {
        let (who, kind) = self.turn;
        if kind == RoundKind::Finish {
            self.end(who);
        }
        self.make_swaps();
        let starts = &mut Vec::new();
        let mut turn = Turn::new(&mut self.system, who, &mut self.prompter, None, starts);
        self.point.rules +=
            u64::from(if kind == RoundKind::Think { turn.think() } else { turn.finish() }.is_ok());
        let Prompter { asked, given, hidden, leaves_open, .. } = &mut self.prompter;
        let mut answer = hidden.take().map(|index| (given.len(), index));
        if let Some(answer) = answer.take_if(|_| std::mem::take(leaves_open)) {
            self.open_lengths.begin(&mut self.system, who, answer);
        }
        given.extend((!asked.is_empty()).then(|| std::mem::take(asked)));
        if let Some(duration) = self.system.time_left(who).filter(|&left| activity_in(left).is_none()) {
            let number = LONGEST_DURATION + 1 + self.activities.len() as Time;
            self.system.restore_time_left(who, Some(Window::exactly(number)));
            self.activities.push(Activity {
                duration,
                answer,
                stretches: Vec::new(),
                has_outlasted: false,
                is_over: false,
                merged: 0,
                part: OpenLengths::part(&self.system, who),
            });
        }
    }

    /// The run will go on to the next activity in its own time, with nothing to decide.
    fn merge(&mut self, who: ConceptId) {
        self.make_swaps();
        let Some(number) = self.system.time_left(who) else { return };
        let starts = &mut Vec::new();
        let mut turn = Turn::new(&mut self.system, who, &mut self.prompter, None, starts);
        self.point.rules += u64::from(turn.finish().is_ok()) + u64::from(turn.think().is_ok());
        if let Some((index, next)) = activity_in(number).zip(self.system.time_left(who)) {
            let Activity { duration, merged, .. } = &mut self.activities[index];
            *duration = Window { earliest: duration.earliest.max(1), ..*duration }.after(next.latest);
            *merged = next.latest;
        }
        self.system.restore_time_left(who, Some(number));
    }

    fn end(&mut self, who: ConceptId) {
        self.make_swaps();
        if let Some(activity) = self.system.time_left(who).and_then(activity_in) {
            self.activities[activity].is_over = true;
        }
    }

    fn wait(&mut self, least: Time, most: Time) {
        let now = self.point.time as usize;
        for activity in self.running() {
            let Activity { stretches, has_outlasted, .. } = &mut self.activities[activity];
            let start = stretches.pop_if(|last| last.end == now).map_or(now, |last| last.start);
            stretches.push(start..now + 1);
            *has_outlasted = false;
        }
        self.constraints.push(Constraint::between(now, now + 1, least, most));
        self.is_timed &= least == most;
        self.point.time += 1;
    }

    fn running(&self) -> Vec<usize> {
        self.system.concepts().filter_map(|who| activity_in(self.system.time_left(who)?)).collect()
    }

    fn under_way(&mut self) -> UnderWay {
        self.make_swaps();
        let system = &self.system;
        let set_aside = system.concepts().flat_map(|who| system.performer(who).work.begun());
        let all =
            self.running().into_iter().chain(set_aside.filter_map(|progress| activity_in(progress.left)));
        let each = all.map(|it| &self.activities[it]).map(|it| {
            (it.part.map_or(it.duration, |part| self.open_lengths.window(part)), it.stretches.clone())
        });
        (each.collect(), OpenLengths::under_way(system))
    }

    fn make_swaps(&mut self) {
        if !self.unmade.is_identity() {
            let snapshot = self.system.snapshot().permuted(&std::mem::take(&mut self.unmade));
            self.system = System::from_snapshot(self.system.program(), snapshot, 0);
        }
    }

    /// A loop comes back to its state if each activity has then run as long as the one that was in its place.
    fn finish(mut self, beginning: Option<(Point, UnderWay)>) -> Option<Script> {
        let instants = self.point.time as usize + 1;
        if !self.is_timed {
            for activity in self.activities.iter().filter(|it| !it.stretches.is_empty() || it.part.is_some())
            {
                let Activity { duration, stretches, has_outlasted, is_over, part, .. } = activity;
                let outlasts = *has_outlasted && !is_over;
                self.constraints.push(match *part {
                    Some(part) => self.open_lengths.spend(part, stretches, *is_over, outlasts, instants),
                    None => {
                        let least = if *is_over { duration.earliest } else { 0 };
                        Constraint::sum(
                            &[(1, stretches)],
                            least,
                            duration.latest.checked_sub(outlasts.into())?,
                        )
                    }
                });
            }
            if let Some((_, (at_first, open_at_first))) = &beginning {
                let (at_last, open_at_last) = self.under_way();
                for ((first, taken), (last, added)) in at_first.iter().zip(at_last) {
                    (*first == last)
                        .then(|| self.constraints.push(Constraint::sum(&[(1, &added), (-1, taken)], 0, 0)))?;
                }
                let pairs = open_at_first.iter().zip(open_at_last);
                self.constraints.extend(pairs.map(|(&first, last)| OpenLengths::same(first, last, instants)));
            }
        }
        let bounds = self.open_lengths.bounds(instants);
        let variables = instants + bounds.len();
        self.constraints.extend(bounds);
        let times = timing::solve(variables, &self.constraints)?;
        let mut answers = self.prompter.given;
        let hidden = self.activities.iter().filter(|it| it.is_over);
        let hidden =
            hidden.filter_map(|it| Some((it.answer?, timing::length(&it.stretches, &times) - it.merged)));
        for ((rule, index), seconds) in hidden.chain(self.open_lengths.solved(&times, instants)) {
            answers[rule][index] = Answer::Duration(seconds);
        }
        let timed = |point: Point| Point { time: times[point.time as usize], ..point };
        Some(Script {
            end: timed(self.point),
            loop_from: beginning.map(|(point, _)| timed(point)),
            is_renamed: self.is_renamed,
            rounds: self.rounds.into_iter().map(|instant| times[instant as usize]).collect(),
            places: self.places,
            answers: answers.into(),
            ..Script::default()
        })
    }
}

fn activity_in(left: Window) -> Option<usize> {
    left.earliest.checked_sub(LONGEST_DURATION + 1).map(|number| number as usize)
}

/// Gives the search's answers, and notes them under the names that the members have in the run.
#[derive(Default)]
struct Prompter {
    waiting: VecDeque<u64>,
    names: Permutation,
    /// Of the present rule, and of those before it.
    asked: Vec<Answer>,
    given: Vec<Vec<Answer>>,
    hidden: Option<usize>,
    leaves_open: bool,
}

impl Chooser for Prompter {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        let index = (self.waiting.pop_front().unwrap_or(0) as usize).min(choice.options.len() - 1);
        self.asked.push(Answer::Choice(choice.options[index].renamed(&mut |it| self.names.of(it))));
        index
    }

    fn chance(&mut self, _: &System, draw: &Draw) -> bool {
        let (succeeds, slot) =
            (self.waiting.pop_front().unwrap_or(0) == 0, draw.slot.renamed(&mut |it| self.names.of(it)));
        self.asked.push(Answer::Draw {
            who: self.names.of(draw.who),
            kind: draw.kind,
            span: draw.span,
            slot,
            succeeds,
        });
        succeeds
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        let above = if duration.can_hide { None } else { Some(self.waiting.pop_front().unwrap_or(0)) };
        let above = above.filter(|_| !self.leaves_open);
        let seconds = above.map(|above| duration.min.saturating_add(above).min(duration.max));
        self.hidden = seconds.is_none().then_some(self.asked.len());
        // One that is never seen to end takes as long as it can.
        self.asked.push(Answer::Duration(seconds.unwrap_or(duration.max)));
        seconds
    }
}
