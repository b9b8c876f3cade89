//! Which choices mattered. Each is made another way, and the run goes on with every other answer as it was.

use std::hash::BuildHasher;

use brahms_model::analysis::settled_only;
use brahms_model::host::Message;
use brahms_model::ir::{ActivityKey, AtomId, ConceptId, Order, Time};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, Ending, Event, FreeChoice, Interest, Moment, Observer, RandomDuration, Ranker, RoundKind,
    RunOptions, Standing, System, simulate,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Question;
use super::breach::Breach;
use super::choices::{
    Asked, Choice, Choices, Round, Subject, subject_of_choice, subject_of_draw, subject_of_duration,
};
use crate::judge::Judge;
use crate::monitor::{Outcome, Reading};
use crate::observers::watching;
use crate::trace::{Point, Trace};

/// No further choice is tried once the trials have fired this many rules.
const BUDGET: u64 = 1_000_000;

/// A trial is followed for twice as many rules as the failure took, and this many more.
const MARGIN: u64 = 1_000;

#[derive(Default)]
pub(super) struct Verdicts {
    /// For each choice that mattered, by its index, an answer that avoids the failure.
    pub better: FxHashMap<usize, u64>,
    pub untried: usize,
}

pub(super) fn try_choices(
    program: &Program,
    trace: &Trace,
    question: &Question,
    breach: &Breach,
    choices: &Choices,
) -> Verdicts {
    let mut answers: FxHashMap<Subject, Vec<usize>> = FxHashMap::default();
    choices
        .made
        .iter()
        .enumerate()
        .for_each(|(index, it)| answers.entry(it.subject).or_default().push(index));
    let end = breach.end(trace).unwrap_or(trace.stop);
    let mut trials = Trials {
        settled_only: &settled_only(&question.properties),
        program,
        trace,
        question,
        breach,
        choices,
        answers,
        end,
        spent: 0,
        course: FxHashMap::default(),
        lacked_a_host: false,
    };

    let is_choice = |asked: &Asked| trace.order == Order::Any || !matches!(asked, Asked::Turn { .. });
    // An error's rule is never completed.
    let last = end.rules + u64::from(end == trace.stop);
    let mut open = Vec::from_iter(
        choices.made.iter().enumerate().filter(|(_, it)| it.step <= last && is_choice(&it.asked)),
    );
    open.sort_by_key(|(_, choice)| !matches!(choice.asked, Asked::Turn { .. }));
    let mut verdicts = Verdicts::default();
    // If the run itself passes for one that avoids the failure, so might any other.
    if !open.is_empty() && !trials.avoids(None) {
        while let Some((index, choice)) = open.pop_if(|_| trials.spent < BUDGET) {
            trials.lacked_a_host = false;
            let better =
                choice.alternatives().into_iter().find(|&answer| trials.avoids(Some((index, answer))));
            verdicts.better.extend(better.map(|answer| (index, answer)));
            verdicts.untried += usize::from(better.is_none() && trials.lacked_a_host);
        }
    }
    Verdicts { untried: verdicts.untried + open.len(), ..verdicts }
}

struct Trials<'a> {
    program: &'a Program,
    trace: &'a Trace,
    question: &'a Question,
    settled_only: &'a [AtomId],
    breach: &'a Breach,
    choices: &'a Choices,
    /// The choices on each subject, in order.
    answers: FxHashMap<Subject, Vec<usize>>,
    end: Point,
    spent: u64,
    /// By each time at which the run itself settled before it failed, a hash of the state, and of its history.
    course: FxHashMap<Time, [u64; 2]>,
    /// Whether a trial has come to a call that may not be made in a run that is only imagined.
    lacked_a_host: bool,
}

