//! The checks against direct evaluation of formulas, on seeded random words and graphs.

use brahms_model::ir::{Atom, AtomId, Claim, Comparison, Formula, Properties, Property, Time};
use brahms_sim::monitor::{Ending, Monitor, Outcome, Reading, Word};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::graph::{Branching, End, NodeId, Shape};
use crate::limits::{Limit, Limits, Unlimited};

const ATOMS: u32 = 3;
pub(crate) const FINISH: Branching = Branching::End(End::Finished { deadlock: false });

/// A node: its true atoms as bits, its delay, how it branches, and its successors.
pub(crate) type Sketch = (u32, Time, Branching, Vec<NodeId>);

pub(crate) fn graph_of(nodes: &[Sketch]) -> Graph {
    let mut graph = Graph::default();
    let ids: Vec<NodeId> = nodes.iter().map(|_| graph.add_node()).collect();
    for (id, (bits, delay, branching, successors)) in ids.into_iter().zip(nodes) {
        let valuation = graph.intern_valuation(&(0..ATOMS).map(|atom| bits >> atom & 1 == 1).collect());
        let settled = *delay > 0 || matches!(branching, Branching::End(End::Until | End::Finished { .. }));
        let (delay, branching, degree) = (*delay, branching.clone(), successors.len() as u32);
        let shape = graph.intern_shape(&Shape { valuation, settled, delay, branching, degree });
        graph.define(id, shape, successors.iter().copied());
    }
    graph
}

pub(crate) fn propositions(count: u32) -> Properties {
    let mut properties = Properties::default();
    for name in (0..count).map(|index| format!("p{index}")) {
        properties.intern(Atom::Proposition(name.clone()), &name);
    }
    properties
}

pub(crate) fn atom(index: u32) -> Formula {
    Formula::Atom(AtomId(index))
}

fn eventually(body: Formula) -> Formula {
    Formula::Eventually(Box::new(body))
}

fn within(seconds: Time, body: Formula) -> Formula {
    Formula::Within(seconds, Box::new(body))
}

fn implies(left: Formula, right: Formula) -> Formula {
    Formula::Implies(Box::new(left), Box::new(right))
}

fn state_formula(rng: &mut ChaCha8Rng) -> Formula {
    let one = atom(rng.random_range(0..ATOMS));
    match rng.random_range(0..12) {
        0 => Formula::Constant(rng.random()),
        1..4 => Formula::negated(one),
        4 => Formula::And(vec![one, state_formula(rng)]),
        5 => Formula::Or(vec![one, state_formula(rng)]),
        _ => one,
    }
}

pub(crate) fn random_formula(rng: &mut ChaCha8Rng, depth: u32, longest: Time) -> Formula {
    if depth == 0 {
        return match rng.random_range(0..3) {
            0 => within(rng.random_range(0..=longest), state_formula(rng)),
            _ => state_formula(rng),
        };
    }
    let (kind, plain, other_depth) =
        (rng.random_range(0..13), state_formula(rng), rng.random_range(0..depth));
    let [left, right] = [depth - 1, other_depth].map(|depth| Box::new(random_formula(rng, depth, longest)));
    match kind {
        0 => Formula::Not(left),
        1 => Formula::And(vec![*left, *right]),
        2 => Formula::Or(vec![*left, *right]),
        3 => Formula::Implies(left, right),
        4 => Formula::Iff(left, right),
        5 | 6 => Formula::Always(left),
        7 | 8 => Formula::Eventually(left),
        9 => Formula::Until(right, left),
        10 => Formula::Unless(left, right),
        11 => Formula::Whenever(Box::new(plain), left),
        _ => Formula::always(implies(plain, *left)),
    }
}

fn random_node(rng: &mut ChaCha8Rng, longest: Time, successors: Vec<NodeId>) -> Sketch {
    let delay = if rng.random() { rng.random_range(1..=longest) } else { 0 };
    (rng.random_range(0..1 << ATOMS), delay, Branching::Plain, successors)
}

/// A single run that ends as told, or else loops.
fn random_line(rng: &mut ChaCha8Rng, longest: Time, end: Option<Branching>) -> (Graph, Run) {
    let length = rng.random_range(1..8);
    let mut nodes: Vec<Sketch> = (0..length).map(|node| random_node(rng, longest, vec![node + 1])).collect();
    let mut run = Run { path: (0..=length).collect(), loop_from: None };
    if let Some(end) = end {
        nodes.push((rng.random_range(0..1 << ATOMS), 0, end, Vec::new()));
    } else {
        let back = rng.random_range(0..length);
        nodes[length as usize - 1].3 = vec![back];
        (run.path[length as usize], run.loop_from) = (back, Some(back as usize));
    }
    (graph_of(&nodes), run)
}

