//! The verdicts that show no run, with their reasons.

use std::cell::Cell;
use std::convert::Infallible;

use brahms_model::analysis::Mirror;
use brahms_model::ir::{Claim, Comparison, Formula, Optimum, Property, Time, Unit};

use super::wording::{limit_text, stop_text, vacuity_text};
use super::{Judgement, Quantity, Verdict, Verification};
use crate::checks::{Seconds, TimeBounds};
use crate::limits::Limit;
use crate::ltl;
use crate::subject::{Finding, Stop, Subject};

pub(super) struct Verdicts<'a> {
    pub subject: Subject<'a>,
    verification: Verification<'a>,
    search_stopped_by: Option<Limit>,
    check_stopped_by: Cell<Option<Limit>>,
}

impl<'a> Verdicts<'a> {
    pub fn new(
        verification: Verification<'a>,
        subject: Subject<'a>,
        search_stopped_by: Option<Limit>,
    ) -> Self {
        Self { subject, verification, search_stopped_by, check_stopped_by: Cell::new(None) }
    }

    /// The limit that stopped the search, or any check so far.
    pub fn limit(&self) -> Option<Limit> {
        self.search_stopped_by.or(self.check_stopped_by.get())
    }

    pub fn blank(&self, index: usize) -> Judgement {
        Judgement::of(&self.verification.plan.properties.properties[index])
    }

    /// For a claim that no run is known to break, or a `possible` that none is known to show. `satisfiable` is false
    /// if no run satisfies the assumptions up to the time `until`.
    pub fn unbroken(
        &self,
        index: usize,
        found: Result<Finding<Infallible>, Stop>,
        assumptions: &[Formula],
        satisfiable: bool,
    ) -> Judgement {
        let plan = self.verification.plan;
        let (claim, blank) = (&plan.properties.properties[index].claim, self.blank(index));
        let up_to = match (found, claim) {
            (Ok(Finding::Holds), Claim::Possible(_)) => {
                let reason = Some("it is true nowhere in any run".to_owned());
                return Judgement { verdict: Some(Verdict::Fails), reason, ..blank };
            }
            (Ok(Finding::HoldsUpToCut), Claim::Possible(_)) | (Ok(Finding::Open), _) => {
                return self.open(index, None);
            }
            (Err(stop), _) => return self.open(index, Some(stop)),
            (Ok(Finding::Holds), _) => None,
            (Ok(Finding::HoldsUpToCut), _) => plan.options.until,
        };
        let mut result = Judgement { verdict: Some(Verdict::Holds), vacuous: Some(false), up_to, ..blank };
        if !satisfiable {
            (result.vacuous, result.reason) =
                (Some(true), Some("no run satisfies its assumptions by then".to_owned()));
        } else if let Claim::Formula(formula) = claim {
            // A node stands for its images too, so what is said of one member must be so of each.
            let mirror = Mirror::new(&plan.properties);
            let parts = ltl::vacuity(&self.subject, assumptions, formula, &|it| {
                Formula::And(mirror.orbit(&plan.alike, it))
            });
            let mut reasons: Vec<_> =
                parts.iter().flatten().map(|it| vacuity_text(&plan.properties, it)).collect();
            reasons.dedup();
            if parts.iter().all(Option::is_some) {
                (result.vacuous, result.reason) = (Some(true), Some(reasons.join("; ")));
            } else {
                result.notes.extend(reasons.iter().map(|reason| vacuous_part(reason)));
            }
        }
        result
    }

    pub fn timed(&self, index: usize, bounds: Result<TimeBounds, Stop>, from: &Formula) -> Judgement {
        let number = |seconds| match seconds {
            Seconds::Finite(seconds) => seconds as f64,
            Seconds::Infinite => f64::INFINITY,
        };
        let value = bounds.ok().and_then(|bounds| bounds.value).map(number);
        let (lower, upper) = match bounds.map(|bounds| bounds.open) {
            Ok(None) => (value, value),
            Ok(Some((lower, upper))) => (Some(number(lower)), Some(number(upper))),
            Err(_) => (Some(0.0), Some(f64::INFINITY)),
        };
        let mut result = if lower == upper { self.blank(index) } else { self.open(index, bounds.err()) };
        if lower == upper && value.is_none() {
            result.reason = Some(format!("`{}` is never true", from.text(&self.subject.properties.atoms)));
        }
        Judgement { quantity: Some(Quantity { value, lower, upper, unit: Unit::Seconds }), ..result }
    }

