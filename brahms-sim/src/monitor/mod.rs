//! What the properties and queries say of one run.

mod meter;
mod word;

pub use meter::{Episode, Window};
pub use word::Word;

use brahms_model::analysis::{Errorless, Pattern, Response, Trigger};
use brahms_model::ir::{self, Atom, Claim, Formula, Optimum, Properties, Property, Time};

use self::meter::Meter;

/// Follows one run. Invariants, `eventually`, `within` and responses take constant memory; any other formula
/// keeps each change of its atoms.
///
/// ```
/// use brahms_model::load::{model_from_text, properties_from_formulas};
/// use brahms_sim::monitor::{Ending, Monitor, Outcome, Reading};
///
/// let mut model = model_from_text("agent Guest { attributes: public boolean served; }").unwrap();
/// let properties = properties_from_formulas(&mut model, &["within 60 (fact (Guest.served = true))"]).unwrap();
/// let mut monitor = Monitor::new(&properties);
/// monitor.observe(0, &[false]);
/// monitor.observe(61, &[true]);
/// let readings = monitor.readings(Ending::Finished, false);
/// assert_eq!(readings, [Reading::Outcome(Outcome::Fails)]);
/// ```
#[derive(Clone, Debug)]
pub struct Monitor<'a> {
    properties: &'a Properties,
    watches: Vec<Watch<'a>>,
    /// The times at which some `time` atom changes, latest first.
    boundaries: Vec<Time>,
    last_time: Option<Time>,
    last_atoms: Vec<bool>,
}

/// Why the run has no more states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The last state is the settled one at the time `until`.
    Until,
    /// A run-time error, or any other stop in mid-instant.
    Error,
    /// The clock never advances again. If [`Monitor::mark_loop`] was called, the states since then repeat for
    /// ever; if not, whatever depends on them is undecided.
    Diverged,
    /// The states since [`Monitor::mark_loop`] take time, and repeat for ever. They have been seen once before it too.
    Loops,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Of a formula or a claim about runs; for `probability`, of its formula; for `possible`, of this run.
    Outcome(Outcome),
    /// Of any other query. For `time from` it is the least or the most on this run, and for `waits` the mean.
    Measure(Measure),
    /// It reads an atom that meets an error on this run.
    Errs,
    /// The run breaks an assumption.
    Excluded,
    /// `race free`, `deterministic` and two objectives compare runs.
    NotOfOneRun,
}

/// From worst to best, so that the outcome of a conjunction is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Fails,
    Undecided,
    /// True with the state at `until` repeated, though what comes later could break it.
    HoldsUpToCut,
    Holds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Exactly(f64),
    /// A long run as far as `until`: over the whole window, and over its later half.
    Rate {
        whole: f64,
        late: f64,
    },
    Infinite,
    /// The run was cut during a wait that counts, and this much had been seen by then.
    AtLeast(f64),
    /// What it is measured from never became true; or the clock stopped, so there is no long run.
    Untriggered,
}

impl<'a> Monitor<'a> {
    /// Gives one reading for each property, in order.
    pub fn new(properties: &'a Properties) -> Self {
        Self::over(properties, Window::default())
    }

    pub fn over(properties: &'a Properties, window: Window) -> Self {
        let watches =
            properties.properties.iter().map(|it| Watch::of_property(properties, it, window)).collect();
        let mut boundaries = properties.time_boundaries(properties.atom_ids());
        boundaries.reverse();
        Self { properties, watches, boundaries, last_time: None, last_atoms: Vec::new() }
    }

    /// Takes the state at the start, after a rule, on settling, or at the end of a wait. `atoms` is indexed by
    /// `AtomId`. The seconds in the middle of a wait are filled in, with the `time` atoms as they then are.
    pub fn observe(&mut self, time: Time, atoms: &[bool]) {
        let mut has_changed = self.last_time.is_none() || self.last_atoms != atoms;
        if self.last_time == Some(time) && !has_changed {
            return;
        }
        while let Some(boundary) = self.boundaries.pop_if(|boundary| *boundary <= time) {
            if boundary < time && self.last_time.is_some() {
                set_clock(self.properties, &mut self.last_atoms, boundary);
                has_changed = true;
                self.feed(boundary, true);
            }
        }
        self.last_atoms.clear();
        self.last_atoms.extend_from_slice(atoms);
        self.last_time = Some(time);
        self.feed(time, has_changed);
    }

    fn feed(&mut self, time: Time, has_changed: bool) {
        for watch in &mut self.watches {
            watch.meter.iter_mut().for_each(|meter| meter.observe(time, &self.last_atoms, has_changed));
            for part in watch.all_parts() {
                part.observe(time, &self.last_atoms);
            }
            watch.race.iter_mut().for_each(|(_, word)| word.push(time, |atom| self.last_atoms[atom.index()]));
        }
    }

