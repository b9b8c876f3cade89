//! `deadlock free`: whether a performer can come to wait, and go on waiting whatever happens.

use brahms_model::ir::{Atom, AtomId, Formula};
use rustc_hash::FxHashSet;

use crate::graph::{Branching, End, Graph, NodeId};
use crate::interner::Interner;
use crate::ltl::Product;
use crate::subject::{Finding, Run, Stop, Subject};
use crate::walk;
use crate::walk::{Components, Digraph, Path};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlock {
    /// It finishes or loops, and satisfies the assumptions.
    pub run: Run,
    /// Where on its path the run is in the settled state from which there is no way on.
    pub since: usize,
    /// The [`Atom::Waits`] of each performer that is stuck there.
    pub stuck: Vec<AtomId>,
}

/// Only the runs that satisfy the assumptions count, both as ways into a deadlock and as ways out.
/// It looks at the performers that have an [`Atom::Waits`].
pub fn deadlock_free(subject: &Subject, assumptions: &[Formula]) -> Result<Finding<Deadlock>, Stop> {
    let Subject { graph, properties, pace, .. } = subject;
    let is_waiting = |id: &AtomId| matches!(properties.atom(*id), Atom::Waits(_));
    let atoms: Vec<AtomId> = properties.atom_ids().filter(is_waiting).collect();
    let waiting =
        subject.shapes_where(&Formula::Or(atoms.iter().copied().map(Formula::Atom).collect()), true);
    let waiting =
        || graph.shapes().iter().zip(&waiting).filter(|&(shape, &waiting)| waiting && shape.settled);
    if waiting().next().is_none() {
        return Ok(subject.unbroken());
    }
    let found = if assumptions.is_empty() {
        let whole = walk::whole(graph);
        let prospects = Prospects::new(subject, &atoms, &whole, &|node| node)?;
        let is_stuck = |node| graph.shape(node).settled && !prospects.stuck(&[node]).is_empty();
        match walk::route_to(&whole, Graph::START, pace, is_stuck)? {
            Some(Path { nodes, .. }) => Some(prospects.deadlock(&[nodes[nodes.len() - 1]], nodes.clone())?),
            None => None,
        }
    } else {
        let product = Product::satisfying(subject, &Formula::And(assumptions.to_vec()))?;
        Prospects::new(subject, &atoms, &product, &|pair| product.node(pair))?.find_among_sets()?
    };
    Ok(match found {
        Some(deadlock) => Finding::Fails(deadlock),
        None if waiting().any(|(shape, _)| shape.branching == Branching::End(End::Until)) => Finding::Open,
        None => subject.unbroken(),
    })
}

/// What can follow each vertex of the graph, or of its product with an automaton.
struct Prospects<'a, D> {
    subject: &'a Subject<'a>,
    runs: &'a D,
    node: &'a dyn Fn(u32) -> NodeId,
    component: Components,
    /// For each component, an index into `sets`: who waits throughout all the runs that go on from it. `None`
    /// if no run does. A run that is cut might free anyone.
    stuck: Vec<Option<u32>>,
    sets: Interner<Vec<AtomId>>,
}

impl<'a, D: Digraph> Prospects<'a, D> {
    fn new(
        subject: &'a Subject<'a>,
        atoms: &[AtomId],
        runs: &'a D,
        node: &'a dyn Fn(u32) -> NodeId,
    ) -> Result<Self, Stop> {
        let graph = subject.graph;
        let (mut stuck, mut sets) = (Vec::<Option<u32>>::new(), Interner::<Vec<AtomId>>::default());
        let mut set = Vec::new();
        let component = walk::components(runs, [0], &subject.pace, |members, component| {
            let mut goes_on = walk::has_accepted_loop(runs, members, component);
            set.clear();
            set.extend(atoms);
            for &member in members {
                set.retain(|&atom| graph.valuation(node(member)).get(atom));
                goes_on |= runs.accepts_at_once(member);
                if !matches!(graph.end(node(member)), None | Some(End::Finished { .. })) {
                    goes_on = true;
                    set.clear();
                }
                for (_, target) in runs.edges(member) {
                    if let Some(&Some(later)) = stuck.get(component.of(target)) {
                        goes_on = true;
                        set.retain(|atom| sets.items[later as usize].contains(atom));
                    }
                }
            }
            stuck.push(goes_on.then(|| sets.intern(&set)));
            Ok(())
        })?;
        Ok(Self { subject, runs, node, component, stuck, sets })
    }

    fn of(&self, vertex: u32) -> Option<&[AtomId]> {
        Some(&self.sets.items[self.stuck[self.component.of(vertex)]? as usize])
    }

    /// Who waits for ever from each of these vertices.
    fn stuck(&self, vertices: &[u32]) -> Vec<AtomId> {
        let mut sets = vertices.iter().filter_map(|&vertex| self.of(vertex));
        let mut stuck = sets.next().unwrap_or_default().to_vec();
        sets.for_each(|set| stuck.retain(|atom| set.contains(atom)));
        stuck
    }

    /// The automaton guesses what is to come, so a path is stuck only if it is under every guess.
    fn find_among_sets(&self) -> Result<Option<Deadlock>, Stop> {
        let Subject { graph, pace, .. } = self.subject;
        let (mut guesses, mut parents) = (Interner::of(vec![0]), vec![0]);
        let mut at = 0;
        while let Some(vertices) = guesses.items.get(at).cloned() {
            if graph.shape((self.node)(vertices[0])).settled && !self.stuck(&vertices).is_empty() {
                let back = std::iter::successors(Some(at), |&at| (at > 0).then(|| parents[at]));
                let mut path: Vec<NodeId> = back.map(|at| (self.node)(guesses.items[at][0])).collect();
                path.reverse();
                return self.deadlock(&vertices, path).map(Some);
            }
            let targets =
                vertices.iter().flat_map(|&vertex| self.runs.edges(vertex)).map(|(_, target)| target);
            let targets: FxHashSet<u32> = targets.filter(|&target| self.of(target).is_some()).collect();
            let mut targets = Vec::from_iter(targets);
            targets.sort_unstable_by_key(|&target| ((self.node)(target), target));
            pace.step(1 + targets.len())?;
            for alike in targets.chunk_by(|&left, &right| (self.node)(left) == (self.node)(right)) {
                guesses.intern(&alike.to_vec());
            }
            parents.resize(guesses.items.len(), at);
            at += 1;
        }
        Ok(None)
    }

    /// `path` leads to the vertices.
    fn deadlock(&self, vertices: &[u32], mut path: Vec<NodeId>) -> Result<Deadlock, Stop> {
        let since = path.len() - 1;
        let rest = walk::accepted(self.runs, vertices[0], &self.subject.pace)?;
        let rest = rest.expect("no run from a deadlock is cut, and some run goes on from it");
        path.extend(rest.nodes[1..].iter().map(|&vertex| (self.node)(vertex)));
        let run = Run { path, loop_from: rest.loop_from.map(|from| since + from) };
        Ok(Deadlock { run, since, stuck: self.stuck(vertices) })
    }
}
