//! Where a run breaks a formula, and by which atoms.

use brahms_model::analysis::{Pattern, Response, Trigger};
use brahms_model::ir::{Atom, AtomId, Formula, Properties, Time};
use brahms_semantics::{Moment, Standing, System};

use super::causes::{Causes, DeedId};
use super::{AtomChanges, Question};
use crate::monitor::{Ending, Outcome, Word};
use crate::trace::{Point, Trace};

pub(super) enum Breach {
    /// Nothing that follows can mend it. `errs` if what goes wrong is that an atom meets an error.
    At {
        point: Point,
        flips: Vec<FlipId>,
        errs: bool,
    },
    /// `late` is the first state after the deadline, if the run has one.
    Unanswered {
        since: Point,
        flips: Vec<FlipId>,
        response: Formula,
        /// Those parts of it that never come, if it is a conjunction and has any; otherwise all of it.
        awaited: Formula,
        due: Option<Time>,
        late: Option<Point>,
    },
    WholeRun,
}

/// The truth of a question's atoms along a run.
pub(super) struct Course<'a> {
    pub properties: &'a Properties,
    watched: Vec<AtomId>,
    /// The times at which a `time` atom may change, latest first.
    boundaries: Vec<Time>,
    /// The first state of each instant, and each in which some atom changes.
    states: Vec<(Point, Vec<bool>)>,
    pub flips: Vec<Flip>,
}

pub(super) type FlipId = usize;

/// A change in an atom about the model, or its being true from the start.
pub(super) struct Flip {
    pub point: Point,
    pub atom: AtomId,
    pub truth: bool,
    pub causes: Vec<DeedId>,
}

/// For a formula of no common shape, so many of each atom's latest changes are taken to matter.
const LATEST_FLIPS: usize = 2;

impl Breach {
    /// The state after which nothing more need be told.
    pub fn end(&self, trace: &Trace) -> Option<Point> {
        match *self {
            Self::At { point, .. } | Self::Unanswered { late: Some(point), .. } => Some(point),
            _ => Some(trace.stop).filter(|_| trace.loop_from.is_none()),
        }
    }
}

impl<'a> Course<'a> {
    pub fn new(question: &'a Question) -> Self {
        let properties = &question.properties;
        let watched = Formula::And(
            question.formula.iter().chain(&question.errorless).chain(&question.observed).cloned().collect(),
        )
        .atoms();
        let mut boundaries = properties.time_boundaries(watched.iter().copied());
        boundaries.reverse();
        Self { properties, watched, boundaries, states: Vec::new(), flips: Vec::new() }
    }

    pub fn observe(&mut self, system: &System, point: Point, moment: Moment, causes: &Causes) {
        while let Some(time) = self.boundaries.pop_if(|boundary| *boundary <= point.time) {
            let Some((last, truths)) = self.states.last().filter(|_| time < point.time) else { continue };
            let truths =
                self.watched.iter().zip(truths).map(|(&atom, &truth)| match self.properties.atom(atom) {
                    Atom::Time(comparison, bound) => comparison.accepts(time.cmp(bound)),
                    _ => truth,
                });
            self.states.push((Point { time, rules: point.rules, ..*last }, truths.collect()));
        }
        let standing =
            Standing { time: point.time, settled: point.settled, finished: moment == Moment::Finished };
        let truths =
            Vec::from_iter(self.watched.iter().map(|&it| system.is_true(self.properties.atom(it), standing)));
        let last = self.states.last();
        for (column, (&atom, &truth)) in self.watched.iter().zip(&truths).enumerate() {
            let named = self.properties.atom(atom);
            if !named.is_about_the_scheduler() && truth != last.is_some_and(|(_, before)| before[column]) {
                self.flips.push(Flip { point, atom, truth, causes: causes.of_atom(system, named) });
            }
        }
        if last.is_none_or(|(before, old)| (before.time, old) != (point.time, &truths)) {
            self.states.push((point, truths));
        }
    }

    /// The earliest breach that takes no loop to see, if there is one.
    pub fn breach(&self, question: &Question, trace: &Trace) -> Breach {
        let first = |formula: &Formula, errs| {
            let found = Pattern::split(formula).into_iter().filter_map(|pattern| match pattern {
                Pattern::Invariant(body) => {
                    let state = (0..self.states.len()).find(|&state| !self.is_true(&body, state))?;
                    Some(Breach::At {
                        point: self.states[state].0,
                        flips: self.flips_behind(&body, state),
                        errs,
                    })
                }
                Pattern::Response(response) => self.unanswered(response, trace),
                Pattern::General(formula) => self.doomed(&formula, errs),
            });
            found.min_by_key(|breach| match *breach {
                Breach::At { point, .. } | Breach::Unanswered { late: Some(point), .. } => (false, point),
                _ => (true, Point::default()),
            })
        };
        let mut erring = question.errorless.iter().filter_map(|formula| first(formula, true));
        let erring = erring.find(|it| matches!(it, Breach::At { .. }));
        let broken = question.formula.as_ref().and_then(|formula| first(formula, false));
        // Nothing is read after a breach, unless the assumptions are still in doubt.
        let is_assumed = question.properties.properties.iter().any(|it| !it.assumptions.is_empty());
        let is_sooner = match (&broken, erring.as_ref().and_then(|it| it.end(trace))) {
            (Some(Breach::At { point, .. }), Some(error)) => *point < error,
            (Some(Breach::Unanswered { late: Some(point), .. }), Some(error)) => *point <= error,
            _ => false,
        };
        erring.filter(|_| is_assumed || !is_sooner).or(broken).unwrap_or(Breach::WholeRun)
    }