impl Trials<'_> {
    /// `change` is the index of a choice, and its new answer.
    fn avoids(&mut self, change: Option<(usize, u64)>) -> bool {
        let properties = &self.question.properties;
        // A response that is still awaited at the changed choice, the step of that, and the deadline.
        let awaited = match (self.breach, change) {
            (Breach::Unanswered { since, response, due, .. }, Some((index, _))) => {
                let step = self.choices.made[index].step;
                (step > since.rules).then_some((response, step, due.unwrap_or(Time::MAX)))
            }
            _ => None,
        };
        let (mut course, changed_at) =
            (std::mem::take(&mut self.course), change.map(|it| self.choices.made[it.0].time));
        let (mut history, mut has_rejoined) = (History::default(), false);
        let mut chooser = Repeater {
            trials: self,
            change,
            asked: FxHashMap::default(),
            round: Round::default(),
            lacks_a_host: false,
        };
        let delay = change.map_or(0, |(index, answer)| match &self.choices.made[index] {
            Choice { asked: Asked::Duration { .. }, answer: before, .. } => answer.saturating_sub(*before),
            _ => 0,
        });
        let (mut judge, mut point, mut has_come) = (Judge::new(properties), Point::default(), false);
        judge.atoms.settled_only = self.settled_only;
        // A longer duration may only put the failure off until then, so it takes as many rules again to tell.
        let (end, not_before) = (self.end, self.end.time.saturating_add(delay));
        // A response that comes is seen to, so there a shorter trial can claim nothing false.
        let margin = if awaited.is_some() { MARGIN / 4 } else { MARGIN };
        let (mut most_rules, mut instants_since) = (2 * end.rules + margin, 0_u64);
        let referee = |system: &System, moment, events: &[Event]| {
            point.advance(system, moment);
            _ = judge.observe(system, moment, events);
            let Point { time, rules, settled } = point;
            history.add(time, &judge.atoms.truths);
            // Most changes, and most of all those of order, make no difference by the end of their instant.
            match changed_at {
                _ if !settled || time >= end.time => {}
                None if rules.saturating_mul(system.concepts().count() as u64) < BUDGET => {
                    course.insert(time, [system.fingerprint(), history.hash]);
                }
                Some(then) if then == time => {
                    has_rejoined = course.get(&time) == Some(&[system.fingerprint(), history.hash])
                }
                _ => {}
            }
            let standing = Standing { time, settled, finished: moment == Moment::Finished };
            has_come = awaited.is_some_and(|(response, step, due)| {
                rules >= step
                    && time <= due
                    && response.is_true(&|atom| system.is_true(properties.atom(atom), standing))
            });
            if time > end.time && time <= not_before && rules < BUDGET / 16 {
                most_rules = most_rules.max(rules + end.rules + MARGIN);
            }
            let is_over = moment == Moment::Settled && time >= end.time && {
                instants_since += 1;
                let fails = || judge.readings(system, &Ending::Stopped) == [Reading::Outcome(Outcome::Fails)];
                rules > most_rules || (instants_since.is_power_of_two() && fails())
            };
            !has_come && !has_rejoined && !is_over && rules <= 2 * most_rules
        };
        // To move the failure beyond a cut is not to avoid it.
        let options = RunOptions { until: None, ..self.trace.options() };
        let (system, ending) =
            simulate(self.program, options, &mut chooser, &mut watching(Interest::Rules, referee));
        let lacks_a_host = chooser.lacks_a_host;
        self.spent += point.rules + system.concepts().count() as u64;
        self.course = course;
        self.lacked_a_host |= lacks_a_host;
        if lacks_a_host || has_rejoined {
            return false;
        }
        let has_got_past = point.settled && point.time >= not_before;
        let ending = if ending == Ending::Stopped && has_got_past { Ending::Until } else { ending };
        let goes_well = matches!(ending, Ending::Finished | Ending::Until);
        match judge.readings(&system, &ending)[..] {
            [Reading::Excluded | Reading::Errs] => false,
            _ if has_come => true,
            [Reading::Outcome(outcome)] if !matches!(self.breach, Breach::At { errs: true, .. }) => {
                goes_well && outcome >= Outcome::HoldsUpToCut
            }
            _ => goes_well,
        }
    }
}

