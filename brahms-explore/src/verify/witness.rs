//! One run of the simulator as a graph, so that the checks can judge it as they would a search.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use brahms_model::analysis::{Need, Relevance};
use brahms_model::ir::{Atom, ConceptId, Properties, Slot, Time};
use brahms_semantics::{
    Chooser, Draw, Ending, Event, FreeChoice, Holder, Interest, Moment, Observer, RandomDuration, Ranker,
    RoundKind, RunError, RunOptions, Standing, System, simulate,
};
use brahms_sim::Point;
use rustc_hash::FxHashMap;

use super::Verification;
use super::script::Script;
use crate::graph::{Branching, End, Graph, NodeId, Shape};
use crate::limits::{Counts, Limit};
use crate::space::{Coverage, Decision, Space, Width};
use crate::subject::Run;

pub(super) struct Witness {
    graph: Graph,
    /// By node, those on its one edge.
    decisions: Vec<Vec<Decision>>,
    error: Option<RunError>,
    /// What its loop may leave changed.
    pub relevance: Option<Arc<Relevance>>,
    pub rules: u64,
}

/// How far to follow a run.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub most_rules: u64,
    /// It stops once the clock is past this time.
    pub until: Time,
    /// It loops from the first point to the second.
    pub lap: Option<[Point; 2]>,
    /// It loops when it settles as it has before.
    pub may_recur: bool,
}

impl Witness {
    /// A script goes on into the next instant, by when a deadline that it has come to is seen to be missed.
    pub fn of_script(verification: Verification, mut script: Script) -> Self {
        let Script { end, loop_from, .. } = script;
        let lap = loop_from.map(|from| [from, end]);
        Self::new(
            verification,
            &mut script,
            Course { most_rules: end.rules + 10_000, until: end.time, lap, may_recur: false },
        )
    }

    pub fn new(verification: Verification, chooser: &mut dyn Ranker, course: Course) -> Self {
        let Verification { program, plan, .. } = verification;
        let (pending, properties) = (RefCell::default(), &plan.properties);
        let stops = properties.time_boundaries(properties.atom_ids());
        // While the clock can still be read, a state does not come back.
        let recurs_from =
            stops.last().copied().unwrap_or(0).max(if plan.options.until.is_some() { Time::MAX } else { 0 });
        let (nodes, point, truths, met) = Default::default();
        let mut clerk = Clerk {
            properties,
            course,
            stops,
            recurs_from,
            pending: &pending,
            nodes,
            point,
            truths,
            met,
            loop_from: None,
            loops_to: None,
        };
        let options =
            RunOptions { order: plan.options.order, until: plan.options.until, max_rules: u32::MAX };
        let (system, ending) =
            simulate(program, options, &mut Noting { chooser, pending: &pending }, &mut clerk);
        let (end, error) = match ending {
            Ending::Finished => (Some(End::Finished { deadlock: system.has_work_under_way() }), None),
            Ending::Until => (Some(End::Until), None),
            Ending::Error(error) => {
                pending.borrow_mut().push(Decision::Rule);
                clerk.add(clerk.nodes[clerk.nodes.len() - 1].truths.clone(), false);
                (Some(End::Error), Some(error))
            }
            _ => (None, None),
        };

        let (mut graph, count) = (Graph::default(), clerk.nodes.len() as NodeId);
        (0..count + NodeId::from(end.is_none())).for_each(|_| _ = graph.add_node());
        for (node, number) in clerk.nodes.iter().zip(0..) {
            let end = end.filter(|_| number + 1 == count);
            let next = clerk.loops_to.filter(|_| number + 1 == count).unwrap_or(number + 1);
            let (valuation, branching) = (
                graph.intern_valuation(&node.truths.iter().copied().collect()),
                end.map_or(Branching::Plain, Branching::End),
            );
            let shape = Shape {
                valuation,
                settled: node.settled,
                delay: node.delay,
                branching,
                degree: end.is_none().into(),
            };
            let shape = graph.intern_shape(&shape);
            graph.define(number, shape, end.is_none().then_some(next));
        }
        let (rules, decisions) =
            (clerk.point.rules, clerk.nodes.into_iter().map(|node| node.decisions).collect());
        Self { graph, decisions, error, relevance: None, rules }
    }

    /// Whether the run is known for ever, or as far as anyone asks.
    pub fn is_whole(&self) -> bool {
        self.graph.successors(self.decisions.len() as NodeId - 1) != [self.decisions.len() as NodeId]
    }

    /// Its one path, as far as that is known.
    pub fn run(&self) -> Run {
        let mut path = Vec::from_iter(0..self.decisions.len() as NodeId);
        let back = self.graph.successors(path[path.len() - 1]).first().filter(|_| self.is_whole());
        path.extend(back);
        Run { path, loop_from: back.map(|&node| node as usize) }
    }

    pub fn finishes(&self) -> bool {
        matches!(self.graph.end(self.decisions.len() as NodeId - 1), Some(End::Finished { .. }))
    }
}

impl<'a> Space<'a> for Witness {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn counts(&self) -> Counts {
        Counts::default()
    }

    fn complete(&self) -> bool {
        self.is_whole()
    }

    fn limit(&self) -> Option<Limit> {
        None
    }

