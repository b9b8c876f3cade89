//! `refines` against a plain enumeration of traces, on generated models and slightly changed copies of them.
//!
//! The enumeration reads whole states from the unreduced search, counts every second, and keeps every pair of sets.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use brahms::explore::graph::{End, Graph, NodeId};
use brahms::explore::limits::Unlimited;
use brahms::explore::space::{Detail, Question, Space};
use brahms::explore::unreduced::Unreduced;
use brahms::explore::verify::refinement::{Entry, Mode, Next, Refined, Refinement};
use brahms::explore::verify::{Reductions, Verdict, Verification};
use brahms::model::ir::{Atom, Formula, Order, Slot, Time, Value, Who};
use brahms::semantics::Holder;
use brahms::{Loaded, Options};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::agreement::{Outcome, compare_all};
use crate::generator::{self, Generated};
use crate::support::Folder;
use crate::teams::MostStates;

const MOST_STATES: u64 = 50_000;
const MOST_SETS: usize = 20_000;
const MODES: [Mode; 4] = [
    Mode { timed: false, every_step: false },
    Mode { timed: true, every_step: false },
    Mode { timed: false, every_step: true },
    Mode { timed: true, every_step: true },
];

#[test]
fn refines_agrees_with_an_enumeration_of_traces() {
    compare_pairs(generator::Mode::Dynamic, 20);
}

#[test]
fn refines_agrees_with_an_enumeration_of_a_teams_traces() {
    compare_pairs(generator::Mode::Team, 4);
}

fn compare_pairs(kind: generator::Mode, count: u64) {
    let tally = [const { AtomicUsize::new(0) }; 3];
    compare_all(kind, count, |generated| compare(generated, &tally).err().unwrap_or(Outcome::Agree));
    let [holds, fails, inconclusive] = tally.map(AtomicUsize::into_inner);
    println!("{holds} hold, {fails} fail and {inconclusive} are inconclusive");
    assert!(holds > 0 && fails > 0);
}

fn compare(generated: &Generated, tally: &[AtomicUsize; 3]) -> Result<(), Outcome> {
    let random = &mut ChaCha8Rng::seed_from_u64(generated.seed);
    let count = random.random_range(1..6);
    let observe = |probe: &String| match probe.split_once(" = ") {
        Some((slot, _)) if slot.matches('(').count() == 1 && slot.contains('.') && random.random() => {
            format!("{slot})")
        }
        _ => probe.clone(),
    };
    let probes =
        Vec::from_iter(generated.probes.sample(&mut ChaCha8Rng::seed_from_u64(generated.seed), count));
    let observed = Vec::from_iter(probes.into_iter().map(observe));
    let until =
        generated.options.iter().skip_while(|it| *it != "--until").nth(1).map(|it| it.parse().unwrap());
    let load = |text: &str, order| {
        let options = Options { observed: observed.clone(), until, order: Some(order), ..Options::default() };
        brahms::load(Folder::with_model(text).path().join("model.b"), &options)
    };
    let [any, declared] = [Order::Any, Order::Declared].map(|order| load(&generated.model, order).unwrap());
    let mut changes = (0..50).map(|_| changed(&generated.model, random));
    let (text, other) = changes.find_map(|text| Some((text.clone(), load(&text, Order::Any).ok()?))).unwrap();
    let [any, declared, other] = [any, declared, other].map(Plain::new);
    let (any, declared, other) = (&any?, &declared?, &other?);
    let pairs = [
        (any, other, false),
        (other, any, false),
        (any, declared, false),
        (declared, any, true),
        (any, any, true),
    ];
    for (number, (new, old, must_hold)) in pairs.into_iter().enumerate() {
        for mode in MODES {
            let holds = enumerate(new, old, mode).ok_or(Outcome::TooLarge)?;
            let forced = Reductions { zones_from: Some(0), ..Reductions::default() };
            let by_seconds = Reductions { zones_from: None, ..forced };
            for reductions in [by_seconds].into_iter().chain((!mode.timed).then_some(forced)) {
                let differ = |how: String| {
                    let changed = generated.model.lines().zip(text.lines()).find(|(one, other)| one != other);
                    Outcome::Differ(format!(
                        "pair {number}, {changed:?} {observed:?} {until:?} {mode:?} {reductions:?}: {how}"
                    ))
                };
                let found = refines(new, old, mode, reductions).map_err(differ)?;
                let is_erring = new.has(End::Error) || old.has(End::Error);
                let agrees = match found.verdict {
                    Verdict::Holds => holds && !is_erring,
                    Verdict::Fails => !holds && !must_hold && is_borne_out(&found, new, old, mode),
                    Verdict::Inconclusive => is_erring || (until.is_some() && !holds && !must_hold),
                };
                if !agrees || found.complete && is_erring == found.problems.is_empty() {
                    let failure = found.failure.map(|it| (it.shared, it.observed, it.allowed));
                    return Err(differ(format!(
                        "{} {:?} {failure:?}; by enumeration, {holds}",
                        found.verdict, found.reason
                    )));
                }
                tally[found.verdict as usize].fetch_add(usize::from(!must_hold), Relaxed);
            }
        }
    }
    Ok(())
}

