//! The search with no reductions, which the tuned one is tested against.
//!
//! It goes breadth first, with a node for each state of the literal scheduler, and tries every order of
//! turns. It leaves out only the clock, once nothing can read it any more.

mod states;

use brahms_model::ir::{Atom, Double, Time};
use brahms_semantics::{
    Asked, Enumerator, Event, Position, RoundKind, RunError, Standing, Stepped, Stepper, System, Topic,
};

use crate::graph::{Branching, End, Graph, NodeId, Shape, Valuation};
use crate::limits::{Counts, Limit, Limits, Pace};
use crate::space::{Coverage, Decision, Question, Space, Width};
use states::{State, States};

pub struct Unreduced<'a> {
    question: Question<'a>,
    /// The times at which a wait must stop, in ascending order. The clock stays at the last.
    stops: Vec<Time>,
    graph: Graph,
    /// By node.
    origins: Vec<Origin>,
    states: States,
    /// By state: its node and its valuation.
    found: Vec<(NodeId, u32)>,
    expanded: usize,
    settled_states: u64,
    coverage: Coverage,
    limit: Option<Limit>,
}

enum Origin {
    /// A state, and the answers given so far in the step that leaves it.
    Step {
        state: u32,
        answers: Box<[u64]>,
    },
    Error(RunError),
}

/// One way in which a step can go.
struct Outcome {
    asked: Vec<Asked>,
    target: NodeId,
}

impl<'a> Unreduced<'a> {
    /// The graph is always at [`crate::space::Detail::Game`], with every slot. As it grows, `decided` is asked
    /// whether it is enough.
    pub fn explore(
        question: Question<'a>,
        limits: &dyn Limits,
        decided: &mut dyn FnMut(&Graph) -> bool,
    ) -> Self {
        let mut search = Self {
            question,
            stops: clock_stops(question),
            graph: Graph::default(),
            origins: Vec::new(),
            states: States::default(),
            found: Vec::new(),
            expanded: 0,
            settled_states: 0,
            coverage: Coverage::default(),
            limit: None,
        };
        let system = System::new(question.program);
        search.arrive(&system, Position::think(&system));
        let (mut next_look, pace) = (100_000, Pace::new(limits));
        while search.expanded < search.found.len() {
            if let Err(limit) = search.expand(search.expanded as u32, &pace) {
                search.limit = Some(limit);
                break;
            }
            search.expanded += 1;
            if search.expanded.is_multiple_of(4096) {
                limits.progress(search.counts());
            }
            if search.found.len() >= next_look {
                next_look = 2 * search.found.len();
                let is_in_one_instant = search.settled_states * 1000 < search.found.len() as u64;
                if decided(&search.graph) || (is_in_one_instant && limits.is_runaway()) {
                    break;
                }
            }
        }
        search
    }