    /// Says that the last state begins a loop. The run must then go round it once.
    pub fn mark_loop(&mut self) {
        for watch in &mut self.watches {
            for part in watch.all_parts() {
                match part {
                    Part::Invariant { looped, .. } => *looped = true,
                    Part::Response(_, waits) => waits.answered_in_loop = Some(waits.answered),
                    Part::General(_, word) => word.mark_loop(),
                }
            }
        }
    }

    /// Of the formulas that need them.
    pub(crate) fn kept_states(&self) -> usize {
        let parts = self.watches.iter().flat_map(|watch| &watch.parts);
        parts.map(|part| if let Part::General(_, word) = part { word.states() } else { 0 }).sum()
    }

    /// `waiting` is whether some performer waits in the last state.
    pub fn readings(&self, ending: Ending, waiting: bool) -> Vec<Reading> {
        let now = self.last_time.unwrap_or(0);
        self.watches.iter().map(|watch| watch.reading(self, now, ending, waiting)).collect()
    }

    /// For each property; only `waits` has any.
    pub fn episodes(&self) -> Vec<Vec<Episode>> {
        let now = self.last_time.unwrap_or(0);
        self.watches
            .iter()
            .map(|watch| watch.meter.iter().flat_map(|it| it.episodes(now)).collect())
            .collect()
    }

    /// Of a long run, or of `waits`.
    fn measure(&self, meter: &Meter, now: Time, ending: Ending) -> Measure {
        let Meter::LongRun { earnings, before, .. } = meter else {
            let add =
                |(count, sum, open), it: Episode| (count + 1.0, sum + it.length as f64, open || it.is_open);
            return match meter.episodes(now).fold((0.0, 0.0, false), add) {
                (0.0, ..) => Measure::Untriggered,
                (count, sum, true) => Measure::AtLeast(sum / count),
                (count, sum, false) => Measure::Exactly(sum / count),
            };
        };
        let since = |mark: usize| {
            let [earned, per] = [0, 1].map(|it| Some(earnings[it].total - before.get(mark)?[it]));
            Some(earned? / per.filter(|&per| per > 0.0)?)
        };
        match (ending, since(0)) {
            (Ending::Finished, _) => {
                let atoms = &self.last_atoms;
                match earnings
                    .each_ref()
                    .map(|it| it.rate_if(|formula| formula.is_true(&|atom| atoms[atom.index()])))
                {
                    [0.0, 0.0] => Measure::AtLeast(0.0),
                    [_, 0.0] => Measure::Infinite,
                    [earned, per] => Measure::Exactly(earned / per),
                }
            }
            (Ending::Diverged, _) => Measure::Untriggered,
            (Ending::Error, _) | (_, None) => Measure::AtLeast(0.0),
            (_, Some(whole)) => Measure::Rate { whole, late: since(1).unwrap_or(whole) },
        }
    }
}

fn set_clock(properties: &Properties, atoms: &mut [bool], time: Time) {
    for (truth, named) in atoms.iter_mut().zip(&properties.atoms) {
        if let Atom::Time(comparison, bound) = named.atom {
            *truth = comparison.accepts(time.cmp(&bound));
        }
    }
}

#[derive(Clone, Debug)]
struct Watch<'a> {
    assumed: Vec<Part>,
    parts: Vec<Part>,
    /// That the assumptions, and that the claim, read no atom that meets an error.
    errorless: [Vec<Part>; 2],
    /// If it can read one: the formula whose breach decides it, that it reads none, and the run.
    race: Option<([Formula; 2], Word)>,
    meter: Option<Meter<'a>>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Formula,
    Possible,
    Terminates,
    DeadlockFree,
    DivergenceFree,
    Time(Optimum),
    /// Its meter alone tells.
    Metered,
    NotOfOneRun,
}

