//! What one search must keep, so as to answer every property.

use brahms_model::analysis::{Errorless, Pattern};
use brahms_model::ir::{Atom, AtomId, Claim, Formula, Order, Properties, Property, Time};
use brahms_model::program::Program;
use brahms_syntax::Diagnostic;

use crate::ltl::{always, not};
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
            ltl::needs_every_instant(&property.assumptions, &formula)
        };
        // With this atom, the first state of an instant differs from the settled one before it, and is kept.
        if properties.properties.iter().any(counts_seconds) {
            properties.intern(Atom::Settled, "settled");
        }

        let here = || {
            let all = properties.properties.iter().zip(&queries);
            all.filter(|(property, _)| !needs_own_search(property, options))
        };
        let detail = here()
            .map(|(property, query)| query.as_ref().map_or(detail_for(&properties, property), Query::detail))
            .max();
        let every_slot =
            here().any(|(property, _)| matches!(property.claim, Claim::RaceFree | Claim::Deterministic));
        let settled_only = settled_only(&properties);
        let detail = detail.unwrap_or(Detail::Reachable);
        Ok(Self { properties, options, queries, detail, settled_only, every_slot })
    }

    /// The one search that serves all the properties, but `race free` under a declared order.
    pub fn question<'a>(&'a self, program: &'a Program) -> Question<'a> {
        Question {
            program,
            properties: &self.properties,
            settled_only: &self.settled_only,
            order: self.options.order,
            until: self.options.until,
            detail: self.detail,
            every_slot: self.every_slot,
        }
    }
}

/// `race free` tries every order, whatever the options say.
pub(super) fn needs_own_search(property: &Property, options: Options) -> bool {
    matches!(property.claim, Claim::RaceFree) && options.order != Order::Any
}

/// The formula that every run must satisfy; for `possible`, the one that some run must break.
pub(super) fn as_formula(claim: &Claim) -> Option<Formula> {
    let eventually = |atom| Formula::Eventually(Box::new(Formula::Atom(atom)));
    match claim {
        Claim::Formula(formula) => Some(formula.clone()),
        Claim::Possible(goal) => Some(always(not(goal.clone()))),
        Claim::Terminates => Some(eventually(FINISHED)),
        Claim::DivergenceFree => Some(always(eventually(SETTLED))),
        _ => None,
    }
}

fn detail_for(properties: &Properties, property: &Property) -> Detail {
    let invariants = |formula| Pattern::split(&formula).iter().all(|it| matches!(it, Pattern::Invariant(_)));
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

/// The atoms that no property reads once `settled` and `finished` are folded to false.
fn settled_only(properties: &Properties) -> Vec<AtomId> {
    let (mut read, mut read_unsettled) = (Vec::new(), vec![false; properties.atoms.len()]);
    for property in &properties.properties {
        let errorless = Errorless::of(properties, property);
        for formula in property.formulas().into_iter().chain(errorless.formulas()) {
            read.extend(formula.atoms());
            for atom in ltl::atoms_seen_unsettled(properties, formula) {
                read_unsettled[atom.index()] = true;
            }
        }
    }
    // The clock's atoms are left whole, since what can follow a cut depends on them.
    read.retain(|&atom| !read_unsettled[atom.index()] && !properties.atom(atom).is_about_the_scheduler());
    read.sort_unstable();
    read.dedup();
    read
}
