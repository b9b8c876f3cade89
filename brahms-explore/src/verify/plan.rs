//! What one search must keep, so as to answer every property.

use brahms_model::analysis::{Alike, Errorless, Pattern, conjuncts, implication, settled_only};
use brahms_model::ir::{Atom, AtomId, Claim, Earning, Formula, Measure, Order, Properties, Property, Time};
use brahms_model::program::Program;
use brahms_syntax::Diagnostic;

use crate::quantities::Query;
use crate::space::{Detail, Question};
use crate::subject::{FINISHED, SETTLED};
use crate::{ltl, quantities};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub order: Order,
    pub until: Option<Time>,
    /// Searches rule by rule, with no reduction.
    pub unreduced: bool,
    /// The time of day at the start, in seconds after midnight, for messages.
    pub start: Time,
    pub reductions: Reductions,
}

/// None of these changes an answer. They can be turned off singly, to test that.
#[derive(Clone, Copy, Debug)]
pub struct Reductions {
    pub symmetry: bool,
    /// A search of fewer states is left to find the shortest counterexamples itself.
    pub hunting_from: Option<u64>,
    /// Zones are used if the two ends of a random duration may be this many seconds apart.
    pub zones_from: Option<Time>,
    /// From this many zones, a search tries whether their hulls will do.
    pub hulls_from: Option<u64>,
}

impl Default for Reductions {
    fn default() -> Self {
        Self { symmetry: true, hunting_from: Some(20_000), zones_from: Some(8), hulls_from: Some(15_000) }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// Those given, with any atoms that the checks need besides.
    pub properties: Properties,
    pub options: Options,
    /// One for each property.
    pub queries: Vec<Option<Query>>,
    pub(super) detail: Detail,
    settled_only: Vec<AtomId>,
    every_slot: bool,
    pub(super) alike: Alike,
    views: Option<Vec<Vec<Formula>>>,
}

impl Plan {
    /// It refuses any query that cannot be answered exactly.
    pub fn new(mut properties: Properties, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let (mut queries, mut refusals) = (Vec::new(), Vec::new());
        for index in 0..properties.properties.len() {
            match quantities::prepare(&mut properties, index, options.until) {
                Ok(query) => queries.push(query),
                Err(refusal) => refusals.push(refusal),
            }
        }
        if !refusals.is_empty() {
            return Err(refusals);
        }
        let counts_seconds = |property: &Property| {
            let formula = as_formula(&property.claim).unwrap_or(Formula::Constant(true));
            let errorless = Errorless::of(&properties, property);
            let assumed = Vec::from_iter(property.assumptions.iter().chain(errorless.formulas()).cloned());
            ltl::needs_every_instant(&assumed, &formula)
        };
        // With this atom, the first state of an instant differs from the settled one before it, and is kept.
        if properties.properties.iter().any(counts_seconds) {
            properties.intern(Atom::Settled, "settled");
        }

        let each = properties.properties.iter().zip(&queries);
        let detail = each
            .map(|(property, query)| query.as_ref().map_or(detail_for(&properties, property), Query::detail));
        Ok(Self {
            detail: detail.max().unwrap_or(Detail::Reachable),
            settled_only: settled_only(&properties),
            every_slot: properties
                .properties
                .iter()
                .any(|it| matches!(it.claim, Claim::RaceFree | Claim::Deterministic)),
            alike: Alike::default(),
            views: None,
            properties,
            options,
            queries,
        })
    }

    /// For a graph that only the checks will see: its members are sorted, and it has only the orders that they could tell.
    pub(super) fn reduced(mut self, alike: Alike) -> Self {
        let outlines = Vec::from_iter(self.properties.atoms.iter().filter_map(|it| it.outline.clone()));
        for named in outlines.into_iter().flat_map(|outline| outline.atoms) {
            self.properties.intern(named.atom, &named.text);
        }
        Self { views: Some(views(&self.properties)), alike, ..self }
    }

    /// Whether one run can decide it.
    pub(super) fn can_be_decided_early(&self, index: usize) -> bool {
        let claim = &self.properties.properties[index].claim;
        as_formula(claim).is_some() || matches!(claim, Claim::DeadlockFree)
    }

    /// Whether it has queries, and all of them have uniform free choices.
    pub fn is_uniform(&self) -> bool {
        let mut queries = self.queries.iter().flatten().peekable();
        queries.peek().is_some() && queries.all(|query| query.is_uniform)
    }