impl<'a> Watch<'a> {
    fn of_property(properties: &Properties, property: &'a Property, window: Window) -> Self {
        let timing = |trigger, response: &Formula| {
            let response = Response { trigger, response: response.clone(), deadline: None };
            vec![Part::Response(response, Waits::default())]
        };
        let mut meter = None;
        let (kind, parts) = match &property.claim {
            Claim::Formula(formula) => (Kind::Formula, parts(formula)),
            Claim::Possible(goal) => (Kind::Possible, parts(&Formula::Eventually(Box::new(goal.clone())))),
            Claim::Terminates => (Kind::Terminates, Vec::new()),
            Claim::DeadlockFree => (Kind::DeadlockFree, Vec::new()),
            Claim::DivergenceFree => (Kind::DivergenceFree, Vec::new()),
            Claim::RaceFree | Claim::Deterministic => (Kind::NotOfOneRun, Vec::new()),
            Claim::Waits(waits) => {
                meter = Some(Meter::waits(waits, window));
                (Kind::Metered, Vec::new())
            }
            Claim::Query(query) => match &query.objective.measure {
                _ if query.trade.is_some() => (Kind::NotOfOneRun, Vec::new()),
                ir::Measure::Probability(formula) => (Kind::Formula, parts(formula)),
                ir::Measure::Expected { reward, until } => {
                    meter = Some(Meter::until(reward, until));
                    (Kind::Time(Optimum::Max), timing(Trigger::Start, until))
                }
                ir::Measure::Quantile { until, .. } => {
                    (Kind::Time(Optimum::Max), timing(Trigger::Start, until))
                }
                ir::Measure::LongRun { reward, per } => {
                    meter = Some(Meter::long_run([reward, per], window));
                    (Kind::Metered, Vec::new())
                }
            },
            Claim::TimeFrom { optimum, from, to } => {
                (Kind::Time(*optimum), timing(Trigger::Rise(from.clone()), to))
            }
        };
        let Errorless { assumptions, claim } = Errorless::of(properties, property);
        let unread = Vec::from_iter(assumptions.iter().chain(&claim).cloned());
        let refuted = property
            .claim
            .formula()
            .filter(|_| !unread.is_empty() && !matches!(kind, Kind::Time(_) | Kind::Metered));
        let race = refuted.map(|formula| {
            let formula = if matches!(kind, Kind::Possible) { formula.negated() } else { formula };
            let assumed = Formula::And(property.assumptions.clone());
            let formulas = [Formula::Implies(assumed.into(), formula.into()), Formula::And(unread)];
            let word = Word::new(&Formula::And(formulas.to_vec()));
            (formulas, word)
        });
        let errorless = [assumptions, claim].map(|formula| formula.iter().flat_map(self::parts).collect());
        Self {
            assumed: property.assumptions.iter().flat_map(self::parts).collect(),
            parts,
            errorless,
            race,
            meter,
            kind,
        }
    }

    fn all_parts(&mut self) -> impl Iterator<Item = &mut Part> {
        self.assumed.iter_mut().chain(&mut self.parts).chain(self.errorless.iter_mut().flatten())
    }

    fn reading(&self, monitor: &Monitor, now: Time, ending: Ending, waiting: bool) -> Reading {
        let properties = monitor.properties;
        let all = |parts: &[Part]| {
            parts.iter().map(|part| part.outcome(properties, now, ending)).min().unwrap_or(Outcome::Holds)
        };
        let assumed = all(&self.assumed);
        let decisive = if matches!(self.kind, Kind::Possible) { Outcome::Holds } else { Outcome::Fails };
        match self.errorless.each_ref().map(|parts| all(parts) == Outcome::Fails) {
            [false, _] if assumed == Outcome::Fails => return Reading::Excluded,
            [false, false] => {}
            _ if let Some(([formula, errorless], word)) = &self.race
                && word.is_broken_first(properties, formula, errorless) =>
            {
                return Reading::Outcome(decisive);
            }
            _ => return Reading::Errs,
        }
        let outcome = match (self.kind, ending) {
            (Kind::NotOfOneRun, _) => return Reading::NotOfOneRun,
            (Kind::Time(optimum), _) => {
                let [Part::Response(_, waits)] = &self.parts[..] else { unreachable!("a time has one part") };
                return Reading::Measure(match (waits.measure(optimum, now, ending), &self.meter) {
                    (Measure::Exactly(_), Some(Meter::Until { earnings, .. })) => {
                        Measure::Exactly(earnings.total)
                    }
                    (Measure::AtLeast(_), Some(Meter::Until { earnings, .. })) => {
                        Measure::AtLeast(earnings.total)
                    }
                    (measure, _) => measure,
                });
            }
            (Kind::Metered, _) => {
                return Reading::Measure(monitor.measure(
                    self.meter.as_ref().expect("it is metered"),
                    now,
                    ending,
                ));
            }
            (Kind::Formula, _) => all(&self.parts),
            (Kind::Possible, _) => match all(&self.parts) {
                Outcome::HoldsUpToCut => Outcome::Undecided,
                outcome => outcome,
            },
            (_, Ending::Error) | (Kind::Terminates, Ending::Until) => Outcome::Undecided,
            (Kind::DeadlockFree, Ending::Finished) if waiting => Outcome::Fails,
            // Another run could have set it free.
            (Kind::DeadlockFree, _) if waiting => Outcome::Undecided,
            (_, Ending::Until) => Outcome::HoldsUpToCut,
            (Kind::Terminates | Kind::DivergenceFree, Ending::Diverged)
            | (Kind::Terminates, Ending::Loops) => Outcome::Fails,
            _ => Outcome::Holds,
        };
        // A run that may yet break an assumption is no counterexample, and no witness.
        let in_doubt = outcome == decisive && assumed != Outcome::Holds;
        Reading::Outcome(if in_doubt { Outcome::Undecided } else { outcome })
    }
}

