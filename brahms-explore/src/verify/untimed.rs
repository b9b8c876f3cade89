//! A property with stopwatches in the place of its deadlines, so that a graph of zones can judge it.

use brahms_model::analysis::{Errorless, Pattern, Response};
use brahms_model::ir::{Atom, Formula, Properties, Property, Time};

use super::plan::as_formula;
use crate::search::zones::{Purpose, Stopwatch};

pub(super) struct Untimed {
    pub assumptions: Vec<Formula>,
    /// What every run must satisfy, if its claim says that.
    pub formula: Option<Formula>,
    pub stopwatches: Vec<Stopwatch>,
}

impl Untimed {
    /// It adds the stopwatches' atoms. `None` if some `within` is not the deadline of a response.
    pub fn of(properties: &mut Properties, property: &Property, until: Option<Time>) -> Option<Self> {
        let errorless = Errorless::of(properties, property);
        let mut writer = Writer { properties, stopwatches: Vec::new() };
        let assumptions =
            property.assumptions.iter().map(|it| writer.rewrite(it, false)).collect::<Option<_>>()?;
        let formula =
            as_formula(&property.claim).map_or(Some(None), |it| writer.rewrite(&it, true).map(Some))?;
        let stopwatches = writer.stopwatches;
        // At a cut, a deadline that is assumed is judged otherwise than its stopwatch.
        let is_assumed = stopwatches.iter().any(|it| it.slack().is_none());
        let is_inexact = (is_assumed && until.is_some()) || errorless.formulas().any(Formula::counts_seconds);
        (!is_inexact).then_some(Self { assumptions, formula, stopwatches })
    }
}

struct Writer<'p> {
    properties: &'p mut Properties,
    stopwatches: Vec<Stopwatch>,
}

impl Writer<'_> {
    fn rewrite(&mut self, formula: &Formula, is_claimed: bool) -> Option<Formula> {
        if !formula.counts_seconds() {
            return Some(formula.clone());
        }
        let each = Pattern::split(formula).into_iter().map(|pattern| match pattern {
            Pattern::Response(Response { trigger, response, deadline: Some(seconds) }) => {
                let [late, stuck] = ["late", "stuck"].map(|word| {
                    let name = format!("{word} {}", self.stopwatches.len());
                    self.properties.intern(Atom::Proposition(name.clone()), &name)
                });
                self.stopwatches.push(Stopwatch {
                    trigger,
                    response,
                    purpose: Purpose::Deadline { seconds, late, stuck, is_claimed },
                });
                let not = |atom| Formula::Atom(atom).negated();
                Some(Formula::And(vec![not(late).always(), not(stuck).eventually().always()]))
            }
            Pattern::General(Formula::Or(any)) => {
                any.iter().map(|it| self.rewrite(it, is_claimed)).collect::<Option<_>>().map(Formula::Or)
            }
            Pattern::General(Formula::Implies(left, right)) if !left.counts_seconds() => {
                Some(Formula::Implies(left, self.rewrite(&right, is_claimed)?.into()))
            }
            other => Some(other.formula()).filter(|formula| !formula.counts_seconds()),
        });
        each.collect::<Option<_>>().map(Formula::And)
    }
}
