//! One biased run, which stops once it has decided the formula.

use brahms_model::ir::Properties;
use brahms_semantics::{Ending, Interest, Moment, Observer, System, simulate};
use brahms_syntax::Span;

use super::biased::{Biased, Course};
use crate::judge::Judge;
use crate::monitor::{Outcome, Reading};
use crate::observers::{Together, watching};
use crate::record::record;
use crate::sample::{NeverEnds, Plan, problem_text};
use crate::trace::Trace;

pub struct Trial {
    pub seed: u64,
    pub outcome: Outcome,
    pub course: Course,
    /// A divergence or an error, and what it is.
    pub problem: Option<(Ending, String)>,
    /// Whether it reads an atom that meets an error.
    pub errs: bool,
    pub warnings: Vec<(Span, String)>,
}

/// Makes the runs for one formula.
pub struct Bench<'a> {
    plan: &'a Plan<'a>,
    judge: Judge<'a>,
}

impl<'a> Bench<'a> {
    /// `question` has the formula as its only property.
    pub fn new(plan: &'a Plan<'a>, question: &'a Properties) -> Self {
        Self { plan, judge: Judge::new(question) }
    }

    /// `None` if the plan's flag stopped it.
    pub fn run(&self, seed: u64, mut chooser: Biased) -> Result<Option<Trial>, NeverEnds> {
        let (plan, mut judge, mut brake) = (self.plan, self.judge.clone(), self.plan.brake());
        let (system, ending) = {
            let mut stopper = until_decided(&mut judge);
            simulate(plan.program, plan.options, &mut chooser, &mut Together(vec![&mut stopper, &mut brake]))
        };
        let reading = judge.readings(&system, &ending)[0];
        if brake.ran_too_long {
            return Err(NeverEnds { seed, time: system.clock() });
        } else if ending == Ending::Stopped && !is_decided(reading) {
            return Ok(None);
        }
        (plan.progress)();
        chooser.look(&system);
        Ok(Some(Trial {
            seed,
            outcome: if let Reading::Outcome(outcome) = reading { outcome } else { Outcome::Undecided },
            course: chooser.course,
            problem: problem_text(&system, &ending).map(|message| (ending, message)),
            errs: reading == Reading::Errs,
            warnings: system.warnings().to_vec(),
        }))
    }

    /// That of a run which has been made before.
    pub fn trace(&self, mut chooser: Biased) -> Trace {
        let mut judge = self.judge.clone();
        record(self.plan.program, self.plan.options, &mut chooser, &mut until_decided(&mut judge)).2
    }
}

fn until_decided(judge: &mut Judge) -> impl Observer {
    let mut instants = 0;
    watching(Interest::Rules, move |system: &System, moment, events| {
        _ = judge.observe(system, moment, events);
        instants += usize::from(moment == Moment::Settled);
        // Judging takes as long as the states that are kept are many.
        if instants <= judge.kept_states() / 16 {
            return true;
        }
        instants = 0;
        !is_decided(judge.readings(system, &Ending::Stopped)[0])
    })
}

fn is_decided(reading: Reading) -> bool {
    matches!(reading, Reading::Outcome(Outcome::Holds | Outcome::Fails) | Reading::Errs)
}
