//! What a query measures: probabilities, rewards and waits, alone or two at once.

use std::cmp::Ordering;

use serde::Serialize;

use super::{Comparison, ConceptId, Earning, Formula, Optimum};

#[derive(Clone, Debug, Serialize)]
pub struct Query {
    /// The list between `<<` and `>>`. With one, each objective has an optimum.
    pub team: Option<Vec<ConceptId>>,
    pub objective: Objective,
    /// With one, both objectives have an optimum, and each is a probability or an expected reward.
    pub trade: Option<Trade>,
}

/// The second objective of `subject to` or of `pareto`.
#[derive(Clone, Debug, Serialize)]
pub struct Trade {
    pub objective: Objective,
    /// Only `subject to` has one, which is `>=` or `<=`.
    pub bound: Option<Bound>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Objective {
    /// With none, free choices are uniform.
    pub optimum: Option<Optimum>,
    pub measure: Measure,
    /// As written, without `min` or `max`.
    pub text: String,
}

/// Only a probability's formula may have a temporal operator.
#[derive(Clone, Debug, Serialize)]
pub enum Measure {
    Probability(Formula),
    /// The mean of the reward up to and with the first state where `until` is true.
    Expected {
        reward: Reward,
        until: Formula,
    },
    LongRun {
        reward: Reward,
        per: Reward,
    },
    /// The least time within which `until` becomes true with this probability.
    Quantile {
        until: Formula,
        probability: f64,
    },
}

/// A sum of terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reward(pub Vec<Term>);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Term {
    /// Above 0.
    pub amount: f64,
    pub earning: Earning,
    /// It is earned for each: there is one for each member that `sum` ranges over.
    pub formulas: Vec<Formula>,
}

/// The episodes of one member, or of the whole model. Neither formula has a temporal operator.
#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    pub member: Option<ConceptId>,
    pub from: Formula,
    pub to: Formula,
}

/// The `OP NUMBER` of a threshold or of `subject to`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bound {
    pub comparison: Comparison,
    pub number: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Chance,
    Seconds,
    /// Whatever a reward counts.
    Amount,
}

impl Query {
    pub fn objectives(&self) -> impl Iterator<Item = &Objective> {
        [&self.objective].into_iter().chain(self.trade.iter().map(|trade| &trade.objective))
    }

    pub fn objectives_mut(&mut self) -> impl Iterator<Item = &mut Objective> {
        [&mut self.objective].into_iter().chain(self.trade.iter_mut().map(|trade| &mut trade.objective))
    }

    /// Its measure, unless it is a game or has two. Runs with uniform free choices estimate that.
    pub fn lone_measure(&self) -> Option<&Measure> {
        (self.team.is_none() && self.trade.is_none()).then_some(&self.objective.measure)
    }
}

impl Measure {
    /// The formula that is not part of a reward.
    pub fn subject(&self) -> Option<&Formula> {
        match self {
            Self::Probability(formula)
            | Self::Expected { until: formula, .. }
            | Self::Quantile { until: formula, .. } => Some(formula),
            Self::LongRun { .. } => None,
        }
    }

    /// What it looks for on one run.
    pub fn formula(&self) -> Option<Formula> {
        let subject = self.subject()?.clone();
        Some(if matches!(self, Self::Probability(_)) { subject } else { subject.eventually() })
    }

    /// Those of its rewards.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Probability(_) | Self::Quantile { .. } => Vec::new(),
            Self::Expected { reward, .. } => reward.0.iter().collect(),
            Self::LongRun { reward, per } => reward.0.iter().chain(&per.0).collect(),
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        self.subject().into_iter().chain(self.terms().into_iter().flat_map(|term| &term.formulas)).collect()
    }

    pub fn formulas_mut(&mut self) -> Vec<&mut Formula> {
        let (subject, rewards) = match self {
            Self::Probability(formula) | Self::Quantile { until: formula, .. } => (Some(formula), Vec::new()),
            Self::Expected { reward, until } => (Some(until), vec![reward]),
            Self::LongRun { reward, per } => (None, vec![reward, per]),
        };
        let terms = rewards.into_iter().flat_map(|reward| &mut reward.0);
        subject.into_iter().chain(terms.flat_map(|term| &mut term.formulas)).collect()
    }

    pub fn unit(&self) -> Unit {
        match self {
            Self::Probability(_) => Unit::Chance,
            Self::Quantile { .. } => Unit::Seconds,
            Self::Expected { reward, .. } if reward.is_time() => Unit::Seconds,
            Self::LongRun { reward, per }
                if reward.is_time() && per.formulas(Earning::PerSecond).next().is_none() =>
            {
                Unit::Seconds
            }
            _ => Unit::Amount,
        }
    }
}

impl Reward {
    pub fn time() -> Self {
        Self(vec![Term { amount: 1.0, earning: Earning::PerSecond, formulas: vec![Formula::Constant(true)] }])
    }

    pub fn is_time(&self) -> bool {
        *self == Self::time()
    }

    /// Each formula that earns in this way, with its amount.
    pub fn formulas(&self, earning: Earning) -> impl Iterator<Item = (f64, &Formula)> {
        let terms = self.0.iter().filter(move |term| term.earning == earning);
        terms.flat_map(|term| term.formulas.iter().map(|formula| (term.amount, formula)))
    }

    /// The sum of the amounts of those formulas that count.
    pub fn earned(&self, earning: Earning, mut counts: impl FnMut(&Formula) -> bool) -> f64 {
        self.formulas(earning)
            .filter(|(_, formula)| counts(formula))
            .fold(0.0, |sum, (amount, _)| sum + amount)
    }
}

impl Bound {
    /// How far a value may be from the number, and count as equal to it. It shrinks to nothing at 0, and for a
    /// chance at 1, so that what is rare never counts as impossible.
    pub fn tolerance(self, unit: Unit) -> f64 {
        let room =
            if unit == Unit::Chance { self.number.min((1.0 - self.number).abs()) } else { self.number };
        // Just below 1, the number itself was rounded by this much.
        let rounding = if (0.5..1.0).contains(&self.number) { f64::EPSILON / 4.0 } else { 0.0 };
        (1e-9 * self.number.max(1.0)).min(1e-6 * room).max(rounding)
    }

    /// Whether a value between these meets it, if all do or none does.
    pub fn is_met(self, lower: f64, upper: f64, unit: Unit) -> Option<bool> {
        let side = |value: f64| match (value - self.number).abs() <= self.tolerance(unit) {
            true => Ordering::Equal,
            false => value.total_cmp(&self.number),
        };
        let sides = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut truths =
            sides.filter(|it| (side(lower)..=side(upper)).contains(it)).map(|it| self.comparison.accepts(it));
        let first = truths.next()?;
        truths.all(|truth| truth == first).then_some(first)
    }
}
