//! Each verdict and value is the same before and after, on seeded graphs with much to merge.

use brahms_model::ir::{ConceptId, Double, Optimum};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::graph::End;
use crate::limits::Unlimited;
use crate::ltl::tests::{FINISH, atom, graph_of, propositions, random_formula};
use crate::quantities::{Form, Query};
use crate::subject::{Finding, Subject};

fn random_graph(rng: &mut ChaCha8Rng) -> Graph {
    let (size, mostly_forward) = (rng.random_range(2..24), rng.random_bool(0.6));
    let node = |node: NodeId| {
        let bits = if rng.random_bool(0.75) { 0 } else { rng.random_range(0..4) };
        if node + 1 == size || node > 0 && rng.random_bool(0.08) {
            return (bits, 0, FINISH, Vec::new());
        }
        let first = if mostly_forward && rng.random_bool(0.9) { node + 1 } else { 0 };
        let targets = Vec::from_iter((0..rng.random_range(1..4)).map(|_| rng.random_range(first..size)));
        let odds = [&[1.0][..], &[0.5, 0.5], &[0.25, 0.25, 0.5]][targets.len() - 1];
        let branching = match rng.random_range(0..5) {
            0 | 1 => Branching::Chance(odds.iter().filter_map(|&it| Double::new(it)).collect()),
            2 => Branching::Order,
            _ => Branching::Tie(ConceptId(rng.random_range(0..2))),
        };
        (bits, if rng.random_bool(0.7) { 0 } else { rng.random_range(1..3) }, branching, targets)
    };
    graph_of(&(0..size).map(node).collect::<Vec<_>>())
}

fn keeping(seconds: bool, detail: Detail) -> Kept {
    Kept { atoms: (0..8).map(AtomId).collect(), seconds, detail }
}

fn holds(graph: &Graph, properties: &Properties, formula: &Formula) -> bool {
    crate::ltl::check(&Subject::new(graph, properties, true, &Unlimited), &[], formula).unwrap()
        == Finding::Holds
}

#[test]
fn a_formula_keeps_its_verdict_with_no_seconds_and_no_odds() {
    let (rng, pace) = (&mut ChaCha8Rng::seed_from_u64(1), &Pace::new(&Unlimited));
    let (mut timed, mut before, mut after) = (0, 0, 0);
    for round in 0..4_000 {
        let (graph, formula) = (random_graph(rng), random_formula(rng, 1 + round % 2, 3));
        let (mut properties, mut deadlines) = (propositions(3), Deadlines::default());
        if !Deadlines::can_watch(&formula) {
            continue;
        }
        let untimed = deadlines.untimed(&mut properties, &formula);
        let small = deadlines.watch(&graph, Some(&keeping(false, Detail::Paths)), pace).unwrap();
        let [whole, merged] =
            [(&graph, &formula), (&small, &untimed)].map(|it| holds(it.0, &properties, it.1));
        assert_eq!(whole, merged, "{formula:?} on {graph:?}");
        timed += usize::from(formula.counts_seconds());
        (before, after) = (before + graph.node_count(), after + small.node_count());
    }
    assert!(timed > 100 && 2 * after < before, "{timed} deadlines; {before} nodes, and then {after}");
}

#[test]
fn a_query_keeps_its_value() {
    let (rng, pace) = (&mut ChaCha8Rng::seed_from_u64(2), &Pace::new(&Unlimited));
    let mut collapsed = 0;
    for _ in 0..1_500 {
        let graph = random_graph(rng);
        let [game, process] =
            [Detail::Game, Detail::Odds].map(|it| minimise(&graph, &keeping(true, it), pace).unwrap());
        let nodes = process.node_count();
        let process = without_standstills(process, pace).unwrap();
        collapsed += usize::from(process.node_count() != nodes);
        let response = |deadline| Form::Response { trigger: atom(1), response: atom(0), deadline };
        let reach = Form::Reach { through: atom(1).negated(), goal: atom(0), negated: false };
        for form in [
            reach,
            Form::Expected { reward: brahms_model::ir::Reward::time(), goal: atom(0) },
            response(None),
            response(Some(2)),
        ] {
            for (optimum, is_game) in
                [Optimum::Min, Optimum::Max].into_iter().flat_map(|it| [(it, false), (it, true)])
            {
                let team = is_game.then(|| vec![ConceptId(0)]);
                let query = Query { team, ..Query::new(form.clone(), optimum) };
                if is_game && query.has_no_strategy().is_some() {
                    continue;
                }
                let small = if is_game { &game } else { &process };
                let [whole, merged] = [&graph, small].map(|it| query.solve(it, &Unlimited).value.unwrap());
                assert!(
                    whole == merged || (whole - merged).abs() < 1e-5,
                    "{query:?}: {merged} for {whole} on {graph:?}"
                );
            }
        }
    }
    assert!(collapsed > 30, "{collapsed}");
}

#[test]
fn copies_and_silent_steps_are_merged_and_a_divergence_is_not() {
    let step = |bits, delay, targets: &[NodeId]| (bits, delay, Branching::Plain, targets.to_vec());
    let graph = graph_of(&[
        step(0, 0, &[1, 3, 5]),
        step(0, 2, &[2]),
        step(0, 3, &[7]),
        step(0, 2, &[4]),
        step(0, 3, &[8]),
        step(0, 0, &[6]),
        step(0, 0, &[5]),
        (1, 0, FINISH, Vec::new()),
        (1, 0, FINISH, Vec::new()),
    ]);
    let outline = |seconds| {
        let small = minimise(&graph, &keeping(seconds, Detail::Paths), &Pace::new(&Unlimited)).unwrap();
        let is_finished = |node| matches!(small.end(node), Some(End::Finished { .. }));
        let mut nodes = Vec::from_iter(
            small.nodes().map(|it| (small.shape(it).delay, small.shape(it).degree, is_finished(it))),
        );
        nodes.sort_unstable();
        nodes
    };
    assert_eq!(outline(true), [(0, 0, true), (0, 1, false), (0, 2, false), (5, 1, false)]);
    assert_eq!(outline(false), [(0, 0, true), (0, 1, false), (0, 1, false), (0, 2, false)]);
}
