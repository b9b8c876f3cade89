//! Routes between areas, and areas within areas.

use std::sync::{PoisonError, RwLock};

use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};
use rustc_hash::FxHashMap;

use crate::ir::{ConceptId, ConceptKind, Model, Time};

pub struct Geography {
    paths: UnGraph<(), u128>,
    nodes: FxHashMap<ConceptId, NodeIndex>,
    routes: RwLock<FxHashMap<(ConceptId, ConceptId), Option<Time>>>,
    parts: FxHashMap<ConceptId, Vec<ConceptId>>,
}

impl Geography {
    pub(super) fn new(model: &Model) -> Self {
        let mut paths = UnGraph::default();
        let mut nodes = FxHashMap::default();
        for path in &model.paths {
            let [from, to] = path.areas.map(|area| *nodes.entry(area).or_insert_with(|| paths.add_node(())));
            paths.add_edge(from, to, u128::from(path.distance));
        }
        let mut parts = FxHashMap::<_, Vec<_>>::default();
        for area in model.concept_ids().filter(|&id| model.concept(id).kind == ConceptKind::Area) {
            model.concept(area).part_of.iter().for_each(|&whole| parts.entry(whole).or_default().push(area));
        }
        Self { paths, nodes, routes: RwLock::default(), parts }
    }

    /// The length of the shortest route, if there is one.
    pub fn route(&self, from: ConceptId, to: ConceptId) -> Option<Time> {
        if from == to {
            return Some(0);
        }
        if let Some(&known) = self.routes.read().unwrap_or_else(PoisonError::into_inner).get(&(from, to)) {
            return known;
        }
        let (&start, &goal) = (self.nodes.get(&from)?, self.nodes.get(&to)?);
        let lengths = dijkstra(&self.paths, start, Some(goal), |path| *path.weight());
        let length = lengths.get(&goal).map(|&length| Time::try_from(length).unwrap_or(Time::MAX));
        self.routes.write().unwrap_or_else(PoisonError::into_inner).insert((from, to), length);
        length
    }

    /// The declared areas directly inside an area.
    pub fn parts(&self, area: ConceptId) -> &[ConceptId] {
        self.parts.get(&area).map_or(&[], Vec::as_slice)
    }
}