/// With one digit or truth changed, or one conclude left out.
fn changed(model: &str, random: &mut ChaCha8Rng) -> String {
    let swaps =
        [(" 1", " 2"), (" 2", " 1"), (" 3", " 0"), (" 0", " 1"), ("true", "false"), ("false", "true")];
    let swaps = swaps
        .iter()
        .flat_map(|(old, new)| model.match_indices(old).map(|(at, old)| (at..at + old.len(), *new)));
    let concludes = model
        .match_indices("conclude(")
        .filter_map(|(at, _)| Some((at..at + model[at..].find(';')? + 1, "")));
    let mut text = model.to_owned();
    Vec::from_iter(swaps.chain(concludes))
        .choose(random)
        .into_iter()
        .for_each(|(place, new)| text.replace_range(place.clone(), new));
    text
}

fn refines(new: &Plain, old: &Plain, mode: Mode, reductions: Reductions) -> Result<Refined, String> {
    let mut plans = [new, old].map(|it| it.loaded.plan(false).unwrap());
    plans.iter_mut().for_each(|plan| plan.options.reductions = reductions);
    let [new, old] = [(new, &plans[0]), (old, &plans[1])].map(|(Plain { loaded, .. }, plan)| Verification {
        program: &loaded.program,
        plan,
        sources: &loaded.sources,
        search_limits: &Unlimited,
        check_limits: &Unlimited,
    });
    Refinement { new, old, mode }.run().map_err(|refusal| format!("{refusal:?}"))
}

/// A model's whole graph, with what would be observed at each node.
struct Plain {
    loaded: Loaded,
    graph: Graph,
    values: Vec<Option<Vec<String>>>,
}

/// Each node with the seconds that it has still to wait.
type Set = BTreeSet<(NodeId, Time)>;

impl Plain {
    fn new(loaded: Loaded) -> Result<Self, Outcome> {
        let (plan, properties) = (loaded.plan(true).unwrap(), &loaded.properties);
        let question = Question { detail: Detail::Paths, ..plan.question(&loaded.program) };
        let search = Unreduced::explore(question, &MostStates(MOST_STATES), &mut |_| false);
        let graph = search.complete().then(|| search.graph().clone()).ok_or(Outcome::TooLarge)?;
        let value = |node, formula: Formula| {
            let atom = if let Formula::Atom(atom) = formula { properties.atom(atom) } else { &Atom::Settled };
            let Some(slot) = atom.bare_slot() else {
                return graph.valuation(node).satisfies(&formula).to_string();
            };
            let holder = if let Atom::Believes(Who::Is(who), _) = *atom {
                Holder::Beliefs(who)
            } else {
                Holder::Facts
            };
            let system = search.system(node);
            match system.peek(holder, Slot::plain(slot.subject.concept().unwrap(), slot.attribute)) {
                None => brahms::sim::strategy::ABSENT.to_owned(),
                Some(Value::Double(it)) if it.get() == it.get() as i64 as f64 => {
                    (it.get() as i64).to_string()
                }
                Some(value) => system.value_text(value),
            }
        };
        let values = Vec::from_iter(graph.nodes().map(|node| {
            let formulas = properties.properties.iter().filter_map(|it| it.claim.formula());
            (graph.end(node) != Some(End::Error))
                .then(|| formulas.map(|formula| value(node, formula)).collect())
        }));
        drop(search);
        Ok(Self { loaded, graph, values })
    }

    fn has(&self, end: End) -> bool {
        self.graph.nodes().any(|node| self.graph.end(node) == Some(end))
    }

    /// The entry that a node would add to a trace.
    fn entry(&self, node: NodeId, last: &Option<Vec<String>>, mode: Mode) -> Option<&Vec<String>> {
        let is_seen = mode.every_step || self.graph.shape(node).settled;
        self.values[node as usize].as_ref().filter(|&values| is_seen && Some(values) != last.as_ref())
    }

    /// From some nodes that have just been reached: where a run can be at this instant with no new entry, and the nodes
    /// at which it makes each.
    fn spread(
        &self,
        last: &Option<Vec<String>>,
        mut open: Vec<NodeId>,
        mode: Mode,
    ) -> (Set, BTreeMap<Vec<String>, Vec<NodeId>>) {
        let (mut set, mut entries) = (Set::new(), BTreeMap::<_, Vec<_>>::new());
        while let Some(node) = open.pop() {
            let delay = if mode.timed { self.graph.shape(node).delay } else { 0 };
            if let Some(entry) = self.entry(node, last, mode) {
                entries.entry(entry.clone()).or_default().push(node);
            } else if set.insert((node, delay)) && delay == 0 {
                open.extend(self.graph.successors(node));
            }
        }
        (set, entries)
    }