    /// Each settled state. Its clock is at most [`Unreduced::latest_time`].
    pub fn settled_states(&self) -> impl Iterator<Item = System<'a>> {
        let states = (0..self.found.len() as u32).map(|state| self.states.get(state));
        let settled = states.filter(|state| state.position == Position::Settled);
        settled.map(|state| self.states.system(self.question.program, state))
    }

    /// The time that stands for itself and all later ones.
    pub fn latest_time(&self) -> Time {
        self.stops.last().copied().unwrap_or(0)
    }

    /// The state that a node is or is leaving, and the answers given since. `None` at an error.
    pub(crate) fn origin(&self, node: NodeId) -> Option<(System<'a>, Position, &[u64])> {
        let Origin::Step { state, answers } = &self.origins[node as usize] else { return None };
        let state = self.states.get(*state);
        Some((self.states.system(self.question.program, state), state.position.clone(), answers))
    }

    pub(crate) fn step(
        &self,
        system: &mut System,
        position: &mut Position,
        stepper: &mut dyn Stepper,
        events: Option<&mut Vec<Event>>,
    ) -> Result<Stepped, RunError> {
        let longest_wait = self.longest_wait(system.clock());
        position.step(system, self.question.order, longest_wait, stepper, events)
    }

    fn longest_wait(&self, clock: Time) -> Time {
        self.stops.iter().find(|&&stop| stop > clock).map_or(Time::MAX, |stop| stop - clock)
    }

    fn expand(&mut self, index: u32, pace: &Pace) -> Result<(), Limit> {
        let (node, valuation) = self.found[index as usize];
        let state = self.states.get(index).clone();
        let before = self.states.system(self.question.program, &state);
        let settled = state.position == Position::Settled;
        let wait = state.position.wait_ahead(&before);
        let delay = wait.map_or(0, |wait| wait.min(self.longest_wait(state.clock)));
        let mut shape = Shape { valuation, settled, delay, branching: Branching::Plain, degree: 0 };
        if settled && (wait.is_none() || self.question.until == Some(state.clock)) {
            let finished = End::Finished { deadlock: before.has_work_under_way() };
            (shape.delay, shape.branching) =
                (0, Branching::End(if wait.is_none() { finished } else { End::Until }));
            self.define(node, shape, Vec::new());
            return Ok(());
        }

        let (mut enumerator, mut outcomes, mut events) = (Enumerator::default(), Vec::new(), Vec::new());
        loop {
            pace.store(self.found.len(), 64 * (self.origins.len() + outcomes.len()))?;
            let (mut system, mut position) = (before.clone(), state.position.clone());
            events.clear();
            let target = match self.step(&mut system, &mut position, &mut enumerator, Some(&mut events)) {
                Ok(_) => {
                    events.iter().for_each(|event| _ = self.coverage.note(system.model(), event));
                    self.arrive(&system, position)
                }
                Err(error) => self.fail(error, valuation),
            };
            outcomes.push(Outcome { asked: enumerator.asked().to_vec(), target });
            if !enumerator.advance() {
                break;
            }
        }
        self.branch(node, index, shape, &outcomes, 0);
        Ok(())
    }

    /// Defines a node by the outcomes that agree on the first `depth` answers. Each free choice has a node of
    /// its own; draws that follow one another share one.
    fn branch(&mut self, node: NodeId, state: u32, shape: Shape, outcomes: &[Outcome], depth: usize) {
        let ways = || {
            outcomes.chunk_by(|left, right| {
                at_one_node(&left.asked[depth..]) == at_one_node(&right.asked[depth..])
            })
        };
        let branching = match outcomes[0].asked.get(depth).map(|asked| asked.topic) {
            None => Branching::Plain,
            Some(Topic::Order | Topic::FreeChoice(_)) if self.question.is_uniform => {
                let share = Double::new(1.0 / ways().count() as f64);
                Branching::Chance(ways().filter_map(|_| share).collect())
            }
            Some(Topic::Order) => Branching::Order,
            Some(Topic::FreeChoice(who)) => Branching::Tie(who),
            Some(_) => Branching::Chance(ways().map(|way| odds(&way[0].asked[depth..])).collect()),
        };
        let mut targets = Vec::new();
        for alike in ways() {
            let mut target = alike[0].target;
            if alike.len() > 1 {
                let depth = depth + at_one_node(&alike[0].asked[depth..]).len();
                let answers = alike[0].asked[..depth].iter().map(|asked| asked.answer).collect();
                target = self.add_node(Origin::Step { state, answers });
                self.branch(target, state, shape.clone(), alike, depth);
            }
            targets.push(target);
        }
        self.define(node, Shape { branching, ..shape }, targets);
    }

    /// The node of a state, which is added if it is new.
    fn arrive(&mut self, system: &System, position: Position) -> NodeId {
        let settled = position == Position::Settled;
        let time = system.clock().min(self.latest_time());
        let standing = Standing { time, settled, finished: settled && position.wait_ahead(system).is_none() };
        let atoms = self.question.properties.atoms.iter();
        let valuation: Valuation = atoms.map(|named| system.is_true(&named.atom, standing)).collect();
        let parts = self.states.parts(system.snapshot());
        let state = self.states.add(&State { parts, position, clock: time });
        if state as usize == self.found.len() {
            let node = self.add_node(Origin::Step { state, answers: Box::default() });
            self.found.push((node, self.graph.intern_valuation(&valuation)));
            self.settled_states += u64::from(settled);
        }
        self.found[state as usize].0
    }

    fn fail(&mut self, error: RunError, valuation: u32) -> NodeId {
        let node = self.add_node(Origin::Error(error));
        let branching = Branching::End(End::Error);
        self.define(node, Shape { valuation, settled: false, delay: 0, branching, degree: 0 }, Vec::new());
        node
    }

    fn add_node(&mut self, origin: Origin) -> NodeId {
        self.origins.push(origin);
        self.graph.add_node()
    }

    fn define(&mut self, node: NodeId, shape: Shape, targets: Vec<NodeId>) {
        let shape = self.graph.intern_shape(&Shape { degree: targets.len() as u32, ..shape });
        self.graph.define(node, shape, targets);
    }

    /// Takes the step of an edge again, to see what was decided in it.
    fn decisions_on(&self, source: NodeId, target: NodeId) -> Vec<Decision> {
        let (before, start, answers) = self.origin(source).expect("no edge leaves an error");
        let edge =
            self.graph.successors(source).iter().position(|&it| it == target).expect("a path has edges");
        let (mut enumerator, mut ways) = (Enumerator::default(), Vec::new());
        let (stepped, position) = loop {
            let (mut system, mut position) = (before.clone(), start.clone());
            let stepped = self.step(&mut system, &mut position, &mut enumerator, None);
            let given = enumerator.asked().iter().map(|asked| asked.answer);
            if given.take(answers.len()).eq(answers.iter().copied()) {
                let way = at_one_node(&enumerator.asked()[answers.len()..]).to_vec();
                ways.extend((ways.last() != Some(&way)).then_some(way));
                if ways.len() > edge {
                    break (stepped, position);
                }
            }
            assert!(enumerator.advance(), "each edge came from an outcome");
        };

        let ends_step =
            !matches!(&self.origins[target as usize], Origin::Step { answers, .. } if !answers.is_empty());
        let asked = &enumerator.asked()[answers.len()..];
        let mut decisions = Vec::new();
        if start == Position::think(&before) {
            decisions.push(Decision::Round(RoundKind::Think));
        }
        if let Ok(Stepped::Waited(seconds)) = stepped {
            decisions.push(Decision::Wait(seconds));
        }
        decisions.extend(at_one_node(asked).iter().filter_map(|it| match it.topic {
            Topic::Order => None,
            Topic::Over(who, _) => (it.answer == 0).then_some(Decision::Over(who)),
            Topic::FreeChoice(_) | Topic::Draw(_) | Topic::Duration => Some(Decision::Answer(it.answer)),
        }));
        decisions.extend(match (stepped, position) {
            (Ok(Stepped::Turn(who)), _) => Some(Decision::Turn(who)),
            (Ok(Stepped::Rule(..)) | Err(_), _) => ends_step.then_some(Decision::Rule),
            (Ok(Stepped::RoundEnded | Stepped::Waited(_)), Position::Finish { .. }) => {
                Some(Decision::Round(RoundKind::Finish))
            }
            _ => None,
        });
        decisions
    }
}