pub(crate) fn random_graph(rng: &mut ChaCha8Rng) -> Graph {
    let size = rng.random_range(2..7);
    let node = |node: NodeId| {
        if node + 1 == size && rng.random() {
            return (rng.random_range(0..1 << ATOMS), 0, FINISH, Vec::new());
        }
        let mut successors = vec![(node + 1) % size];
        successors.extend(rng.random::<bool>().then(|| rng.random_range(0..size)));
        random_node(rng, 4, successors)
    };
    graph_of(&(0..size).map(node).collect::<Vec<_>>())
}

/// Every run that finishes or loops within a few steps.
pub(crate) fn short_runs(graph: &Graph) -> Vec<Run> {
    let (mut runs, mut open) = (Vec::new(), vec![vec![Graph::START]]);
    while let Some(path) = open.pop() {
        let (&last, before) = path.split_last().unwrap();
        let loops = (0..before.len()).filter(|&at| before[at] == last).map(Some);
        let ends = loops.chain(graph.end(last).map(|_| None));
        runs.extend(ends.map(|loop_from| Run { path: path.clone(), loop_from }));
        if path.len() < 9 {
            open.extend(graph.successors(last).iter().map(|&next| [&path[..], &[next]].concat()));
        }
    }
    runs
}

fn word_of(graph: &Graph, run: &Run, formula: &Formula) -> Word {
    let (mut word, mut time) = (Word::new(formula), 0);
    for (at, &node) in run.path.iter().enumerate() {
        assert!(at == 0 || graph.successors(run.path[at - 1]).contains(&node), "{run:?} is no path");
        word.push(time, |atom| graph.valuation(node).get(atom));
        if run.loop_from == Some(at) {
            word.mark_loop();
        }
        time += graph.shape(node).delay;
    }
    word
}

fn finding(graph: &Graph, assumptions: &[Formula], formula: &Formula) -> Finding<Counterexample> {
    check(&Subject::new(graph, &propositions(ATOMS), true, &Unlimited), assumptions, formula).unwrap()
}

#[test]
fn a_lasso_word_satisfies_what_direct_evaluation_says() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for round in 0..12_000 {
        // Long waits are skipped over, and short ones counted out.
        let longest = if round % 4 == 0 { 40 } else { 3 };
        let end = rng.random_bool(0.2).then_some(FINISH);
        let (graph, run) = random_line(rng, longest, end);
        let formula = random_formula(rng, 1 + round % 3, longest + 2);
        let holds = finding(&graph, &[], &formula) == Finding::Holds;
        assert_eq!(holds, word_of(&graph, &run, &formula).satisfies(&formula), "{formula:?} on {graph:?}");
    }
}

#[test]
fn a_graph_fails_by_a_true_counterexample_or_has_no_short_one() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let mut held = 0;
    for round in 0..4_000 {
        let graph = random_graph(rng);
        let formula = random_formula(rng, 1 + round % 3, 6);
        let assumptions = Vec::from_iter((round % 4 == 0).then(|| random_formula(rng, 2, 6)));
        let whole = assuming(&assumptions, formula.clone());
        let satisfies = |run: &Run| word_of(&graph, run, &whole).satisfies(&whole);
        match finding(&graph, &assumptions, &formula) {
            Finding::Fails(found) => assert!(!satisfies(&found.run), "{whole:?} on {found:?} of {graph:?}"),
            other => {
                assert_eq!(other, Finding::Holds);
                assert!(short_runs(&graph).iter().all(satisfies), "{whole:?} on {graph:?}");
                held += 1;
            }
        }
    }
    assert!((1_000..3_000).contains(&held), "{held} held");
}

