//! Why a run went wrong: what the failure depends on, in the words of the story.
//!
//! An account needs only a trace and what was asked, so it does not matter how the run was found. One replay
//! finds the breach and the causes of each event. Runs that go otherwise at one choice show which
//! choices mattered. A second replay does the telling.
//!
//! ```
//! use brahms_model::load::{model_from_text, properties_from_formulas};
//! use brahms_semantics::{Program, RunOptions};
//! use brahms_sim::account::{Inquiry, Topic};
//!
//! let mut model = model_from_text(
//!     "agent Cook { attributes: public boolean burnt; public boolean humming;
//!        workframes: workframe fry { do { conclude((current.humming = true)); conclude((current.burnt = true)); } } }",
//! )
//! .unwrap();
//! let properties = properties_from_formulas(&mut model, &["always not fact (Cook.burnt = true)"]).unwrap();
//! let program = &Program::new(model);
//!
//! let inquiry = Inquiry { program, topic: Topic::Property(&properties, 0), start: 0, in_full: false };
//! let trace = inquiry.record(RunOptions::default(), &mut brahms_sim::Seeded::new(7));
//! let account = inquiry.account(&trace).unwrap().unwrap();
//! assert_eq!(account.lines[0].text, "starts fry; concludes Cook.burnt = true");
//! ```

mod breach;
mod causes;
pub(crate) mod choices;
mod otherwise;
mod selection;
mod telling;

use std::cell::RefCell;

use brahms_model::analysis::Errorless;
use brahms_model::ir::{Claim, Formula, Properties, Time};
use brahms_model::program::Program;
use brahms_semantics::{Ending, Event, Interest, Moment, Observer, Ranker, RunOptions, System};
use serde::Serialize;

use self::breach::{Breach, Course};
use self::causes::Causes;
use self::choices::Choices;
use self::selection::Selection;
use crate::judge::{Judge, alone};
use crate::monitor::{Outcome, Reading};
use crate::observers::watching;
use crate::record::record;
use crate::replay::{Mismatch, replay, replay_noting};
use crate::story::{Line, Tone};
use crate::trace::{Point, Trace};
use crate::wording::{listed, time_of_day};

/// A longer run would take too much memory to explain.
pub const MOST_RULES: u64 = 500_000;

/// Of an atom that keeps changing, the latest changes are kept.
const MOST_CHANGES: usize = 200;

/// The key to the lines that are marked.
pub const LEGEND: &str = "At each !, another outcome would have avoided it.";

/// What is to be explained of a run.
#[derive(Clone, Copy)]
pub struct Inquiry<'a> {
    pub program: &'a Program,
    pub topic: Topic<'a>,
    /// The time of day at second 0.
    pub start: Time,
    /// Tells every event and choice.
    pub in_full: bool,
}

