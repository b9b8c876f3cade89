//! Divides the properties among searches, so that each has all the reductions that its questions allow.

use std::collections::BTreeMap;

use brahms_model::analysis::{
    Alike, Errorless, Mirror, Pattern, Reach, Relevance, Unlikeness, atom_can_fail, conjuncts, widest_spread,
};
use brahms_model::ir::{Atom, AtomId, Claim, Earning, Formula, NamedAtom, Properties, Property};
use brahms_model::program::Program;
use rustc_hash::FxHashSet;

use super::plan::{Plan, needs_own_search};
use super::untimed::Untimed;
use crate::limits::{Pace, Unlimited};
use crate::ltl;

/// One search, with the parts of properties that it answers.
pub(super) struct Search {
    pub plan: Plan,
    /// For each property of that plan, the one of which it is all or part.
    pub properties: Vec<usize>,
    pub method: Method,
}

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    Zones {
        reads_the_clock: bool,
    },
    /// With a stopwatch, which no other question should have to pay for.
    TimedZones,
    Seconds,
    /// By seconds, after zones.
    Doubted,
    /// It compares whole states.
    WholeStates,
    EveryOrder,
    Odds,
    /// With odds for the free choices too.
    Uniform,
}

impl Search {
    /// The same for some of its properties, by seconds.
    pub fn by_seconds(&self, is_kept: &[bool]) -> Self {
        let kept = || (0..is_kept.len()).filter(|&index| is_kept[index]);
        let own = &self.plan.properties;
        let properties = Properties {
            properties: kept().map(|it| own.properties[it].clone()).collect(),
            atoms: own.atoms.clone(),
        };
        let plan = Plan::new(properties, self.plan.options).expect("zones take no query that is refused");
        let properties = kept().map(|index| self.properties[index]).collect();
        Self { plan: plan.reduced(self.plan.alike.clone()), properties, method: Method::Doubted }
    }
}

impl Method {
    pub fn has_zones(self) -> bool {
        self < Self::Seconds
    }
}

struct Part {
    index: usize,
    property: Property,
    /// The [`Atom::Waits`] that it reads besides.
    waits: Vec<AtomId>,
    alike: Alike,
    method: Method,
}

pub(super) struct Division {
    pub searches: Vec<Search>,
    /// One that looks for problems and coverage alone.
    pub plain: Search,
    pub unlike: Vec<Unlikeness>,
    /// Whether durations are wide enough for zones to pay.
    pub is_wide: bool,
}

/// One search serves two questions if neither loses more of its symmetry than this many halvings.
const SHARING_COSTS_AT_MOST: f64 = 4.0;

pub(super) fn divide(program: &Program, plan: &Plan) -> Division {
    let (options, mut properties) = (plan.options, plan.properties.clone());
    let (mut alike, mut unlike, mut is_wide) = Default::default();
    if !options.unreduced {
        let (model, values) = (program.model(), program.values());
        let sound = properties
            .atoms
            .iter_mut()
            .filter(|it| it.errs.is_some() && !atom_can_fail(model, values, &it.atom));
        sound.for_each(|named| named.errs = None);
        is_wide =
            options.reductions.zones_from.is_some_and(|least| widest_spread(model, values) >= least as f64);
        if options.reductions.symmetry {
            let read: Vec<_> =
                properties.atoms.iter().flat_map(|named| Reach::of_atom(&named.atom)).collect();
            (alike, unlike) =
                Alike::new(model, values, options.order, &Relevance::new(model, values, &read, true));
        }
    }
    let divider = Divider { plan, mirror: Mirror::new(&properties), properties: &properties, alike, is_wide };
    let mut parts: Vec<Part> =
        (0..properties.properties.len()).flat_map(|index| divider.parts(index)).collect();
    parts.sort_by(|left, right| {
        left.method.cmp(&right.method).then(right.alike.bits().total_cmp(&left.alike.bits()))
    });
    let mut groups: Vec<(Alike, Vec<Part>)> = Vec::new();
    for part in parts {
        let shared = groups.iter().enumerate().find_map(|(index, (alike, parts))| {
            let common = alike.split(|who| part.alike.set_of(who).map_or(who, |set| set[0]), |_, _| true);
            let fits = part.method == parts[0].method && part.method != Method::TimedZones;
            (fits && common.bits() + SHARING_COSTS_AT_MOST >= parts[0].alike.bits())
                .then_some((index, common))
        });
        let (index, common) = shared.unwrap_or_else(|| (groups.len(), part.alike.clone()));
        groups.resize_with(groups.len().max(index + 1), Default::default);
        groups[index].0 = common;
        groups[index].1.push(part);
    }
    let plain = if is_wide { Method::Zones { reads_the_clock: false } } else { Method::Seconds };
    Division {
        searches: groups
            .into_iter()
            .map(|(alike, parts)| divider.search(alike, parts[0].method, parts))
            .collect(),
        plain: divider.search(divider.alike.clone(), plain, Vec::new()),
        unlike,
        is_wide,
    }
}

