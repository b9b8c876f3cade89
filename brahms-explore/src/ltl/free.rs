//! Runs of no model in particular: any states, with a clock that stays or moves on by a second.

use brahms_model::analysis::Pattern;
use brahms_model::ir::{Atom, AtomId, Formula, Properties, Time};
use rustc_hash::FxHashMap;

use super::automaton::{Automaton, Duty, Effort, STEPS_FOR_A_TERM};
use super::normal::{Literal, Normal};
use super::{MAX_STEPS, propositional};
use crate::interner::Interner;
use crate::limits::{Limits, Pace};
use crate::subject::Stop;
use crate::walk;
use crate::walk::{Digraph, Path};

/// A run on which a formula is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    pub steps: Vec<Step>,
    /// The steps from this one on repeat for ever.
    pub loop_from: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The atoms that are true, other than those about the clock.
    pub atoms: Vec<AtomId>,
    /// How long the state lasts. It is seen at each of these seconds but the last.
    pub seconds: Time,
}

/// A run that refutes the formula, or none if it is true of every run of every model.
///
/// ```
/// use brahms_explore::{limits::Unlimited, ltl::prove};
/// use brahms_model::ir::{Atom, Formula, Properties};
///
/// let mut properties = Properties::default();
/// let p = Box::new(Formula::Atom(properties.intern(Atom::Proposition("p".into()), "p")));
/// let (soon, some_day) = (Box::new(Formula::Within(5, p.clone())), Box::new(Formula::Eventually(p)));
/// let refute = |left, right| prove(&properties, &Formula::Implies(left, right), &Unlimited).unwrap();
/// assert!(refute(soon.clone(), some_day.clone()).is_none());
/// assert!(refute(some_day, soon).is_some());
/// ```
pub fn prove(
    properties: &Properties,
    formula: &Formula,
    limits: &dyn Limits,
) -> Result<Option<Refutation>, Stop> {
    refute(properties, formula, &Pace::new(limits), MAX_STEPS)
}

pub(super) fn refute(
    properties: &Properties,
    formula: &Formula,
    pace: &Pace,
    steps: u64,
) -> Result<Option<Refutation>, Stop> {
    let mut result = Ok(None);
    for pattern in Pattern::split(formula) {
        let mut automaton = Automaton::new(Normal::new(&pattern.formula(), false), Effort::new(pace, steps));
        let start = automaton.start();
        match satisfy(properties, &mut automaton, start, 0, pace) {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(stop) => result = Err(stop),
        }
    }
    result
}

/// A run that meets the duties, starting at the time `clock`.
pub(super) fn satisfy(
    properties: &Properties,
    automaton: &mut Automaton,
    duties: Vec<Duty>,
    clock: Time,
    pace: &Pace,
) -> Result<Option<Refutation>, Stop> {
    let mut free = Free::new(properties, automaton, duties, clock);
    while free.edges.len() < free.states.items.len() {
        // Look at growing sizes, since a run is often found long before the automaton is whole.
        let size = 2 * free.edges.len() + 64;
        while free.edges.len() < free.states.items.len().min(size) {
            free.expand(automaton)?;
        }
        if let Some(path) = walk::accepted(&free, 0, pace)? {
            return Ok(Some(free.run_along(&path)));
        }
    }
    Ok(None)
}

/// The times at which one of the automaton's `time` atoms may change, in order.
pub(super) fn boundaries(properties: &Properties, automaton: &Automaton) -> Vec<Time> {
    properties.time_boundaries(automaton.normal.propositions.iter().flat_map(Formula::atoms))
}

struct Free<'a> {
    properties: &'a Properties,
    boundaries: Vec<Time>,
    /// Duties, and the clock, which stops at the last boundary.
    states: Interner<(Vec<Duty>, Time)>,
    /// Of the states that have been expanded.
    edges: Vec<Vec<Edge>>,
    /// For some literals and the number of boundaries passed, an index into `letters`.
    solutions: FxHashMap<(Vec<Literal>, usize), Option<u32>>,
    letters: Interner<Vec<AtomId>>,
}