#[derive(Clone, Copy)]
pub enum Topic<'a> {
    /// Why the property at this index fails or meets an error, or how what is `possible` comes about.
    Property(&'a Properties, usize),
    /// The error or the divergence in which the run ends.
    Problem,
    /// How the slots with these names come to end as they do.
    Slots(&'a [String]),
    /// How what these properties observe comes to end as it does. Each is a state formula or a bare slot.
    Observed(&'a Properties),
}

#[derive(Clone, Debug, Serialize)]
pub struct Account {
    pub lines: Vec<Line>,
    /// What the lines come to, where the formula says.
    #[serde(skip)]
    pub conclusion: Option<String>,
    #[serde(skip)]
    pub notes: Vec<String>,
    /// The state that shows it, unless that takes a loop.
    #[serde(skip)]
    pub focus: Option<Point>,
    pub atoms: Vec<AtomChanges>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AtomChanges {
    pub text: String,
    /// A time, a step, and the truth from there on.
    pub changes: Vec<(Time, u64, bool)>,
}

/// One property, with no atoms but those that it reads.
#[derive(Default)]
struct Question {
    properties: Properties,
    /// What the run makes false, unless the claim is about the run as a whole.
    formula: Option<Formula>,
    /// What it makes false if it reads an atom that meets an error.
    errorless: Vec<Formula>,
    is_witness: bool,
    /// Formulas whose atoms are told, though the run makes nothing false.
    observed: Vec<Formula>,
}

impl Inquiry<'_> {
    /// Makes a run, and stops it soon after it has shown what is asked about.
    pub fn record(&self, options: RunOptions, chooser: &mut dyn Ranker) -> Trace {
        let question = Question::new(self.topic);
        let (mut judge, mut rules, mut instants) = (Judge::new(&question.properties), 0, 0_u64);
        let mut stopper = watching(Interest::Rules, |system, moment, events| {
            _ = judge.observe(system, moment, events);
            rules += u64::from(matches!(moment, Moment::Rule(..)));
            instants += u64::from(moment == Moment::Settled);
            // Judging a formula can take as long as the run has, so it is done ever more seldom.
            let is_shown = moment == Moment::Settled
                && (instants.is_power_of_two() || instants.is_multiple_of(1 << 12))
                && matches!(
                    judge.readings(system, &Ending::Stopped)[..],
                    [Reading::Errs | Reading::Outcome(Outcome::Fails)]
                );
            !is_shown && rules <= MOST_RULES
        });
        record(self.program, options, chooser, &mut stopper).2
    }

    /// `None` for a run of more than [`MOST_RULES`].
    pub fn account(&self, trace: &Trace) -> Result<Option<Account>, Mismatch> {
        if trace.stop.rules > MOST_RULES {
            return Ok(None);
        }
        let (question, choices) = (Question::new(self.topic), RefCell::<Choices>::default());
        let (mut course, mut causes, mut point) =
            (Course::new(&question), Causes::new(self.program), Point::default());
        let witness = |system: &System, moment, events: &[Event]| {
            point.advance(system, moment);
            causes.record(system, point, events);
            if let Moment::Rule(who, _) = moment {
                choices.borrow_mut().after_rule(point.time, who);
                causes.after_rule(who);
            }
            if !matches!(moment, Moment::TurnEnded(..)) {
                course.observe(system, point, moment, &causes);
            }
            true
        };
        let (system, ending) =
            replay_noting(self.program, trace, &mut watching(Interest::Events, witness), Some(&choices))?;
        let choices = choices.take();
        let breach = course.breach(&question, trace);
        let verdicts = match self.topic {
            Topic::Slots(_) | Topic::Observed(_) => otherwise::Verdicts::default(),
            _ => otherwise::try_choices(self.program, trace, &question, &breach, &choices),
        };
        let mut selection = Selection::new(&causes, &course, &choices, &verdicts);
        selection.choose(self.topic, &breach, trace, &system, &ending);
        let mut teller = telling::Teller::new(&selection, &question, &breach, trace, self.in_full);
        replay(self.program, trace, &mut teller)?;
        let lines = teller.finish(&system);

        let loops = lines.iter().position(|line| line.tone == Tone::Loop);
        let mut notes = Vec::new();
        if let (Some(from), Breach::Unanswered { .. }) = (loops, &breach) {
            let decisive = lines[from..].iter().filter(|line| line.tone == Tone::Decisive);
            let decisive = Vec::from_iter(decisive.map(|line| format!("{} {}", line.who, line.text)));
            if !decisive.is_empty() {
                notes.push(format!("It is kept away because, each time round, {}.", listed(decisive, 3)));
            } else if verdicts.untried == 0 {
                notes.push(
                    "No other outcome that was tried for a choice in the loop brings it soon.".to_owned(),
                );
            }
        }
        if verdicts.untried > 0 {
            let (untried, all) = (verdicts.untried, choices.made.len());
            notes.push(format!(
                "{untried} of the run's {all} choices were not tried another way, and may matter."
            ));
        }
        Ok(Some(Account {
            conclusion: match (self.topic, &ending, choices.turn) {
                (Topic::Problem, Ending::Error(_), Some(who)) => Some(format!(
                    "{} meets an error at {}",
                    system.name(who),
                    time_of_day(self.start, system.clock())
                )),
                _ => self.conclusion(&question, &breach, &ending, system.clock()),
            },
            focus: breach.end(trace).or(loops.is_none().then_some(trace.stop)),
            atoms: course.changes(MOST_CHANGES),
            lines,
            notes,
        }))
    }

    fn conclusion(&self, question: &Question, breach: &Breach, ending: &Ending, end: Time) -> Option<String> {
        let clock = |time| time_of_day(self.start, time);
        Some(match breach {
            Breach::At { point, errs: true, .. } => {
                format!("an atom meets an error at {}", clock(point.time))
            }
            Breach::At { point, .. } if question.is_witness => format!("it is true at {}", clock(point.time)),
            Breach::At { point, .. } => format!("it is broken at {}", clock(point.time)),
            Breach::Unanswered { since, awaited, due, .. } => {
                let fate = match due {
                    Some(due) => format!("has not come by {}", clock(*due)),
                    None if *ending == Ending::Finished => {
                        format!("never comes: the run ends at {}", clock(end))
                    }
                    None => "never comes".to_owned(),
                };
                let awaited = awaited.text(&question.properties.atoms);
                format!("`{awaited}` is awaited from {}, and {fate}", clock(since.time))
            }
            Breach::WholeRun => return None,
        })
    }
}

impl Question {
    fn new(topic: Topic) -> Self {
        if let Topic::Observed(all) = topic {
            let is_slot =
                |it: &Formula| matches!(it, Formula::Atom(atom) if all.atom(*atom).bare_slot().is_some());
            let observed =
                all.properties.iter().filter_map(|it| it.claim.formula()).filter(|it| !is_slot(it));
            return Self { properties: all.clone(), observed: observed.collect(), ..Self::default() };
        }
        let Topic::Property(all, index) = topic else { return Self::default() };
        let mut property = all.properties[index].clone();
        let Errorless { assumptions, claim } = Errorless::of(all, &property);
        let is_witness = matches!(property.claim, Claim::Possible(_));
        if let Claim::Possible(goal) = &property.claim {
            property.claim = Claim::Formula(goal.clone().negated().always());
        }
        let formula =
            if let Claim::Formula(formula) = &property.claim { Some(formula.clone()) } else { None };
        let (properties, errorless) = (alone(all, property), assumptions.into_iter().chain(claim).collect());
        Self { properties, formula, errorless, is_witness, observed: Vec::new() }
    }
}