struct Divider<'a> {
    plan: &'a Plan,
    properties: &'a Properties,
    mirror: Mirror<'a>,
    alike: Alike,
    is_wide: bool,
}

impl Divider<'_> {
    fn parts(&self, index: usize) -> Vec<Part> {
        let property = &self.properties.properties[index];
        if matches!(property.claim, Claim::Waits(_)) {
            return Vec::new();
        }
        let errorless = Errorless::of(self.properties, property);
        let mut fixed: Vec<_> =
            property.assumptions.iter().chain(errorless.formulas()).flat_map(each_alone).collect();
        // A count reads the members in their order, and only until it knows enough.
        let is_ordered = |atom: AtomId| {
            let named = &self.properties.atoms[atom.index()];
            named.errs.is_some() && matches!(named.atom, Atom::Count(_))
        };
        if property.formulas().into_iter().flat_map(Formula::atoms).any(is_ordered) {
            return vec![self.part(index, property.clone(), &Alike::default())];
        }
        let Claim::Formula(formula) = &property.claim else {
            fixed.extend(property.formulas_of_every_state().into_iter().flat_map(each_alone));
            // A rate that is summed over members is the same whoever is who.
            fixed.extend(
                property.claim.terms(Earning::PerSecond).into_iter().map(|term| term.formulas.clone()),
            );
            return vec![self.part(index, property.clone(), &self.mirror.keeping(&self.alike, &fixed))];
        };
        // Of the conjuncts that differ only in which alike members they name, one stands for all. Invariants need
        // none to: a search that sorts the members checks all of them in each state.
        let (alike, all) = (self.mirror.keeping(&self.alike, &fixed), conjuncts(formula));
        // At a cut, conjuncts that could each be mended may be doomed together.
        let is_whole = self.plan.options.unreduced
            || errorless.formulas().next().is_some()
            || self.plan.options.until.is_some()
                && !ltl::can_always_be_mended(
                    self.properties,
                    &Pace::new(&Unlimited),
                    &property.assumptions,
                    formula,
                );
        let mut patterns = FxHashSet::default();
        let kept = all.iter().filter(|it| {
            is_whole || Pattern::are_invariants(it) || patterns.insert(self.mirror.pattern(&alike, it))
        });
        let (timed, untimed): (Vec<_>, Vec<_>) =
            kept.cloned().partition(|it| self.is_wide && !is_whole && it.counts_seconds());
        let lists = [untimed]
            .into_iter()
            .filter(|it| !it.is_empty() || all.is_empty())
            .chain(timed.into_iter().map(|it| vec![it]));
        let part = |list: Vec<Formula>| {
            let (invariants, others): (Vec<_>, Vec<_>) =
                list.iter().cloned().partition(Pattern::are_invariants);
            let lists: Vec<_> = others.iter().flat_map(each_alone).chain([invariants]).collect();
            let claim =
                Claim::Formula(if list.len() == all.len() { formula.clone() } else { Formula::And(list) });
            self.part(index, Property { claim, ..property.clone() }, &self.mirror.keeping(&alike, &lists))
        };
        lists.map(part).collect()
    }

    fn part(&self, index: usize, property: Property, alike: &Alike) -> Part {
        let atoms = property.formulas().into_iter().flat_map(Formula::atoms);
        let reads_the_clock =
            atoms.into_iter().any(|atom| matches!(self.properties.atom(atom), Atom::Time(..)));
        let options = self.plan.options;
        let method = match &property.claim {
            _ if needs_own_search(&property, options) => Method::EveryOrder,
            Claim::Query(query) if query.objective.optimum.is_none() => Method::Uniform,
            _ if options.unreduced => Method::Seconds,
            Claim::RaceFree | Claim::Deterministic => Method::WholeStates,
            Claim::Query(_) => Method::Odds,
            _ if !self.is_wide => Method::Seconds,
            claim => match Untimed::of(&mut self.properties.clone(), &property, options.until) {
                None => Method::Seconds,
                Some(it) if it.stopwatches.is_empty() && !matches!(claim, Claim::TimeFrom { .. }) => {
                    Method::Zones { reads_the_clock }
                }
                Some(_) => Method::TimedZones,
            },
        };
        let waiter = |atom| if let Atom::Waits(who) = *self.properties.atom(atom) { Some(who) } else { None };
        let mut waits: Vec<_> = self.properties.atom_ids().collect();
        waits.retain(|&atom| {
            let stands_for_all =
                waiter(atom).is_some_and(|who| alike.set_of(who).is_none_or(|set| set[0] == who));
            matches!(property.claim, Claim::DeadlockFree)
                && (stands_for_all || matches!(self.properties.atom(atom), Atom::WaitsFrom(_)))
        });
        let alike = match &property.claim {
            Claim::RaceFree | Claim::Deterministic => Alike::default(),
            Claim::Query(query) if let Some(team) = &query.team => {
                alike.split(|who| team.contains(&who), |_, _| true)
            }
            _ => alike
                .split(|who| waits.iter().any(|&atom| waiter(atom) == Some(who)).then_some(who), |_, _| true),
        };
        Part { index, property, waits, alike, method }
    }

    /// It has only the atoms that its parts read, since each costs states.
    fn search(&self, alike: Alike, method: Method, parts: Vec<Part>) -> Search {
        let (mut own, mut ids) = (Properties::default(), BTreeMap::new());
        let mut adopt = |atom: AtomId| {
            let named = &self.properties.atoms[atom.index()];
            let mut add = |atom: AtomId, errs| {
                // One that can err keeps its own place.
                *ids.entry(if named.errs.is_some() { atom } else { self.mirror.first(atom) }).or_insert_with(
                    || {
                        own.atoms.push(NamedAtom { errs, ..self.properties.atoms[atom.index()].clone() });
                        AtomId(own.atoms.len() as u32 - 1)
                    },
                )
            };
            let errs = named.errs.map(|errs| add(errs, None));
            Formula::Atom(add(atom, errs))
        };
        let (mut properties, mut indexes) = (Vec::new(), Vec::new());
        for Part { index, mut property, waits, .. } in parts {
            property.formulas_mut().into_iter().for_each(|formula| formula.replace_atoms(&mut adopt));
            waits.into_iter().for_each(|atom| drop(adopt(atom)));
            properties.push(property);
            indexes.push(index);
        }
        let mut options = self.plan.options;
        if method == Method::EveryOrder {
            options.order = brahms_model::ir::Order::Any;
        }
        let plan = Plan::new(Properties { properties, ..own }, options).expect("each query was taken before");
        Search { plan: plan.reduced(alike), properties: indexes, method }
    }
}

/// Each largest part with no temporal operator, as a list of its own.
fn each_alone(formula: &Formula) -> Vec<Vec<Formula>> {
    formula.state_formulas().into_iter().map(|it| vec![it.clone()]).collect()
}
