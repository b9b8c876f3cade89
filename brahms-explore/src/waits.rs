//! How long a response can be kept waiting, at a cost that does not depend on the length of the wait.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use brahms_model::analysis::Trigger;
use brahms_model::ir::{Formula, Time};

use crate::graph::{End, Graph, NodeId};
use crate::subject::{Stop, Subject};
use crate::walk;
use crate::walk::{Path, Restricted};

/// One byte for each node, so that following an edge reads little memory.
const WAITING: u8 = 1;
const TRIGGER_TRUE: u8 = 1 << 1;
const TRIGGERED: u8 = 1 << 2;
const SEEN: u8 = 1 << 3;
const ON_STACK: u8 = 1 << 4;
/// The response may never come.
const ENDLESS: u8 = 1 << 5;
/// The wait may still be going on at the time `until`.
const CUT: u8 = 1 << 6;

/// The waits from a trigger to a response, neither of which has a temporal operator.
pub(crate) struct Waits<'a> {
    subject: &'a Subject<'a>,
    rising: bool,
    flags: Vec<u8>,
    /// Empty unless times were asked for.
    longest: Vec<Time>,
}

impl<'a> Waits<'a> {
    pub fn new(subject: &'a Subject<'a>, trigger: &Trigger, response: &Formula) -> Result<Self, Stop> {
        let graph = subject.graph;
        let condition = match trigger {
            Trigger::Start => &Formula::Constant(false),
            Trigger::While(condition) | Trigger::Rise(condition) => condition,
        };
        let rising = matches!(trigger, Trigger::Rise(_));
        let when_true = if rising { TRIGGER_TRUE } else { TRIGGERED };
        let by_shape: Vec<u8> = (subject.shapes_where(response, false).into_iter())
            .zip(subject.shapes_where(condition, true))
            .map(|(waiting, true_here)| (u8::from(waiting) * WAITING) | (u8::from(true_here) * when_true))
            .collect();
        subject.pace.reserve(graph.node_count())?;
        let mut flags: Vec<u8> = graph.nodes().map(|node| by_shape[graph.shape_index(node)]).collect();
        if *trigger == Trigger::Start || flags[Graph::START as usize] & TRIGGER_TRUE != 0 {
            flags[Graph::START as usize] |= TRIGGERED;
        }
        for node in graph.nodes().filter(|_| rising) {
            if flags[node as usize] & TRIGGER_TRUE == 0 {
                for &target in graph.successors(node) {
                    if flags[target as usize] & TRIGGER_TRUE != 0 {
                        flags[target as usize] |= TRIGGERED;
                    }
                }
            }
        }
        Ok(Self { subject, rising, flags, longest: Vec::new() })
    }