    /// Those that are still waiting after a second, and the nodes that the rest come to.
    fn tick(&self, set: &Set) -> (Set, Vec<NodeId>) {
        let due = set.iter().filter(|it| it.1 == 1).flat_map(|it| self.graph.successors(it.0));
        (set.iter().filter(|it| it.1 > 1).map(|it| (it.0, it.1 - 1)).collect(), due.copied().collect())
    }

    /// Whether a run from these nodes can end, or go round, with no new entry. An error is no silence.
    fn can_fall_silent(&self, last: &Option<Vec<String>>, from: &[NodeId], mode: Mode) -> bool {
        let mut quiet = BTreeSet::from_iter(
            self.spread(last, from.to_vec(), Mode { timed: false, ..mode }).0.into_iter().map(|it| it.0),
        );
        loop {
            let goes_on = |node: &NodeId| match self.graph.end(*node) {
                None => self.graph.successors(*node).iter().any(|it| quiet.contains(it)),
                Some(end) => end != End::Error,
            };
            let dead = Vec::from_iter(quiet.iter().copied().filter(|it| !goes_on(it)));
            if dead.is_empty() {
                return !quiet.is_empty();
            }
            dead.iter().for_each(|node| _ = quiet.remove(node));
        }
    }

    /// The nodes at which a run with this trace makes its last entry.
    fn after(&self, trace: &[Entry], mode: Mode) -> Vec<NodeId> {
        let (mut last, mut time, mut reached) = (None, 0, vec![Graph::START]);
        for entry in trace {
            let (mut set, mut entries) = self.spread(&last, reached, mode);
            while mode.timed && Some(time) < entry.time {
                let (waiting, due) = self.tick(&set);
                (set, entries) = self.spread(&last, due, mode);
                set.extend(waiting);
                time += 1;
            }
            let values = Vec::from_iter(entry.values.iter().map(ToString::to_string));
            (reached, last) = (entries.remove(&values).unwrap_or_default(), Some(values));
        }
        reached
    }
}

/// Goes through every trace of the new model, with the last state of a cut run repeated. `None` if they are too many.
fn enumerate(new: &Plain, old: &Plain, mode: Mode) -> Option<bool> {
    let start = || (Set::new(), vec![Graph::START]);
    let (mut open, mut met) = (vec![(None, true, [start(), start()])], HashSet::new());
    while let Some(trace) = open.pop() {
        if !met.insert(trace.clone()) {
            continue;
        } else if met.len() > MOST_SETS {
            return None;
        }
        let (last, is_entry, [(new_waiting, new_reached), (old_waiting, old_reached)]) = trace;
        if is_entry
            && new.can_fall_silent(&last, &new_reached, mode)
            && !old.can_fall_silent(&last, &old_reached, mode)
        {
            return Some(false);
        }
        let (mut new_set, new_entries) = new.spread(&last, new_reached, mode);
        let (mut old_set, mut old_entries) = old.spread(&last, old_reached, mode);
        for (entry, own) in new_entries {
            let Some(other) = old_entries.remove(&entry) else { return Some(false) };
            open.push((Some(entry), true, [own, other].map(|nodes| (Set::new(), distinct(nodes)))));
        }
        new_set.extend(new_waiting);
        old_set.extend(old_waiting);
        if new_set.iter().any(|it| it.1 > 0) {
            open.push((
                last,
                false,
                [new.tick(&new_set), old.tick(&old_set)].map(|it| (it.0, distinct(it.1))),
            ));
        }
    }
    Some(true)
}

fn distinct(nodes: Vec<NodeId>) -> Vec<NodeId> {
    BTreeSet::from_iter(nodes).into_iter().collect()
}

/// Both have the shared trace, only the new goes on as it is said to, and the old has each way on that is listed.
fn is_borne_out(found: &Refined, new: &Plain, old: &Plain, mode: Mode) -> bool {
    let failure = found.failure.as_ref().unwrap();
    let last = failure.shared.last().map(|it| it.values.iter().map(ToString::to_string).collect());
    let can = |model: &Plain, next: &Next| match next {
        Next::Entry(entry) => [entry.time, entry.latest.or(entry.time)].into_iter().all(|time| {
            !model.after(&[&failure.shared[..], &[Entry { time, ..entry.clone() }]].concat(), mode).is_empty()
        }),
        Next::Silence { .. } => model.can_fall_silent(&last, &model.after(&failure.shared, mode), mode),
    };
    let entries = old.spread(&last, old.after(&failure.shared, mode), mode).1.len();
    can(new, &failure.observed)
        && !can(old, &failure.observed)
        && !old.after(&failure.shared, mode).is_empty()
        && failure.allowed.iter().all(|next| can(old, next))
        && failure.allowed.len() >= entries
}
