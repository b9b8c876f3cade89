//! When a property reads an atom whose arithmetic meets an error, which leaves it inconclusive.
//!
//! Nothing is read after a breach. So whoever judges the beginning of a run takes no error to come after it.

use crate::ir::{Formula, Measure, Properties, Property};

/// That a run reads no such atom. Each is `None` where no run could.
#[derive(Clone, Debug, Default)]
pub struct Errorless {
    pub assumptions: Option<Formula>,
    /// Asked only of the runs that satisfy the assumptions.
    pub claim: Option<Formula>,
}

impl Errorless {
    pub fn of(properties: &Properties, property: &Property) -> Self {
        if properties.atoms.iter().all(|named| named.errs.is_none()) {
            return Self::default();
        }
        let assumed = property.assumptions.iter().map(|it| reads_an_error(properties, it));
        let claimed = match &property.claim.measures()[..] {
            [] => property.claim.formula().and_then(|it| reads_an_error(properties, &it)),
            measures => any(measures.iter().map(|it| measures_an_error(properties, it))),
        };
        Self { assumptions: any(assumed).map(Formula::negated), claim: claimed.map(Formula::negated) }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.assumptions.iter().chain(&self.claim)
    }
}

/// A reward is read for as long as its goal is awaited.
fn measures_an_error(properties: &Properties, measure: &Measure) -> Option<Formula> {
    let earners = measure.terms().into_iter().flat_map(|term| &term.formulas);
    let earned = any(earners.map(|it| reads_an_error(properties, it))).map(|error| match measure.subject() {
        Some(goal) => Formula::Until(goal.clone().negated().into(), error.into()),
        None => error.eventually(),
    });
    any([measure.formula().and_then(|it| reads_an_error(properties, &it)), earned])
}

/// What has a temporal operator is not known in time to spare the reading of anything else.
fn reads_an_error(properties: &Properties, formula: &Formula) -> Option<Formula> {
    let errs = |operand: &Formula| reads_an_error(properties, operand);
    let after = |left: &Formula, truth: bool, right: Option<Formula>| {
        let right = right.map(|right| Formula::And(when(left, truth).into_iter().chain([right]).collect()));
        any([errs(left), right])
    };
    let as_long_as = |open: Vec<Formula>, error: Formula| match open.is_empty() {
        true => error.eventually(),
        false => Formula::Until(Formula::And(open).into(), error.into()),
    };
    match formula {
        Formula::Constant(_) => None,
        Formula::Atom(atom) => properties.atoms[atom.index()].errs.map(Formula::Atom),
        Formula::Not(only) => errs(only),
        Formula::And(all) | Formula::Or(all) => {
            // Halving keeps a quantifier over thousands of members shallow.
            let is_and = matches!(formula, Formula::And(_));
            let join = if is_and { Formula::And } else { Formula::Or };
            let part = |some: &[Formula]| join(some.to_vec());
            match all.split_at(all.len() / 2) {
                ([], rest) => errs(rest.first()?),
                (left, right) => after(&part(left), is_and, errs(&part(right))),
            }
        }
        Formula::Implies(left, right) => after(left, true, errs(right)),
        Formula::Iff(left, right) => any([errs(left), errs(right)]),
        Formula::Always(body) => Some(as_long_as(Vec::from_iter(when(body, true)), errs(body)?)),
        Formula::Eventually(goal) => Some(as_long_as(Vec::from_iter(when(goal, false)), errs(goal)?)),
        Formula::Within(deadline, goal) => {
            let in_time = Formula::Within(*deadline, errs(goal)?.into());
            Some(Formula::And(vec![in_time, errs(&goal.clone().eventually())?]))
        }
        Formula::Until(through, goal) | Formula::Unless(through, goal) => {
            let open = when(through, true).into_iter().chain(when(goal, false)).collect();
            Some(as_long_as(open, after(goal, false, errs(through))?))
        }
        Formula::Whenever(trigger, body) => {
            let spared = errs(body).map(|it| Formula::Whenever(trigger.clone(), it.negated().into()));
            any([errs(trigger).map(Formula::eventually), spared.map(Formula::negated)])
        }
    }
}

/// As much as the present state tells of whether a formula has that truth.
fn when(formula: &Formula, truth: bool) -> Option<Formula> {
    match (formula, truth) {
        (_, true) if !formula.is_temporal() => Some(formula.clone()),
        (_, false) if !formula.is_temporal() => Some(formula.clone().negated()),
        (Formula::And(all), true) | (Formula::Or(all), false) => {
            Some(Formula::And(all.iter().filter_map(|it| when(it, truth)).collect()))
        }
        _ => None,
    }
}

fn any(formulas: impl IntoIterator<Item = Option<Formula>>) -> Option<Formula> {
    let mut formulas: Vec<Formula> = formulas.into_iter().flatten().collect();
    if formulas.len() > 1 { Some(Formula::Or(formulas)) } else { formulas.pop() }
}
