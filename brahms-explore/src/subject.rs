//! A graph as the checks see it, and what they can find in one.

use brahms_model::ir::{AtomId, Formula, Properties, Time};

use crate::graph::{Branching, End, Graph, NodeId, Shape, Valuation};
use crate::limits::{Limit, Limits, Pace};

/// Atoms that are read from a node's shape, so that the search need not be asked for them.
pub const SETTLED: AtomId = AtomId(u32::MAX);
pub const FINISHED: AtomId = AtomId(u32::MAX - 1);

pub struct Subject<'a> {
    pub graph: &'a Graph,
    pub properties: &'a Properties,
    pub pace: Pace<'a>,
    /// Some run was cut at the time `until`.
    pub cut_at_until: bool,
    /// Some run meets an error.
    pub erring: bool,
    pub complete: bool,
    /// For each shape, whether some node has it and its valuation can be read.
    known: Vec<bool>,
}

impl<'a> Subject<'a> {
    pub fn new(graph: &'a Graph, properties: &'a Properties, complete: bool, limits: &'a dyn Limits) -> Self {
        let mut known = vec![false; graph.shapes().len()];
        for node in graph.nodes() {
            known[graph.shape_index(node)] = true;
        }
        for (known, shape) in known.iter_mut().zip(graph.shapes()) {
            *known &= shape.branching != Branching::End(End::Unexplored);
        }
        let has = |end| {
            known
                .iter()
                .zip(graph.shapes())
                .any(|(&known, shape)| known && shape.branching == Branching::End(end))
        };
        let (cut_at_until, erring) = (has(End::Until), has(End::Error));
        Self { graph, properties, pace: Pace::new(limits), cut_at_until, erring, complete, known }
    }

    /// What to say of a claim about all runs, when no run that is known breaks it.
    pub fn unbroken<T>(&self) -> Finding<T> {
        match (self.erring || !self.complete, self.cut_at_until) {
            (true, _) => Finding::Open,
            (false, true) => Finding::HoldsUpToCut,
            (false, false) => Finding::Holds,
        }
    }

    /// For each shape, whether a formula with no temporal operator is known to have this truth.
    pub fn shapes_where(&self, formula: &Formula, truth: bool) -> Vec<bool> {
        let shapes = self.graph.shapes().iter().zip(&self.known);
        shapes.map(|(shape, &known)| known && self.satisfies(shape, formula) == truth).collect()
    }

    pub fn satisfies(&self, shape: &Shape, formula: &Formula) -> bool {
        formula.is_true(&|atom| atom_in(shape, &self.graph.valuations()[shape.valuation as usize], atom))
    }

    /// The clock at the last node of a path from the start.
    pub fn time_after(&self, path: &[NodeId]) -> Time {
        let waits = path.iter().rev().skip(1);
        waits.fold(0, |time, &node| time.saturating_add(self.graph.shape(node).delay))
    }
}

pub fn atom_in(shape: &Shape, valuation: &Valuation, atom: AtomId) -> bool {
    match atom {
        SETTLED => shape.settled,
        FINISHED => matches!(shape.branching, Branching::End(End::Finished { .. })),
        _ => valuation.get(atom),
    }
}

/// The answer for a claim about all runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding<T> {
    Holds,
    HoldsUpToCut,
    /// It depends on what lies beyond a cut, an error or a limit.
    Open,
    Fails(T),
}

impl<T> Finding<T> {
    /// With no word of a counterexample, which leaves the claim open.
    pub(crate) fn unbroken<U>(self) -> Finding<U> {
        match self {
            Self::Holds => Finding::Holds,
            Self::HoldsUpToCut => Finding::HoldsUpToCut,
            Self::Open | Self::Fails(_) => Finding::Open,
        }
    }
}

/// A path from the start. One that loops ends with `path[loop_from]` again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub path: Vec<NodeId>,
    pub loop_from: Option<usize>,
}

impl Run {
    /// The same run, with its loop begun as early as it can be, and gone round only once.
    pub(crate) fn shortened(mut self) -> Self {
        let Some(mut from) = self.loop_from else { return self };
        let cycle = &self.path[from + 1..];
        let repeats = |period: &usize| {
            cycle.len().is_multiple_of(*period) && cycle[*period..] == cycle[..cycle.len() - period]
        };
        let period = (1..cycle.len()).find(repeats).unwrap_or(cycle.len());
        while from > 0 && self.path[from - 1] == self.path[from - 1 + period] {
            from -= 1;
        }
        self.path.truncate(from + period + 1);
        Self { path: self.path, loop_from: Some(from) }
    }
}

/// Why a check gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Limit(Limit),
    /// The formula's automaton is past the stated size.
    TooLarge,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