impl<'a> Space<'a> for Unreduced<'a> {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn counts(&self) -> Counts {
        Counts {
            states: self.found.len() as u64,
            settled_states: self.settled_states,
            transitions: self.graph.edge_count() as u64,
            waiting: (self.found.len() - self.expanded) as u64,
        }
    }

    fn complete(&self) -> bool {
        self.expanded == self.found.len()
    }

    fn limit(&self) -> Option<Limit> {
        self.limit
    }

    fn decisions(&self, path: &[NodeId]) -> Vec<Vec<Decision>> {
        path.windows(2).map(|edge| self.decisions_on(edge[0], edge[1])).collect()
    }

    fn error(&self, node: NodeId) -> RunError {
        let Origin::Error(error) = &self.origins[node as usize] else { panic!("node {node} is no error") };
        error.clone()
    }

    fn system(&self, settled: NodeId) -> System<'a> {
        let (system, ..) = self.origin(settled).expect("a settled node is a state");
        System::from_snapshot(self.question.program, system.snapshot(), 0)
    }

    fn coverage(&self) -> Coverage {
        self.coverage.clone()
    }

    fn widest(&self) -> Vec<Width> {
        self.states.widest(self.question.program)
    }
}

/// Each time at which a `time` atom changes, up to `until`, and then that.
fn clock_stops(question: Question) -> Vec<Time> {
    let mut stops = Vec::new();
    for named in &question.properties.atoms {
        if let Atom::Time(comparison, time) = named.atom {
            let is_true = |clock: Time| comparison.accepts(clock.cmp(&time));
            let changes = |&clock: &Time| clock > 0 && is_true(clock) != is_true(clock - 1);
            stops.extend([time, time.saturating_add(1)].into_iter().filter(changes));
        }
    }
    stops.retain(|&stop| question.until.is_none_or(|until| stop < until));
    stops.extend(question.until);
    stops.sort_unstable();
    stops
}

/// The first of some questions, and if it is a draw, the draws that come straight after it.
fn at_one_node(asked: &[Asked]) -> &[Asked] {
    &asked[..Asked::draws(asked).len().max(1).min(asked.len())]
}

fn odds(asked: &[Asked]) -> Double {
    let odds: f64 = Asked::draws(asked).iter().filter_map(Asked::odds).product();
    Double::new(odds.max(f64::MIN_POSITIVE)).expect("odds are finite")
}
