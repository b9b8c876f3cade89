//! A finished search, which answers questions about its paths by expanding their states again.

use brahms_model::analysis::Need;
use brahms_model::ir::Slot;
use brahms_semantics::{Holder, RunError, System};

use super::instants::blocks::{Expansion, SUCCESSOR};
use super::packing::layout::{Codes, Part};
use super::packing::machine::describe;
use super::shared::Shared;
use super::store::Store;
use super::successors::{Purpose, Successors};
use crate::graph::{Graph, NodeId};
use crate::limits::{Counts, Limit};
use crate::space::{Coverage, Decision, Space, Width};

pub struct Explored<'a> {
    pub shared: Shared<'a>,
    pub store: Store,
    pub limit: Option<Limit>,
}

impl<'a> Explored<'a> {
    fn system_in(&self, state: usize) -> System<'a> {
        Successors::new(&self.shared, Purpose::Explanation).system(self.store.table.states(state..state + 1))
    }
}

impl<'a> Space<'a> for Explored<'a> {
    fn graph(&self) -> &Graph {
        &self.store.stored.graph
    }

    fn counts(&self) -> Counts {
        self.store.counts()
    }

    fn complete(&self) -> bool {
        self.counts().waiting == 0
    }

    fn limit(&self) -> Option<Limit> {
        self.limit.filter(|_| !self.complete())
    }

    fn decisions(&self, path: &[NodeId]) -> Vec<Vec<Decision>> {
        let (mut worker, mut expansion) =
            (Successors::new(&self.shared, Purpose::Explanation), Expansion::default());
        let mut within = SUCCESSOR;
        let mut each_edge = |step: &[NodeId]| {
            if within == SUCCESSOR {
                let state = self.store.stored.state(step[0]).expect("a block begins at a stored state");
                let table = &self.store.table;
                worker.expand(table.states(state..state + 1), table.stride, state == 0, &mut expansion);
                within = 0;
            }
            let edge = self.graph().successors(step[0]).iter().position(|&target| target == step[1]);
            let (target, decisions) =
                &expansion.explained[within as usize][edge.expect("a path follows edges")];
            within = *target;
            decisions.clone()
        };
        path.windows(2).map(&mut each_edge).collect()
    }

    fn error(&self, node: NodeId) -> RunError {
        self.shared.findings().errors[self.store.stored.errors[&node] as usize].clone()
    }

    fn system(&self, settled: NodeId) -> System<'a> {
        self.system_in(self.store.stored.state(settled).expect("a settled node is a stored state"))
    }

    fn keeps(&self, holder: Holder, slot: Slot) -> bool {
        self.shared.need(holder, slot) == Need::Value
    }

    fn coverage(&self) -> Coverage {
        self.shared.findings().coverage.clone()
    }

    fn widest(&self) -> Vec<Width> {
        let system = self.system_in(self.store.table.len() - 1);
        let layout = self.shared.layout();
        let cells = layout.parts.iter().zip(&layout.codes).filter_map(|(&part, codes)| match (part, codes) {
            (Part::Slot(holder, slot), Codes::Values(values)) => {
                Some((describe(&system, holder, slot), values.items.len() as u64))
            }
            (Part::Population, Codes::Populations(populations)) => {
                Some(("the concepts created and deleted".to_owned(), populations.items.len() as u64))
            }
            _ => None,
        });
        let findings = self.shared.findings();
        let others = findings.widths.iter().map(|(what, &values)| (what.clone(), values));
        let mut widths: Vec<_> = cells
            .chain(others)
            .filter(|&(_, values)| values > 1)
            .map(|(what, values)| Width { what, values })
            .collect();
        widths.sort_by(|left, right| right.values.cmp(&left.values).then_with(|| left.what.cmp(&right.what)));
        widths
    }
}