    fn unanswered(
        &self,
        Response { trigger, response, deadline }: Response,
        trace: &Trace,
    ) -> Option<Breach> {
        let (mut open, mut late, mut answered, mut memory) = (None::<usize>, None, None, false);
        let due = |open: usize| deadline.map(|deadline| self.states[open].0.time.saturating_add(deadline));
        for (state, &(point, _)) in self.states.iter().enumerate() {
            if open.and_then(due).is_some_and(|due| point.time > due) {
                late = Some(point);
                break;
            }
            let is_triggered = trigger.fires(&mut memory, |it| self.is_true(it, state));
            open = open.or(is_triggered.then_some(state));
            if self.is_true(&response, state) {
                (open, answered) = (None, Some(point));
            }
        }
        let open = open?;
        let comes_round = trace.loop_from.is_some_and(|from| answered > Some(from));
        let is_over = trace.end == crate::Reason::Finished || trace.loop_from.is_some();
        let is_shown = match due(open) {
            _ if late.is_some() => true,
            Some(due) => is_over || due <= trace.stop.time,
            None => is_over && !comes_round,
        };
        let last = self.states.partition_point(|&(point, _)| late.is_none_or(|late| point < late)) - 1;
        let is_lacking = |part: &&Formula| (open..=last).all(|state| !self.is_true(part, state));
        let parts = if let Formula::And(all) = &response { &all[..] } else { &[] };
        let awaited = match Vec::from_iter(parts.iter().filter(is_lacking).cloned()) {
            lacking if lacking.is_empty() => response.clone(),
            lacking => Formula::And(lacking),
        };
        let mut flips = self.flips_behind(&awaited, last);
        if let Trigger::While(trigger) | Trigger::Rise(trigger) = &trigger {
            flips.extend(self.flips_behind(trigger, open));
        }
        is_shown.then(|| Breach::Unanswered {
            since: self.states[open].0,
            flips,
            response,
            awaited,
            due: due(open),
            late,
        })
    }

    /// Finds by halving the first state after which nothing could make the formula true.
    fn doomed(&self, formula: &Formula, errs: bool) -> Option<Breach> {
        let is_open = |last: usize| {
            let mut word = Word::new(formula);
            (0..=last).for_each(|state| word.push(self.states[state].0.time, |atom| self.truth(atom, state)));
            word.outcome(self.properties, formula, Ending::Error) != Outcome::Fails
        };
        let first = Vec::from_iter(0..self.states.len()).partition_point(|&last| is_open(last));
        let point = self.states.get(first)?.0;
        Some(Breach::At { point, flips: self.latest_flips(formula.atoms(), point, LATEST_FLIPS), errs })
    }

    /// For a run that is wrong only as a whole.
    pub fn last_flips(&self, point: Point) -> Vec<FlipId> {
        self.latest_flips(self.watched.clone(), point, LATEST_FLIPS)
    }

    /// The changes that gave a formula with no temporal operator the truth that it has in a state.
    fn flips_behind(&self, formula: &Formula, state: usize) -> Vec<FlipId> {
        let (mut atoms, mut open) = (Vec::new(), vec![formula]);
        while let Some(formula) = open.pop() {
            let with_truth =
                |all: &'_ [Formula], truth| all.iter().position(|it| self.is_true(it, state) == truth);
            match formula {
                Formula::Atom(atom) => atoms.push(*atom),
                Formula::And(all) if let Some(first) = with_truth(all, false) => open.push(&all[first]),
                Formula::Or(any) if let Some(first) = with_truth(any, true) => open.push(&any[first]),
                Formula::Implies(left, _) if !self.is_true(left, state) => open.push(left),
                _ => open.extend(formula.operands()),
            }
        }
        self.latest_flips(atoms, self.states[state].0, 1)
    }

    fn latest_flips(&self, atoms: Vec<AtomId>, point: Point, most: usize) -> Vec<FlipId> {
        let known = self.flips.partition_point(|flip| flip.point <= point);
        let of = |atom| (0..known).rev().filter(move |&flip| self.flips[flip].atom == atom).take(most);
        atoms.into_iter().flat_map(of).collect()
    }

    pub fn changes(&self, most: usize) -> Vec<AtomChanges> {
        let shown = self.watched.iter().filter(|&&atom| !self.properties.atom(atom).is_about_the_scheduler());
        let of_atom = |&atom: &AtomId| {
            let flips = self.flips.iter().filter(|flip| flip.atom == atom).rev().take(most);
            let mut changes = Vec::from_iter(flips.map(|it| (it.point.time, it.point.rules, it.truth)));
            changes.reverse();
            AtomChanges { text: self.properties.atoms[atom.index()].text.clone(), changes }
        };
        shown.map(of_atom).collect()
    }

    fn is_true(&self, formula: &Formula, state: usize) -> bool {
        formula.is_true(&|atom| self.truth(atom, state))
    }

    fn truth(&self, atom: AtomId, state: usize) -> bool {
        self.watched.binary_search(&atom).is_ok_and(|column| self.states[state].1[column])
    }
}