    pub fn open(&self, index: usize, stop: Option<Stop>) -> Judgement {
        stop.inspect(|&stop| self.note(stop));
        let reason = match (stop, self.search_stopped_by, self.verification.plan.options.until) {
            (Some(stop), ..) => stop_text(stop),
            (_, Some(limit), _) => format!("{} stopped the search", limit_text(limit)),
            _ if self.subject.erring => {
                "some run meets a run-time error, and is known only that far".to_owned()
            }
            _ if !self.subject.complete => {
                "some run never leaves an instant, and is known only that far".to_owned()
            }
            (.., Some(until)) if self.subject.cut_at_until => {
                format!("it depends on what comes after {}", self.clock(until))
            }
            _ => "its bounds could not be brought close enough".to_owned(),
        };
        Judgement { verdict: Some(Verdict::Inconclusive), reason: Some(reason), ..self.blank(index) }
    }

    pub fn note(&self, stop: Stop) {
        if let Stop::Limit(limit) = stop {
            self.check_stopped_by.set(Some(limit));
        }
    }

    pub fn clock(&self, time: Time) -> String {
        brahms_sim::time_of_day(self.verification.plan.options.start, time)
    }
}

/// The judgement of a property from those of its conjuncts.
pub(super) fn together(mut parts: Vec<Judgement>) -> Option<Judgement> {
    let rank = |part: &Judgement| match part.verdict {
        Some(Verdict::Fails) => 0,
        Some(Verdict::Inconclusive) => 1,
        _ => 2 + u8::from(part.vacuous == Some(true)),
    };
    parts.sort_by_key(rank);
    let mut parts = parts.into_iter();
    let mut whole = parts.next()?;
    for part in parts {
        whole.probability_zero &= part.verdict == Some(Verdict::Holds);
        if whole.verdict == Some(Verdict::Holds) {
            whole.up_to = whole.up_to.or(part.up_to);
            whole.notes.extend(part.notes);
            match (&mut whole.reason, part.reason) {
                (Some(own), Some(reason)) if *own != reason => *own += &format!("; {reason}"),
                (None, Some(reason)) => whole.notes.push(vacuous_part(&reason)),
                _ => {}
            }
        }
    }
    whole.notes.dedup();
    Some(whole)
}

/// Gives a query with a threshold its verdict, which its bounds may settle even where they are wide.
pub(super) fn against_threshold(property: &Property, result: Judgement) -> Judgement {
    let (Some(bound), Some(quantity), None) = (property.threshold, result.quantity, &result.trace) else {
        return result;
    };
    // It may not even have a value.
    if (Quantity { value: None, ..quantity }) == Quantity::unknown(quantity.unit) {
        return result;
    }
    let (verdict, vacuous, reason) = match quantity.lower.zip(quantity.upper) {
        Some((lower, upper)) => match bound.is_met(lower, upper, quantity.unit) {
            Some(true) => (Verdict::Holds, Some(false), None),
            Some(false) => (Verdict::Fails, None, None),
            None => (
                Verdict::Inconclusive,
                None,
                result.reason.clone().or(Some("the number lies between its bounds".to_owned())),
            ),
        },
        // With no wait at all, every wait keeps to a bound, and none reaches it.
        None => match (&property.claim, bound.comparison) {
            (Claim::TimeFrom { optimum: Optimum::Max, .. }, Comparison::Less | Comparison::LessOrEqual)
            | (
                Claim::TimeFrom { optimum: Optimum::Min, .. },
                Comparison::Greater | Comparison::GreaterOrEqual,
            ) => (Verdict::Holds, Some(true), result.reason.clone()),
            _ => (Verdict::Fails, None, result.reason.clone()),
        },
    };
    Judgement { verdict: Some(verdict), vacuous, reason, ..result }
}

fn vacuous_part(reason: &str) -> String {
    format!("one part is vacuous: {reason}")
}