/// One conjunct of a formula, and what it has seen.
#[derive(Clone, Debug)]
enum Part {
    Invariant { formula: Formula, broken: bool, looped: bool },
    Response(Response, Waits),
    General(Formula, Word),
}

fn parts(formula: &Formula) -> Vec<Part> {
    let part = |pattern| match pattern {
        Pattern::Invariant(formula) => Part::Invariant { formula, broken: false, looped: false },
        Pattern::Response(response) => Part::Response(response, Waits::default()),
        Pattern::General(formula) => {
            let word = Word::new(&formula);
            Part::General(formula, word)
        }
    };
    Pattern::split(formula).into_iter().map(part).collect()
}

impl Part {
    fn observe(&mut self, time: Time, atoms: &[bool]) {
        let is_true = |formula: &Formula| formula.is_true(&|atom| atoms[atom.index()]);
        match self {
            Self::Invariant { formula, broken, .. } => *broken = *broken || !is_true(formula),
            Self::Response(response, waits) => {
                let triggered = response.trigger.fires(&mut waits.trigger_was_true, is_true);
                waits.observe(time, triggered, is_true(&response.response));
            }
            Self::General(_, word) => word.push(time, |atom| atoms[atom.index()]),
        }
    }

    fn outcome(&self, properties: &Properties, now: Time, ending: Ending) -> Outcome {
        let so_far = |looped: bool| match ending {
            Ending::Finished | Ending::Loops => Outcome::Holds,
            Ending::Diverged if looped => Outcome::Holds,
            Ending::Until => Outcome::HoldsUpToCut,
            Ending::Error | Ending::Diverged => Outcome::Undecided,
        };
        match self {
            Self::Invariant { broken: true, .. } => Outcome::Fails,
            Self::Invariant { looped, .. } => so_far(*looped),
            Self::Response(response, waits) => {
                // The instant at `until` is over, so the response is at least a second away.
                let earliest = now.saturating_add(Time::from(ending == Ending::Until));
                let waited = waits.open.map(|(first, _)| earliest - first).max(waits.longest);
                let late = response.deadline.is_some_and(|deadline| waited > Some(deadline));
                if late || waits.never_answered(ending) {
                    Outcome::Fails
                } else if waits.open.is_some() {
                    so_far(waits.answered_in_loop.is_some()).min(match ending {
                        Ending::Diverged | Ending::Loops => Outcome::Holds,
                        _ => Outcome::Undecided,
                    })
                } else if response.trigger == Trigger::Start && waits.longest.is_some() {
                    Outcome::Holds
                } else {
                    so_far(waits.answered_in_loop.is_some())
                }
            }
            Self::General(formula, word) => word.outcome(properties, formula, ending),
        }
    }
}

/// The times from a trigger to the next response.
#[derive(Clone, Debug, Default)]
struct Waits {
    trigger_was_true: bool,
    answered: bool,
    /// The first and the last trigger that still wait.
    open: Option<(Time, Time)>,
    shortest: Option<Time>,
    longest: Option<Time>,
    answered_in_loop: Option<bool>,
}

impl Waits {
    fn observe(&mut self, time: Time, triggered: bool, answered: bool) {
        self.answered = answered;
        if triggered {
            self.open = Some((self.open.map_or(time, |(first, _)| first), time));
        }
        if answered {
            self.answered_in_loop = self.answered_in_loop.map(|_| true);
            if let Some((first, last)) = self.open.take() {
                self.longest = self.longest.max(Some(time - first));
                self.shortest = Some(self.shortest.map_or(time - last, |least| least.min(time - last)));
            }
        }
    }

    fn never_answered(&self, ending: Ending) -> bool {
        self.open.is_some()
            && match ending {
                Ending::Finished => true,
                Ending::Diverged | Ending::Loops => self.answered_in_loop == Some(false),
                Ending::Until | Ending::Error => false,
            }
    }

    fn measure(&self, optimum: Optimum, now: Time, ending: Ending) -> Measure {
        let never = self.never_answered(ending);
        match (optimum, self.open) {
            (Optimum::Max, Some(_)) if never => Measure::Infinite,
            (Optimum::Max, Some((first, _))) if ending != Ending::Loops => {
                Measure::AtLeast((now - first).max(self.longest.unwrap_or(0)) as f64)
            }
            (Optimum::Max, _) => self.longest.map_or(Measure::Untriggered, |it| Measure::Exactly(it as f64)),
            (Optimum::Min, open) => match (self.shortest, open) {
                (Some(shortest), _) => Measure::Exactly(shortest as f64),
                (None, None) => Measure::Untriggered,
                (None, Some(_)) if never => Measure::Infinite,
                (None, Some((_, last))) => Measure::AtLeast((now - last) as f64),
            },
        }
    }
}