    /// Follows every wait, depth first. With `cut_seconds` it also times them, and a wait that is still going
    /// on at the time `until` is taken to last that much longer.
    pub fn follow(mut self, cut_seconds: Option<Time>) -> Result<Self, Stop> {
        let Subject { graph, pace, .. } = self.subject;
        if cut_seconds.is_some() {
            self.longest = pace.table(0, graph.node_count())?;
        }
        let (flags, longest) = (&mut self.flags, &mut self.longest);
        let mut calls: Vec<(NodeId, u32)> = Vec::new();
        for root in graph.nodes() {
            if flags[root as usize] & (WAITING | TRIGGERED | SEEN) == WAITING | TRIGGERED {
                calls.push((root, 0));
            }
            'calls: while let Some((node, from)) = calls.pop() {
                let successors = graph.successors(node);
                let mut own = flags[node as usize] | SEEN | ON_STACK;
                flags[node as usize] = own;
                for (edge, &target) in (from..).zip(&successors[from as usize..]) {
                    let theirs = flags[target as usize];
                    if theirs & (WAITING | SEEN) == WAITING {
                        flags[node as usize] = own;
                        calls.extend([(node, edge), (target, 0)]);
                        continue 'calls;
                    }
                    own |= if theirs & ON_STACK != 0 { ENDLESS } else { theirs & (ENDLESS | CUT) };
                }
                pace.step(1 + successors.len())?;
                let end = graph.end(node);
                own |= match end {
                    Some(End::Finished { .. }) => ENDLESS,
                    Some(End::Until) => CUT,
                    _ => 0,
                };
                flags[node as usize] = own & !ON_STACK;
                if let Some(cut_seconds) = cut_seconds {
                    let later = successors.iter().map(|&target| longest[target as usize]).max();
                    let here = if end == Some(End::Until) { cut_seconds } else { graph.shape(node).delay };
                    longest[node as usize] = here.saturating_add(later.unwrap_or(0));
                }
            }
        }
        Ok(self)
    }

    pub fn triggers(&self) -> impl Iterator<Item = NodeId> {
        self.subject.graph.nodes().filter(|&node| self.has(node, TRIGGERED))
    }

    pub fn is_endless(&self, node: NodeId) -> bool {
        self.has(node, ENDLESS)
    }

    pub fn reaches_cut(&self, node: NodeId) -> bool {
        self.has(node, CUT)
    }

    /// It means nothing where the wait is endless.
    pub fn longest(&self, node: NodeId) -> Time {
        self.longest[node as usize]
    }

    /// The least time from any trigger to the response.
    pub fn shortest(&self) -> Result<Option<Time>, Stop> {
        let Subject { graph, pace, .. } = self.subject;
        let mut best = pace.table(Time::MAX, graph.node_count())?;
        let mut heap: BinaryHeap<_> = self.triggers().map(|node| Reverse((0, node))).collect();
        self.triggers().for_each(|node| best[node as usize] = 0);
        while let Some(Reverse((time, node))) = heap.pop() {
            if !self.has(node, WAITING) && graph.end(node) != Some(End::Unexplored) {
                return Ok(Some(time));
            }
            pace.step(1)?;
            let later = graph.shape(node).delay.saturating_add(time);
            if time == best[node as usize] {
                for &target in graph.successors(node) {
                    if later < best[target as usize] {
                        best[target as usize] = later;
                        heap.push(Reverse((later, target)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// A path from the start, through the fewest instants, to a trigger of this kind.
    pub fn route_to_trigger(&self, wanted: impl Fn(NodeId) -> bool) -> Result<Option<Path>, Stop> {
        if !self.triggers().any(&wanted) {
            return Ok(None);
        }
        let fits = |node| self.has(node, TRIGGERED) && wanted(node);
        if fits(Graph::START) {
            return Ok(Some(Path::at(Graph::START)));
        }
        let goal = |source, _, target| fits(target) && !(self.rising && self.has(source, TRIGGER_TRUE));
        walk::route(&walk::whole(self.subject.graph), Graph::START, &self.subject.pace, |_| true, goal)
    }

    /// A short way for an endless wait to go on for ever.
    pub fn endless_wait(&self, from: NodeId) -> Result<Path, Stop> {
        let waiting = Restricted { graph: self.subject.graph, keep: |node| self.is_endless(node) };
        Ok(walk::accepted(&waiting, from, &self.subject.pace)?.expect("an endless wait loops or finishes"))
    }

    /// The slowest way for a wait that is not endless to go on.
    pub fn longest_wait(&self, from: NodeId) -> Path {
        let mut path = Path::at(from);
        while self.has(path.last(), WAITING) {
            let successors = self.subject.graph.successors(path.last()).iter().enumerate();
            let slowest = successors.min_by_key(|&(_, &target)| Reverse(self.longest(target)));
            let Some((edge, &target)) = slowest else { break };
            path.nodes.push(target);
            path.edges.push(edge as u32);
        }
        path
    }

    fn has(&self, node: NodeId, flag: u8) -> bool {
        self.flags[node as usize] & flag != 0
    }
}
