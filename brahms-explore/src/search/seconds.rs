//! The search by seconds: breadth first over settled states, each with every time left. It answers questions about
//! its paths by expanding their states again.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use brahms_model::analysis::Need;
use brahms_model::ir::Slot;
use brahms_semantics::{Holder, RunError, System};

use super::instants::Step;
use super::instants::blocks::{Expansion, SUCCESSOR};
use super::shared::{Halt, Shared};
use super::store::Store;
use super::successors::{Purpose, Successors};
use crate::graph::{Graph, NodeId};
use crate::limits::{Counts, Limit, Limits};
use crate::space::{Coverage, Decision, Question, Space, Width};

/// The states that the threads expand between two meetings.
const BATCH: usize = 1 << 14;
/// The most of them that one thread takes at a time.
const RUN: usize = 1 << 7;
/// `decided` is first asked at this many states, so that a small model is always searched whole.
const FIRST_CHECK: usize = 100_000;

/// Explores every run, on the current rayon pool, unless `decided` is satisfied with part of the graph.
pub fn explore<'a>(
    question: Question<'a>,
    limits: &'a dyn Limits,
    decided: &mut dyn FnMut(&Graph) -> bool,
) -> Box<dyn Space<'a> + 'a> {
    let (shared, mut store, limit) = Shared::serve(question, limits, |shared| {
        let mut store = Store::new(question.detail);
        let halt = search(&shared, &mut store, decided).err();
        (halt != Some(Halt::Immodest)).then(|| (shared, store, halt.and_then(Halt::limit)))
    });
    shared.retracing.store(true, Ordering::Relaxed);
    store.draw(&shared);
    store.close();
    Box::new(Explored { shared, store, limit })
}

/// One thread stores what the last batch led to while the others begin on the next. The batches do not depend
/// on the number of threads, so neither does the numbering of the states.
fn search(shared: &Shared, store: &mut Store, decided: &mut dyn FnMut(&Graph) -> bool) -> Result<(), Halt> {
    let mut workers: Vec<_> =
        (0..rayon::current_num_threads()).map(|_| Successors::new(shared, store.purpose())).collect();
    let (mut earlier, mut later) = (Vec::<Expansion>::new(), Vec::new());
    let (mut earlier_count, mut next, mut next_check) = (0, 0, FIRST_CHECK);
    let mut batch = Vec::new();
    while next < store.table.len() || earlier_count > 0 {
        // A narrow level is taken in halves, so that one half can be stored while the other is expanded.
        let half = (store.table.len() - store.expanded).div_ceil(2);
        let (count, stride) = ((store.table.len() - next).min(half).min(BATCH), store.table.stride);
        batch.clear();
        batch.extend_from_slice(store.table.states(next..next + count));
        let run = (count / 16).clamp(1, RUN);
        later.resize_with(later.len().max(count.div_ceil(run)), Expansion::default);
        let runs = Mutex::new(batch.chunks(run * stride).zip(&mut later).enumerate());
        let work = |worker: &mut Successors| {
            loop {
                let taken = runs.lock().unwrap_or_else(PoisonError::into_inner).next();
                let Some((index, (states, expansion))) = taken else { break };
                worker.expand(
                    states,
                    stride,
                    if next == 0 && index == 0 { Step::Start } else { Step::Wait },
                    expansion,
                );
            }
        };
        let (own, others) = workers.split_at_mut(1);
        let mut take_part = || {
            earlier[..earlier_count].iter().try_for_each(|expansion| store.add(shared, expansion))?;
            work(&mut own[0]);
            Ok::<_, Halt>(())
        };
        if count < 64 {
            take_part()?;
        } else {
            rayon::in_place_scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(|_| work(worker)));
                take_part()
            })?;
        }
        std::mem::swap(&mut earlier, &mut later);
        (earlier_count, next) = (count.div_ceil(run), next + count);
        shared.limits.progress(store.counts());
        if store.expanded >= next_check && store.expanded < store.table.len() {
            next_check = 4 * store.expanded;
            store.draw(shared);
            if decided(&store.stored.graph) {
                break;
            }
        }
    }
    Ok(())
}

struct Explored<'a> {
    shared: Shared<'a>,
    store: Store,
    limit: Option<Limit>,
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
                worker.expand(
                    table.states(state..state + 1),
                    table.stride,
                    if state == 0 { Step::Start } else { Step::Wait },
                    &mut expansion,
                );
                within = 0;
            }
            let edge = self.graph().successors(step[0]).iter().position(|&target| target == step[1]);
            let (target, decisions) = expansion.explain(within as usize, edge.expect("a path follows edges"));
            within = target;
            decisions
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
        self.shared.coverage()
    }

    fn widest(&self) -> Vec<Width> {
        self.shared.widest(&self.system_in(self.store.table.len() - 1))
    }
}