#[test]
fn a_cut_run_fails_only_if_no_continuation_satisfies_the_formula() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let properties = propositions(ATOMS);
    for round in 0..6_000 {
        let (end, ending) =
            if round % 2 == 0 { (End::Until, Ending::Until) } else { (End::Error, Ending::Error) };
        let (graph, run) = random_line(rng, 3, Some(Branching::End(end)));
        let formula = random_formula(rng, 1 + round % 3, 8);
        let word = word_of(&graph, &run, &formula);
        let direct = word.outcome(&properties, &formula, ending);
        let found = finding(&graph, &[], &formula);
        let context = format!("{formula:?} gives {found:?} and {direct:?} on {graph:?}");
        assert_eq!(
            found == Finding::HoldsUpToCut,
            end == End::Until && word.satisfies(&formula) && !promises_for_ever(&formula),
            "{context}"
        );
        assert_ne!(found, Finding::Holds, "{context}");
        if !matches!(found, Finding::Fails(_)) {
            assert_ne!(direct, Outcome::Fails, "{context}");
            continue;
        }
        for _ in 0..10 {
            let mut word = word.clone();
            let mut time = run.path.iter().map(|&node| graph.shape(node).delay).sum::<Time>();
            time += Time::from(end == End::Until);
            for _ in 0..rng.random_range(1..4) {
                let bits: u32 = rng.random();
                word.push(time, |atom| bits >> atom.0 & 1 == 1);
                time += rng.random_range(0..4);
            }
            assert!(!word.satisfies(&formula), "{context}");
        }
    }
}

#[test]
fn the_monitor_agrees_with_direct_evaluation() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let properties = propositions(ATOMS);
    for round in 0..6_000 {
        let (graph, run) = random_line(rng, 3, Some(FINISH));
        let formula = random_formula(rng, round % 3, 6);
        let property = Property {
            threshold: None,
            name: "p".to_owned(),
            text: String::new(),
            span: Default::default(),
            expected_to_fail: false,
            assumptions: Vec::new(),
            claim: Claim::Formula(formula.clone()),
            assumed: Vec::new(),
            definitions: Vec::new(),
        };
        let properties = Properties { properties: vec![property], ..properties.clone() };
        let (mut monitor, mut time) = (Monitor::new(&properties), 0);
        for &node in &run.path {
            monitor.observe(time, &[0, 1, 2].map(|atom| graph.valuation(node).get(AtomId(atom))));
            time += graph.shape(node).delay;
        }
        let word = word_of(&graph, &run, &formula);
        for ending in [Ending::Finished, Ending::Until, Ending::Error] {
            let [Reading::Outcome(streamed)] = monitor.readings(ending, false)[..] else {
                panic!("one outcome")
            };
            let direct = word.outcome(&properties, &formula, ending);
            // Only direct evaluation sees that a constant settles a formula early.
            let constant = format!("{formula:?}").contains("Constant");
            let early = constant && !matches!(ending, Ending::Finished) && streamed != Outcome::Fails;
            assert!(streamed == direct || early, "{formula:?} at {ending:?}: {streamed:?} on {word:?}");
        }
    }
}

#[test]
fn what_is_proved_is_true_of_random_words_and_a_refutation_refutes() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let mut proved = 0;
    for _ in 0..1_500 {
        let formula = implies(random_formula(rng, 2, 3), random_formula(rng, 1, 3));
        let Some(Refutation { steps, loop_from }) =
            prove(&propositions(ATOMS), &formula, &Unlimited).unwrap()
        else {
            for _ in 0..30 {
                let (graph, run) = random_line(rng, 3, None);
                assert!(word_of(&graph, &run, &formula).satisfies(&formula), "{formula:?} on {graph:?}");
            }
            proved += 1;
            continue;
        };
        let (mut word, mut time) = (Word::new(&formula), 0);
        for (at, step) in steps.iter().chain([&steps[loop_from]]).enumerate() {
            word.push(time, |atom| step.atoms.contains(&atom));
            if at == loop_from {
                word.mark_loop();
            }
            time += step.seconds;
        }
        assert!(!word.satisfies(&formula), "{formula:?} on {steps:?} from {loop_from}");
    }
    assert!(proved > 100, "{proved} proved");
}

#[test]
fn a_cut_fails_a_formula_whose_time_has_passed_or_whose_parts_conflict() {
    let graph = graph_of(&[(0, 100, Branching::Plain, vec![1]), (0, 0, Branching::End(End::Until), vec![])]);
    let fails = |properties: &Properties, formula: &Formula| {
        matches!(
            check(&Subject::new(&graph, properties, true, &Unlimited), &[], formula),
            Ok(Finding::Fails(_))
        )
    };
    for (time, expected) in [(50, true), (101, false), (86_400, false)] {
        let mut properties = propositions(ATOMS);
        let then = Formula::Atom(properties.intern(Atom::Time(Comparison::Equal, time), "then"));
        assert_eq!(fails(&properties, &eventually(Formula::And(vec![then, atom(0)]))), expected);
    }
    for (forbidden, expected) in [(0, true), (1, false)] {
        let formula =
            Formula::And(vec![Formula::always(Formula::negated(atom(forbidden))), eventually(atom(0))]);
        assert_eq!(fails(&propositions(ATOMS), &formula), expected);
    }
}