    fn decisions(&self, path: &[NodeId]) -> Vec<Vec<Decision>> {
        path.windows(2).map(|edge| self.decisions[edge[0] as usize].clone()).collect()
    }

    fn error(&self, _: NodeId) -> RunError {
        self.error.clone().expect("only its last node can be an error")
    }

    fn system(&self, _: NodeId) -> System<'a> {
        unreachable!("only the runs of a search are contrasted")
    }

    fn keeps(&self, holder: Holder, slot: Slot) -> bool {
        self.relevance.as_ref().is_none_or(|it| it.of_slot(holder.believer(), slot) == Need::Value)
    }

    fn coverage(&self) -> Coverage {
        Coverage::default()
    }

    fn widest(&self) -> Vec<Width> {
        Vec::new()
    }
}

struct Clerk<'a> {
    properties: &'a Properties,
    course: Course,
    stops: Vec<Time>,
    recurs_from: Time,
    /// Since the last node.
    pending: &'a RefCell<Vec<Decision>>,
    nodes: Vec<Node>,
    point: Point,
    truths: Vec<bool>,
    /// The node of each settled state, by its hash. A loop that is found so is compared in full when it is replayed.
    met: FxHashMap<u64, NodeId>,
    loop_from: Option<NodeId>,
    loops_to: Option<NodeId>,
}

struct Node {
    truths: Vec<bool>,
    settled: bool,
    delay: Time,
    decisions: Vec<Decision>,
}

impl Observer for Clerk<'_> {
    fn interest(&self) -> Interest {
        Interest::Rules
    }

    fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        self.wait_until(system.clock());
        self.point.advance(system, moment);
        let (Point { time, rules, settled }, finished) = (self.point, moment == Moment::Finished);
        match moment {
            Moment::Rule(..) => self.pending.borrow_mut().push(Decision::Rule),
            Moment::Advanced => self
                .pending
                .borrow_mut()
                .extend(system.concepts().filter(|&it| system.is_due(it)).map(Decision::Over)),
            _ => {}
        }
        let standing = Standing { time, settled, finished };
        self.truths.clear();
        self.truths.extend(self.properties.atoms.iter().map(|named| system.is_true(&named.atom, standing)));
        let number = self.nodes.len() as NodeId;
        let [begins, ends] = self.course.lap.map_or([false; 2], |lap| lap.map(|point| point <= self.point));
        if settled && self.course.may_recur && time >= self.recurs_from {
            self.loops_to = self.met.insert(system.fingerprint(), number);
        } else if ends {
            self.loops_to = self.loop_from;
        }
        if self.loops_to.is_some() {
            self.close();
            return ControlFlow::Break(());
        }
        let begins = begins && self.loop_from.is_none();
        let is_same = |last: &Node| !last.settled && last.truths == self.truths;
        if begins || settled || !self.nodes.last().is_some_and(is_same) {
            self.loop_from = self.loop_from.or(begins.then_some(number));
            self.add(self.truths.clone(), settled);
        }
        let is_over = !settled && (rules >= self.course.most_rules || time > self.course.until);
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Clerk<'_> {
    /// Adds a settled state for each second on the way at which an atom about the clock changes.
    fn wait_until(&mut self, time: Time) {
        while self.point.time < time {
            let stop = self
                .stops
                .iter()
                .copied()
                .find(|&stop| stop > self.point.time)
                .map_or(time, |it| it.min(time));
            self.nodes.last_mut().into_iter().for_each(|last| last.delay = stop - self.point.time);
            self.pending.borrow_mut().push(Decision::Wait(stop - self.point.time));
            self.point.time = stop;
            if stop < time {
                let truths =
                    self.properties.atoms.iter().zip(&self.truths).map(|(named, &truth)| match named.atom {
                        Atom::Time(comparison, bound) => comparison.accepts(stop.cmp(&bound)),
                        _ => truth,
                    });
                self.add(truths.collect(), true);
            }
        }
    }

    fn add(&mut self, truths: Vec<bool>, settled: bool) {
        self.close();
        self.nodes.push(Node { truths, settled, delay: 0, decisions: Vec::new() });
    }

    fn close(&mut self) {
        self.nodes.last_mut().into_iter().for_each(|last| last.decisions = self.pending.take());
    }
}

/// Passes each question on, and notes the answer.
struct Noting<'a> {
    chooser: &'a mut dyn Ranker,
    pending: &'a RefCell<Vec<Decision>>,
}

impl Chooser for Noting<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let index = self.chooser.choose(system, choice);
        self.pending.borrow_mut().push(Decision::Answer(index as u64));
        index
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let succeeds = self.chooser.chance(system, draw);
        self.pending.borrow_mut().push(Decision::Answer((!succeeds).into()));
        succeeds
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let seconds = self.chooser.duration(system, duration)?.clamp(duration.min, duration.max);
        self.pending
            .borrow_mut()
            .extend((!duration.can_hide).then_some(Decision::Answer(seconds - duration.min)));
        Some(seconds)
    }
}

impl Ranker for Noting<'_> {
    fn round(&mut self, system: &System, kind: RoundKind) {
        self.chooser.round(system, kind);
        self.pending.borrow_mut().push(Decision::Round(kind));
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u32 {
        self.chooser.rank(system, who)
    }

    fn turn(&mut self, _: &System, who: ConceptId) {
        self.pending.borrow_mut().push(Decision::Turn(who));
    }
}
