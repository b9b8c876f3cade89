//! The tuned search: breadth first over settled states, on packed states and cached turns.
//!
//! From the bottom up: `layout` packs a state into a few words; `machine` runs a rule on one and reports
//! the cells that it touched; `turns` caches whole turns by those cells; `rounds` tries orders only among
//! turns that conflict; `instant` goes from one settled state to the next; `store` stores the results.

mod instants;
mod packing;
mod seconds;
mod shared;
mod store;
mod successors;
mod turns;

use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use self::instants::blocks::Expansion;
use self::seconds::Explored;
use self::shared::{Halt, Shared};
use self::store::Store;
use self::successors::Successors;
use crate::graph::Graph;
use crate::limits::Limits;
use crate::space::{Question, Space};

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
    let mut hopeful = true;
    let (shared, mut store, limit) = loop {
        let shared = Shared::new(question, limits, hopeful);
        let mut store = Store::new(question.detail);
        match search(&shared, &mut store, decided).err() {
            Some(Halt::Immodest) => hopeful = false,
            halt => break (shared, store, halt.and_then(Halt::limit)),
        }
    };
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
                worker.expand(states, stride, next == 0 && index == 0, expansion);
            }
        };
        let (own, others) = workers.split_at_mut(1);
        let mut take_part = || {
            earlier[..earlier_count].iter().try_for_each(|expansion| store.add(shared, expansion))?;
            work(&mut own[0]);
            Ok(())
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