#[test]
fn an_invariant_is_broken_through_the_fewest_instants() {
    let step = |delay, next: &[NodeId]| (1, delay, Branching::Plain, next.to_vec());
    let nodes = [
        step(0, &[1, 2]),
        step(1, &[5]),
        step(0, &[3]),
        step(0, &[4]),
        step(0, &[5]),
        (0, 0, FINISH, vec![]),
    ];
    let Finding::Fails(found) = finding(&graph_of(&nodes), &[], &Formula::always(atom(0))) else {
        panic!("it fails")
    };
    assert_eq!(found.run.path, [0, 2, 3, 4, 5]);
}

#[test]
fn a_nested_deadline_over_a_wait_of_centuries_is_exact() {
    const LONG: Time = 10_000_000_000;
    let graph = graph_of(&[
        (1, 0, Branching::Plain, vec![1]),
        (0, LONG, Branching::Plain, vec![2]),
        (2, 0, FINISH, vec![]),
    ]);
    let holds = |seconds| {
        finding(&graph, &[], &eventually(Formula::And(vec![atom(0), within(seconds, atom(1))])))
            == Finding::Holds
    };
    assert!(holds(LONG) && !holds(LONG - 1));
}

#[test]
fn there_is_no_limit_of_64_propositions_or_duties() {
    let properties = propositions(100);
    let each = |make: fn(Formula) -> Formula| (0..100).map(atom).map(make);
    let some_time = Formula::Or(each(eventually).collect());
    let valid = implies(eventually(atom(99)), some_time);
    assert_eq!(prove(&properties, &valid, &Unlimited), Ok(None));

    let graph = graph_of(&[(0, 1, Branching::Plain, vec![1]), (1, 1, Branching::Plain, vec![0])]);
    let fair: Vec<Formula> = each(|it| Formula::always(eventually(Formula::Or(vec![it, atom(0)])))).collect();
    let subject = Subject::new(&graph, &properties, true, &Unlimited);
    assert!(matches!(check(&subject, &fair, &eventually(atom(1))), Ok(Finding::Fails(_))));
}

#[test]
fn a_formula_that_explodes_is_refused_or_stopped() {
    struct Interrupted;
    impl Limits for Interrupted {
        fn exceeded(&self, _: u64, _: u64) -> Option<Limit> {
            Some(Limit::Interrupt)
        }
    }
    let formula = Formula::Or((0..40).map(atom).map(Formula::always).collect());
    assert_eq!(prove(&propositions(40), &formula, &Interrupted), Err(Stop::Limit(Limit::Interrupt)));
    let pace = crate::limits::Pace::new(&Unlimited);
    assert_eq!(free::refute(&propositions(40), &formula, &pace, 1_000_000), Err(Stop::TooLarge));
}

#[test]
fn vacuity_names_its_reason() {
    let graph = graph_of(&[(0b011, 1, Branching::Plain, vec![1]), (0b010, 0, FINISH, vec![])]);
    let properties = propositions(ATOMS);
    let reasons = |formula| {
        vacuity(&Subject::new(&graph, &properties, true, &Unlimited), &[], &formula, &Formula::clone)
    };
    let response = |trigger, response| Formula::always(implies(trigger, eventually(response)));
    let never = Vacuity::NeverTriggered { trigger: atom(2), settled: false };
    assert_eq!(reasons(response(atom(2), atom(0))), [Some(never)]);
    assert_eq!(reasons(response(atom(0), atom(1))), [Some(Vacuity::AlwaysAnswered(atom(1)))]);
    assert_eq!(reasons(response(atom(0), atom(0))), [Some(Vacuity::Valid)]);
    assert_eq!(reasons(response(atom(0), Formula::negated(atom(0)))), [None]);
    assert_eq!(reasons(Formula::always(atom(1))), [None]);
}

#[test]
fn the_normal_form_and_the_patterns_mean_what_the_formula_does() {
    let rng = &mut ChaCha8Rng::seed_from_u64(7);
    for round in 0..6_000 {
        let (graph, run) = random_line(rng, 3, None);
        let formula = random_formula(rng, 1 + round % 4, 4);
        let truth = |it: &Formula| word_of(&graph, &run, it).satisfies(it);
        assert_eq!(truth(&formula), truth(&brahms_model::analysis::normal_form(&formula)), "{formula:?}");
        assert_eq!(
            truth(&formula),
            Pattern::split(&formula).iter().all(|it| truth(&it.formula())),
            "{formula:?}"
        );
    }
}