struct Edge {
    target: u32,
    letter: u32,
    seconds: Time,
    postponed: Vec<u32>,
}

impl<'a> Free<'a> {
    fn new(properties: &'a Properties, automaton: &Automaton, duties: Vec<Duty>, clock: Time) -> Self {
        let boundaries = boundaries(properties, automaton);
        let states = Interner::of((duties, clock.min(boundaries.last().copied().unwrap_or(0))));
        let (edges, solutions, letters) = Default::default();
        Self { properties, boundaries, states, edges, solutions, letters }
    }

    fn expand(&mut self, automaton: &mut Automaton) -> Result<(), Stop> {
        let (duties, clock) = self.states.items[self.edges.len()].clone();
        let ahead = self.boundaries.iter().find(|&&boundary| boundary > clock);
        let wait = match ahead {
            _ if automaton.timed => Some((1, clock + Time::from(ahead.is_some()))),
            Some(&boundary) => Some((boundary - clock, boundary)),
            None => None,
        };
        let mut edges = Vec::new();
        for term in automaton.read(&duties, None)? {
            automaton.effort.spend(4 * STEPS_FOR_A_TERM)?;
            let Some(letter) = self.solve(term.now, clock, automaton)? else { continue };
            let later = wait.and_then(|(seconds, then)| Some((seconds, (automaton.tick(&term.next)?, then))));
            for (seconds, state) in [(0, (term.next, clock))].into_iter().chain(later) {
                let (target, postponed) = (self.states.intern(&state), term.postponed.clone());
                edges.push(Edge { target, letter, seconds, postponed });
            }
        }
        self.edges.push(edges);
        Ok(())
    }

    fn solve(
        &mut self,
        literals: Vec<Literal>,
        clock: Time,
        automaton: &Automaton,
    ) -> Result<Option<u32>, Stop> {
        let key = (literals, self.boundaries.partition_point(|&boundary| boundary <= clock));
        if let Some(&known) = self.solutions.get(&key) {
            return Ok(known);
        }
        let formulas = key.0.iter().map(|&literal| {
            let proposition = automaton.normal.propositions[literal as usize / 2].clone();
            if literal.is_multiple_of(2) { proposition } else { proposition.negated() }
        });
        let given = |atom: AtomId| match self.properties.atoms.get(atom.index())?.atom {
            Atom::Time(comparison, bound) => Some(comparison.accepts(clock.cmp(&bound))),
            Atom::Errs(_) => Some(false),
            _ => None,
        };
        let atoms = propositional::satisfy(&Formula::And(formulas.collect()), &given, &automaton.effort)?;
        Ok(*self.solutions.entry(key).or_insert(atoms.map(|atoms| self.letters.intern(&atoms))))
    }

    fn run_along(&self, path: &Path) -> Refutation {
        let (mut steps, mut loop_from) = (Vec::<Step>::new(), 0);
        for (at, (&node, &edge)) in path.nodes.iter().zip(&path.edges).enumerate() {
            let Edge { letter, seconds, .. } = self.edges[node as usize][edge as usize];
            let atoms = self.letters.items[letter as usize].clone();
            match steps.last_mut() {
                _ if path.loop_from == Some(at) => {
                    loop_from = steps.len();
                    steps.push(Step { atoms, seconds });
                }
                // A state that lasts no time, after a wait, is the only one seen at the new time.
                Some(last) if last.atoms == atoms && (seconds > 0 || last.seconds == 0) => {
                    last.seconds += seconds
                }
                _ => steps.push(Step { atoms, seconds }),
            }
        }
        Refutation { steps, loop_from }
    }
}

impl Digraph for Free<'_> {
    fn size(&self) -> usize {
        self.states.items.len()
    }

    fn degree(&self, node: u32) -> u32 {
        self.edges.get(node as usize).map_or(0, Vec::len) as u32
    }

    fn target(&self, node: u32, edge: u32) -> Option<u32> {
        Some(self.edges[node as usize][edge as usize].target)
    }

    fn postponed(&self, node: u32, edge: u32) -> &[u32] {
        &self.edges[node as usize][edge as usize].postponed
    }
}