/// A hash of each change to the atoms so far.
#[derive(Default)]
struct History {
    atoms: Vec<bool>,
    hash: u64,
}

impl History {
    fn add(&mut self, time: Time, atoms: &[bool]) {
        if self.atoms != atoms {
            (self.atoms, self.hash) = (atoms.to_vec(), FxBuildHasher.hash_one((self.hash, time, atoms)));
        }
    }
}

/// Gives the answers of the run, in their order, to each question that a performer is asked again. Past their
/// end, those of a loop go round; otherwise chance does what is likeliest, and the last answer stands.
struct Repeater<'a> {
    trials: &'a Trials<'a>,
    change: Option<(usize, u64)>,
    asked: FxHashMap<Subject, usize>,
    round: Round,
    lacks_a_host: bool,
}

impl Repeater<'_> {
    fn answer(&mut self, subject: Subject, last_stands: bool) -> Option<u64> {
        let Trials { trace, choices, answers, .. } = self.trials;
        let (answers, count) = (answers.get(&subject)?, self.asked.entry(subject).or_default());
        let nth = std::mem::replace(count, *count + 1);
        let before_loop = answers
            .partition_point(|&it| trace.loop_from.is_none_or(|from| choices.made[it].step <= from.rules));
        let index = match (answers.get(nth), &answers[before_loop..]) {
            (Some(&index), _) if let Some((_, answer)) = self.change.filter(|it| it.0 == index) => {
                return Some(answer);
            }
            (Some(&index), _) => index,
            (None, []) => *answers.last().filter(|_| last_stands)?,
            (None, in_loop) => in_loop[(nth - before_loop) % in_loop.len()],
        };
        Some(choices.made[index].answer)
    }
}

impl Chooser for Repeater<'_> {
    fn choose(&mut self, _: &System, choice: &FreeChoice) -> usize {
        (self.answer(subject_of_choice(choice), true).unwrap_or(0) as usize).min(choice.options.len() - 1)
    }

    fn chance(&mut self, _: &System, draw: &Draw) -> bool {
        self.answer(subject_of_draw(draw), false).map_or(draw.odds >= 0.5, |answer| answer == 1)
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        let &RandomDuration { min, max, .. } = duration;
        Some(self.answer(subject_of_duration(duration), true).unwrap_or(min.midpoint(max)).clamp(min, max))
    }

    fn seed(&mut self) -> Option<u64> {
        self.lacks_a_host = true;
        None
    }

    /// Only a pure activity is sure to do nothing outside the run.
    fn recall(&mut self, system: &System, _: ActivityKey, class: &str) -> Option<Message> {
        self.lacks_a_host |=
            system.program().host().is_none_or(|host| host.classes().get(class) != Some(&true));
        self.lacks_a_host.then(|| Message::Error(String::new()))
    }
}

impl Ranker for Repeater<'_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.round = self.round.next(system.clock(), kind);
    }

    fn rank(&mut self, _: &System, who: ConceptId) -> u32 {
        let Trials { trace, choices, .. } = self.trials;
        let overtaken = self.change.and_then(|(index, answer)| match choices.made[index] {
            Choice { who: mover, asked: Asked::Turn { round, after }, .. }
                if (mover, round) == (who, self.round) =>
            {
                Some(after[answer as usize])
            }
            _ => None,
        });
        let round = match (trace.loop_from, self.round.time.checked_sub(trace.stop.time)) {
            (Some(from), Some(beyond @ 1..)) if from.time < trace.stop.time => {
                self.round.at(from.time + 1 + (beyond - 1) % (trace.stop.time - from.time))
            }
            _ => self.round,
        };
        let place = choices
            .rounds
            .get(&round)
            .and_then(|turns| turns.iter().position(|&it| it == overtaken.unwrap_or(who)));
        // As in a trace, one with no turn goes first, but last in the round that was cut short.
        place.map_or(if round == choices.round { u32::MAX } else { 0 }, |place| {
            2 * place as u32 + 2 - u32::from(overtaken.is_some())
        })
    }
}
