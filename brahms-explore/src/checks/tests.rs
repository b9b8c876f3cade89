use brahms_model::ir::{ConceptId, Double, Optimum, Time};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::graph::{Branching, End, Graph, NodeId};
use crate::limits::Unlimited;
use crate::ltl::tests::{FINISH, Sketch, atom, graph_of, propositions, random_graph, short_runs};
use crate::subject::{Finding, Stop, Subject};

fn ask<T>(graph: &Graph, check: impl Fn(&Subject) -> Result<T, Stop>) -> T {
    check(&Subject::new(graph, &propositions(3), true, &Unlimited)).unwrap()
}

fn node(branching: Branching, successors: &[NodeId]) -> Sketch {
    (0, 0, branching, successors.to_vec())
}

fn tie(successors: &[NodeId]) -> Sketch {
    node(Branching::Tie(ConceptId(0)), successors)
}

fn order(successors: &[NodeId]) -> Sketch {
    node(Branching::Order, successors)
}

fn coin(successors: &[NodeId]) -> Sketch {
    node(Branching::Chance([Double::new(0.5).unwrap(); 2].into()), successors)
}

fn end() -> Sketch {
    node(FINISH, &[])
}

/// Where the two runs part, and how each ends.
fn fork(nodes: &[Sketch], check: fn(&Subject) -> Result<Finding<Fork>, Stop>) -> Option<(NodeId, [Fate; 2])> {
    let graph = graph_of(nodes);
    let Finding::Fails(fork) = ask(&graph, check) else { return None };
    Some((fork.runs[0].path[fork.parting], fork.runs.map(|run| Fate::of(&graph, &run))))
}

#[test]
fn an_order_that_rules_out_a_settled_state_is_a_race() {
    let both_ways = [order(&[1, 2]), tie(&[3, 4]), coin(&[4, 3]), end(), end()];
    assert_eq!(fork(&both_ways, race_free), None);
    assert!(fork(&both_ways, deterministic).is_some());
    let one_way = [order(&[1, 2]), tie(&[3, 4]), tie(&[3, 3]), end(), end()];
    assert_eq!(fork(&one_way, race_free), Some((0, [Fate::Settles(4), Fate::Settles(3)])));
}

#[test]
fn a_race_that_a_tie_can_go_round_is_none() {
    assert_eq!(fork(&[tie(&[1, 2, 3]), order(&[2, 3]), end(), end()], race_free), None);
}

#[test]
fn an_order_that_errs_or_never_settles_is_a_race() {
    let erring = [order(&[1, 2]), end(), node(Branching::End(End::Error), &[])];
    let looping = [order(&[1, 2]), end(), tie(&[0])];
    for check in [race_free, deterministic] {
        assert_eq!(fork(&erring, check), Some((0, [Fate::Settles(1), Fate::Errs])));
        assert_eq!(fork(&looping, check), Some((0, [Fate::Settles(1), Fate::Diverges])));
    }
}

#[test]
fn an_instant_that_is_not_wholly_explored_shows_no_race() {
    assert_eq!(fork(&[order(&[1, 2]), end(), node(Branching::End(End::Unexplored), &[])], race_free), None);
}

#[test]
fn a_loop_is_a_problem_unless_chance_can_leave_it() {
    let diverges = |nodes: &[Sketch]| ask(&graph_of(nodes), divergence).is_some();
    assert!(diverges(&[tie(&[0, 1]), end()]));
    assert!(!diverges(&[coin(&[0, 1]), end()]));
    assert!(!diverges(&[tie(&[1, 1]), coin(&[0, 2]), coin(&[0, 3]), end()]));
    assert!(diverges(&[coin(&[1, 2]), end(), coin(&[2, 3]), tie(&[1, 2])]));
    assert!(!diverges(&[(0, 5, Branching::Plain, vec![0])]));
}

#[test]
fn times_from_a_trigger_span_those_of_the_runs() {
    let rng = &mut ChaCha8Rng::seed_from_u64(6);
    for _ in 0..1_000 {
        let graph = random_graph(rng);
        let is = |node, index| graph.valuation(node).satisfies(&atom(index));
        let mut seen = Vec::new();
        for run in short_runs(&graph) {
            let again = run.loop_from.map_or(&[][..], |from| &run.path[from + 1..]);
            let path = [&run.path[..], again].concat();
            for at in (0..run.path.len()).filter(|&at| is(path[at], 0) && (at == 0 || !is(path[at - 1], 0))) {
                let length = path[at..].iter().position(|&node| is(node, 1));
                let seconds =
                    |length| path[at..][..length].iter().map(|&it| graph.shape(it).delay).sum::<Time>();
                seen.push(length.map_or(Seconds::Infinite, |length| Seconds::Finite(seconds(length))));
            }
        }
        let value = |optimum| ask(&graph, |subject| time_from(subject, optimum, &atom(0), &atom(1))).value;
        let (least, most) = (seen.iter().min().copied(), seen.iter().max().copied());
        // The runs listed are long enough to hold each way of waiting only if the graph is small.
        if graph.node_count() <= 4 {
            assert_eq!((value(Optimum::Min), value(Optimum::Max)), (least, most), "{graph:?}");
        } else {
            assert!(value(Optimum::Min) <= least && most <= value(Optimum::Max), "{graph:?}");
        }
    }
}