    /// The search that serves all its properties, unless only some of its queries are uniform.
    pub fn question<'a>(&'a self, program: &'a Program) -> Question<'a> {
        Question {
            program,
            properties: &self.properties,
            settled_only: &self.settled_only,
            order: self.options.order,
            until: self.options.until,
            detail: self.detail,
            is_uniform: self.is_uniform(),
            every_slot: self.every_slot,
            alike: Some(&self.alike),
            views: self.views.as_deref(),
        }
    }
}

/// `race free` tries every order, whatever the options say.
pub(super) fn needs_own_search(property: &Property, options: Options) -> bool {
    matches!(property.claim, Claim::RaceFree) && options.order != Order::Any
}

/// The formula that every run must satisfy; for `possible`, the one that some run must break.
pub fn as_formula(claim: &Claim) -> Option<Formula> {
    let eventually = |atom| Formula::Atom(atom).eventually();
    match claim {
        Claim::Formula(formula) => Some(formula.clone()),
        Claim::Possible(goal) => Some(goal.clone().negated().always()),
        Claim::Terminates => Some(eventually(FINISHED)),
        Claim::DivergenceFree => Some(eventually(SETTLED).always()),
        _ => None,
    }
}

/// The atoms that say who waits.
pub(super) fn waiters(properties: &Properties) -> Vec<Formula> {
    let waits = |&it: &AtomId| matches!(properties.atom(it), Atom::Waits(_) | Atom::WaitsFrom(_));
    properties.atom_ids().filter(waits).map(Formula::Atom).collect()
}

fn detail_for(properties: &Properties, property: &Property) -> Detail {
    let invariants = |formula| Pattern::are_invariants(&formula);
    match &property.claim {
        Claim::RaceFree => Detail::Game,
        _ if !property.assumptions.is_empty() => Detail::Paths,
        Claim::DivergenceFree => Detail::Reachable,
        Claim::DeadlockFree if !properties.atoms.iter().any(|it| matches!(it.atom, Atom::Waits(_))) => {
            Detail::Reachable
        }
        claim
            if as_formula(claim).is_some_and(invariants)
                && Errorless::of(properties, property).claim.is_none_or(invariants) =>
        {
            Detail::Reachable
        }
        _ => Detail::Paths,
    }
}

/// The state formulas that each check reads together.
fn views(properties: &Properties) -> Vec<Vec<Formula>> {
    /// Vacuity looks at each side of an implication.
    fn sides(formula: &Formula) -> Vec<&Formula> {
        implication(formula).map_or(vec![formula], |(trigger, body)| [sides(trigger), sides(body)].concat())
    }
    let mut views = Vec::new();
    for property in &properties.properties {
        let errorless = Errorless::of(properties, property);
        let mut checks: Vec<Vec<Formula>> = match (&property.claim, as_formula(&property.claim)) {
            (_, Some(formula)) => conjuncts(&formula).into_iter().map(|it| vec![it]).collect(),
            (Claim::DeadlockFree, _) => {
                waiters(properties).into_iter().map(|it| vec![it]).chain([Vec::new()]).collect()
            }
            // What is counted each time matters only against the goals, and a rate only where time passes.
            (claim @ Claim::Query(_), _) => {
                let goals =
                    Vec::from_iter(claim.measures().into_iter().filter_map(Measure::subject).cloned());
                let counted = claim.terms(Earning::EachTime).into_iter().flat_map(|term| &term.formulas);
                counted
                    .map(|it| [&goals[..], std::slice::from_ref(it)].concat())
                    .chain([goals.clone()])
                    .collect()
            }
            _ => vec![property.formulas().into_iter().cloned().collect()],
        };
        let outlines = Vec::from_iter(checks.iter().flatten().filter_map(|it| ltl::outlines(properties, it)));
        checks.extend(outlines.into_iter().flatten().map(|it| vec![it]));
        checks.extend(errorless.formulas().map(|it| vec![it.clone()]));
        for formulas in checks {
            let all = formulas
                .iter()
                .chain(&property.assumptions)
                .flat_map(Formula::state_formulas)
                .flat_map(sides);
            let mut view: Vec<Formula> = all.cloned().collect();
            view.sort_unstable();
            view.dedup();
            views.push(view);
        }
    }
    views
}
