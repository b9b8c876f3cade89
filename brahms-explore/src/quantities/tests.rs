//! The solvers on graphs that are built by hand or from a seed.

mod measures;

use brahms_model::ir::{AtomId, Claim, ConceptId, Double, Formula, Optimum, Reward, Time};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Answer, Form, PRECISION, Query, Way, fails_only_with_probability_zero};
use crate::graph::{Branching, End, Graph, NodeId, Shape};
use crate::limits::{Limit, Limits, Unlimited};

const GOAL: Formula = Formula::Atom(AtomId(0));
const MARK: Formula = Formula::Atom(AtomId(1));
const OURS: Branching = Branching::Tie(ConceptId(0));

#[derive(Clone, Debug)]
struct Node {
    branching: Branching,
    targets: Vec<usize>,
    delay: Time,
    goal: bool,
    mark: bool,
}

fn node(branching: Branching, targets: &[usize]) -> Node {
    Node { branching, targets: targets.to_vec(), delay: 0, goal: false, mark: false }
}

fn chance(edges: &[(usize, f64)]) -> Node {
    let odds = edges.iter().map(|edge| Double::new(edge.1).unwrap()).collect();
    node(Branching::Chance(odds), &edges.iter().map(|edge| edge.0).collect::<Vec<_>>())
}

fn finished(goal: bool) -> Node {
    Node { goal, ..node(Branching::End(End::Finished { deadlock: false }), &[]) }
}

fn build(nodes: &[Node]) -> Graph {
    let mut graph = Graph::default();
    let ids: Vec<NodeId> = nodes.iter().map(|_| graph.add_node()).collect();
    for (Node { branching, targets, delay, goal, mark }, id) in nodes.iter().cloned().zip(ids) {
        let valuation = graph.intern_valuation(&[goal, mark].into_iter().collect());
        let shape = Shape { valuation, settled: delay > 0, delay, branching, degree: targets.len() as u32 };
        let shape = graph.intern_shape(&shape);
        graph.define(id, shape, targets.iter().map(|&target| target as NodeId));
    }
    graph
}

fn query(form: Form, optimum: Optimum, game: bool) -> Query {
    Query { team: game.then(|| vec![ConceptId(0)]), ..Query::new(form, optimum) }
}

fn eventually() -> Form {
    Form::Reach { through: Formula::Constant(true), goal: GOAL, negated: false }
}

fn time() -> Form {
    Form::Expected { reward: Reward::time(), goal: GOAL }
}

fn solve(nodes: &[Node], form: Form, optimum: Optimum) -> Answer {
    query(form, optimum, false).solve(&build(nodes), &Unlimited)
}

#[track_caller]
fn assert_answer(answer: Answer, truth: f64, context: &dyn std::fmt::Debug) {
    let slack = if truth.is_finite() { 1e-11 * truth.max(1.0) } else { 0.0 };
    let is_right = answer.lower - slack <= truth && truth <= answer.upper + slack;
    let has_value = answer.value.is_some_and(|it| answer.lower <= it && it <= answer.upper);
    assert!(answer.conclusive && is_right && has_value, "{answer:?} is not {truth}: {context:?}");
}

fn random_nodes(random: &mut ChaCha8Rng) -> Vec<Node> {
    let count = random.random_range(2..10);
    let mut nodes: Vec<Node> = (0..count)
        .map(|_| {
            let mut target = || random.random_range(0..count + 2);
            let targets = [target(), target(), target()];
            let odds = f64::from(random.random_range(1..8)) / 8.0;
            let shape = match random.random_range(0..9) {
                0..2 => node(OURS, &targets[..2]),
                2 => node(Branching::Order, &targets),
                3 => node(Branching::Tie(ConceptId(1)), &targets[..2]),
                4 => node(Branching::Plain, &targets[..1]),
                5 => chance(&[(targets[0], odds / 2.0), (targets[1], odds / 2.0), (targets[2], 1.0 - odds)]),
                _ => chance(&[(targets[0], odds), (targets[1], 1.0 - odds)]),
            };
            let delay = if random.random_bool(0.4) { random.random_range(1..4) } else { 0 };
            Node { delay, goal: random.random_ratio(1, 12), mark: random.random_ratio(1, 6), ..shape }
        })
        .collect();
    nodes.extend([finished(true), finished(random.random_bool(0.3))]);
    nodes
}

/// The value of a form in the Markov chain that one edge at each free choice leaves, by dense algebra.
fn value_of_chain(nodes: &[Node], picks: &[usize], form: &Form) -> f64 {
    let count = nodes.len();
    let mut odds = vec![vec![0.0; count]; count];
    for (index, node) in nodes.iter().enumerate() {
        let stops = match form {
            Form::Reach { through, .. } => node.goal || (node.mark && *through != Formula::Constant(true)),
            Form::Expected { .. } => node.goal,
            _ => false,
        };
        match &node.branching {
            _ if stops || node.targets.is_empty() => odds[index][index] = 1.0,
            Branching::Chance(all) => {
                node.targets.iter().zip(all).for_each(|(&to, it)| odds[index][to] += it.get())
            }
            _ => odds[index][node.targets[picks[index]]] = 1.0,
        }
    }
    let mut reaches: Vec<Vec<bool>> =
        odds.iter().map(|row| row.iter().map(|&it| it > 0.0).collect()).collect();
    for (via, from, to) in (0..count.pow(3)).map(|it| (it / count / count, it / count % count, it % count)) {
        reaches[from][to] |= reaches[from][via] && reaches[via][to];
    }
    let recurs = |from: usize| (0..count).all(|to| !reaches[from][to] || reaches[to][from]);
    let wins = |from: usize| (0..count).any(|to| reaches[from][to] && nodes[to].goal);
    let timed = matches!(form, Form::Expected { .. });
    if timed && (0..count).any(|to| reaches[0][to] && recurs(to) && !wins(to)) {
        return f64::INFINITY;
    }
    let equation = |from: usize| {
        let mut row: Vec<f64> = odds[from].iter().map(|it| if recurs(from) { 0.0 } else { -it }).collect();
        row[from] += 1.0;
        row.push(match (timed, recurs(from)) {
            (true, false) => nodes[from].delay as f64,
            (false, true) => f64::from(wins(from)),
            _ => 0.0,
        });
        row
    };
    let mut rows: Vec<Vec<f64>> = (0..count).map(equation).collect();
    for pivot in (1..count).rev() {
        let last = rows[pivot].clone();
        for row in &mut rows[..pivot] {
            let factor = row[pivot] / last[pivot];
            row.iter_mut().zip(&last).for_each(|(it, other)| *it -= factor * other);
        }
    }
    let value = rows[0][count] / rows[0][0];
    if matches!(form, Form::Reach { negated: true, .. }) { 1.0 - value } else { value }
}

/// The best, over all ways to pick an edge at these nodes, of a value.
fn best(
    nodes: &[Node],
    open: &[usize],
    picks: &mut Vec<usize>,
    greatest: bool,
    value: &dyn Fn(&mut Vec<usize>) -> f64,
) -> f64 {
    let [first, rest @ ..] = open else { return value(picks) };
    let values = (0..nodes[*first].targets.len()).map(|pick| {
        picks[*first] = pick;
        best(nodes, rest, picks, greatest, value)
    });
    values.reduce(if greatest { f64::max } else { f64::min }).unwrap()
}

/// The value over all memoryless strategies, but with the asker's as advised, if it is. Where there is no
/// advice, the asker then does its worst.
fn enumerate(nodes: &[Node], query: &Query, way: Option<&Way>) -> f64 {
    enumerate_by(nodes, query, way, &|picks| value_of_chain(nodes, picks, &query.form))
}

fn enumerate_by(
    nodes: &[Node],
    query: &Query,
    way: Option<&Way>,
    value: &dyn Fn(&mut Vec<usize>) -> f64,
) -> f64 {
    let is_free =
        |&index: &usize| !matches!(nodes[index].branching, Branching::Chance(_) | Branching::End(_));
    let (mut ours, mut theirs): (Vec<usize>, Vec<usize>) =
        (0..nodes.len()).filter(is_free).partition(|&index| query.chooses(&nodes[index].branching));
    let mut picks = vec![0; nodes.len()];
    if let Some(way) = way {
        for index in ours.drain(..) {
            match way.choices.iter().find(|it| it.0 as usize == index) {
                Some(&(_, pick)) => picks[index] = pick,
                None => theirs.push(index),
            }
        }
    }
    let greatest = query.optimum == Optimum::Max;
    best(nodes, &ours, &mut picks, greatest, &|picks| best(nodes, &theirs, picks, !greatest, value))
}

#[test]
fn values_and_strategies_agree_with_enumeration() {
    let mut between = 0;
    for seed in 0..1000 {
        let nodes = random_nodes(&mut ChaCha8Rng::seed_from_u64(seed));
        let graph = build(&nodes);
        let forms = [
            eventually(),
            Form::Reach { through: Formula::Not(MARK.into()), goal: GOAL, negated: false },
            Form::Reach { through: Formula::Constant(true), goal: GOAL, negated: true },
            time(),
        ];
        for (form, kind) in forms.iter().flat_map(|form| (0..4).map(move |kind| (form, kind))) {
            let query =
                query(form.clone(), if kind % 2 == 0 { Optimum::Min } else { Optimum::Max }, kind < 2);
            let (answer, strategy) = query.solve_with_strategy(&graph, &Unlimited);
            let truth = enumerate(&nodes, &query, None);
            assert_answer(answer.clone(), truth, &(seed, &query));
            assert_answer(
                answer.clone(),
                enumerate(&nodes, &query, Some(&strategy[0])),
                &("strategy", seed, &query),
            );
            let is_sure = !matches!(form, Form::Expected { .. }) && (truth - 1.0).abs() < 1e-12;
            if truth.abs() < 1e-12 || is_sure || truth.is_infinite() {
                assert_eq!(answer.lower, answer.upper, "{seed} {query:?}");
            } else {
                between += 1;
            }
        }
    }
    assert!(between > 1500, "only {between} values were not 0, 1 or infinite");
}

#[test]
fn responses_agree_with_enumeration() {
    for seed in 0..400 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut nodes = random_nodes(&mut random);
        nodes.iter_mut().for_each(|node| node.mark |= random.random_bool(0.2));
        let deadline = (seed % 2 == 0).then(|| random.random_range(0..3));
        // The states are each node with the seconds for which a response has been owed, and one for being late.
        let enter = |at: usize, owed: Option<Time>| match owed {
            Some(owed) if deadline.is_some_and(|most| owed > most) => None,
            _ => Some((at, owed.or(nodes[at].mark.then_some(0)).filter(|_| !nodes[at].goal))),
        };
        let mut states = vec![enter(0, None)];
        let mut product: Vec<Node> = Vec::new();
        while let Some(&state) = states.get(product.len()) {
            product.push(state.map_or(finished(false), |(at, owed)| {
                let delay = if deadline.is_some() { nodes[at].delay } else { 0 };
                let targets = nodes[at].targets.iter().map(|&target| {
                    let next = enter(target, owed.map(|it| it + delay));
                    states.iter().position(|&it| it == next).unwrap_or_else(|| {
                        states.push(next);
                        states.len() - 1
                    })
                });
                Node { targets: targets.collect(), goal: owed.is_none(), ..nodes[at].clone() }
            }));
        }
        if product.len() > 14 {
            continue;
        }
        for optimum in [Optimum::Min, Optimum::Max] {
            let query = query(Form::Response { trigger: MARK, response: GOAL, deadline }, optimum, false);
            assert_answer(query.solve(&build(&nodes), &Unlimited), enumerate(&product, &query, None), &seed);
        }
    }
}

/// Haddad and Monmege's chain: from the middle, a run must go the whole length of an arm without once being
/// sent back. Value iteration sees almost no change and stops near 0. Node 0 chooses the odds of the arms.
fn two_arms(length: usize, odds: &[f64]) -> Vec<Node> {
    let (left, right) = (1 + odds.len(), 2 + odds.len() + length);
    let mut nodes = vec![node(OURS, &(1..=odds.len()).collect::<Vec<_>>())];
    nodes.extend(odds.iter().map(|&it| chance(&[(left, it), (right, 1.0 - it)])));
    for first in [left, right] {
        nodes.extend((0..length).map(|step| chance(&[(first + step + 1, 0.5), (0, 0.5)])));
        nodes.push(finished(first == left));
    }
    nodes
}

#[test]
fn the_rarest_exits_decide_the_value() {
    for length in [5, 20, 60, 400] {
        assert_answer(solve(&two_arms(length, &[0.7]), eventually(), Optimum::Max), 0.7, &length);
    }
    for length in [5, 20, 40, 60] {
        let nodes = two_arms(length, &[0.5, 0.7, 0.2]);
        assert_answer(solve(&nodes, eventually(), Optimum::Max), 0.7, &length);
        assert_answer(solve(&nodes, eventually(), Optimum::Min), 0.2, &length);
    }
    let mut nodes = two_arms(40, &[0.5, 0.7]);
    nodes[0].delay = 1;
    nodes.last_mut().unwrap().goal = true;
    assert_answer(solve(&nodes, time(), Optimum::Min), 2_f64.powi(40), &"time");
}

#[test]
fn a_choice_too_fine_to_resolve_is_inconclusive_and_still_bounded() {
    let answer = solve(&two_arms(200, &[0.5, 0.7]), eventually(), Optimum::Max);
    assert!(!answer.conclusive && answer.lower <= 0.7 && 0.7 <= answer.upper, "{answer:?}");
}

#[test]
fn a_large_tangled_component_is_solved() {
    // Every node leaves with the same odds, so the value is known however the rest is wired.
    let (count, mut random) = (4000, ChaCha8Rng::seed_from_u64(1));
    let mut target = || random.random_range(0..count);
    let mut nodes: Vec<Node> = (0..count)
        .map(|index| match index % 4 {
            0 => node(OURS, &[target() | 1, target() | 1]),
            _ => chance(&[(target(), 0.45), (target(), 0.45), (count, 0.075), (count + 1, 0.025)]),
        })
        .collect();
    nodes.extend([finished(true), finished(false)]);
    assert_answer(solve(&nodes, eventually(), Optimum::Max), 0.75, &"max");
    assert_answer(solve(&nodes, eventually(), Optimum::Min), 0.75, &"min");
}

#[test]
fn a_walk_on_a_grid_is_solved() {
    // Every move is fair from east to west, so the chance of the eastern edge is known whichever are chosen.
    let side = 24;
    let at = |x: usize, y: usize| 1 + 3 * (x * side + y % side);
    let mut nodes = vec![node(Branching::Plain, &[at(side / 4, side / 3)])];
    for (x, y) in (0..=side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        if x == 0 || x == side {
            nodes.extend(std::iter::repeat_n(finished(x == side), 3));
            continue;
        }
        let step = |across: f64| {
            let [west, east, south, north] = [at(x - 1, y), at(x + 1, y), at(x, y + side - 1), at(x, y + 1)];
            chance(&[(west, across), (east, across), (south, 0.5 - across), (north, 0.5 - across)])
        };
        nodes.extend([node(OURS, &[at(x, y) + 1, at(x, y) + 2]), step(0.125), step(0.375)]);
    }
    assert_answer(solve(&nodes, eventually(), Optimum::Max), 0.25, &"grid");
}

#[test]
fn a_long_walk_and_a_long_series_of_loops_keep_their_precision() {
    let length = 20_000;
    let mut walk = vec![node(Branching::Plain, &[1 + length / 4]), finished(false)];
    walk.extend((2..=length).map(|at| Node { delay: 1, ..chance(&[(at - 1, 0.5), (at + 1, 0.5)]) }));
    walk.push(finished(true));
    assert_answer(solve(&walk, eventually(), Optimum::Min), 0.25, &"walk");

    let mut loops: Vec<Node> =
        (0..length).map(|at| Node { delay: 1, ..chance(&[(at, 0.75), (at + 1, 0.25)]) }).collect();
    loops.push(finished(true));
    assert_answer(solve(&loops, time(), Optimum::Max), 4.0 * length as f64, &"loops");
}

#[test]
fn bounds_allow_for_anything_beyond_a_cut() {
    for end in [End::Until, End::Error, End::Unexplored] {
        let start = Node { delay: 2, mark: true, ..chance(&[(1, 0.5), (2, 0.25), (3, 0.25)]) };
        let mut nodes = vec![start, finished(true), finished(false), node(Branching::End(end), &[])];
        let check = |nodes: &[Node], form: Form, expected: [f64; 3]| {
            let answer = solve(nodes, form, Optimum::Max);
            let is_near = |(found, wanted): (f64, f64)| found == wanted || (found - wanted).abs() < PRECISION;
            let found = [answer.lower, answer.value.unwrap(), answer.upper];
            assert!(!answer.conclusive && found.into_iter().zip(expected).all(is_near), "{end:?} {answer:?}");
        };
        check(&nodes, eventually(), [0.5, 0.5, 0.75]);
        check(
            &nodes,
            Form::Reach { through: Formula::Constant(true), goal: GOAL, negated: true },
            [0.25, 0.5, 0.5],
        );
        check(&nodes, Form::Response { trigger: MARK, response: GOAL, deadline: Some(3) }, [0.5, 0.5, 0.75]);
        nodes[2].goal = true;
        check(&nodes, time(), [2.0, 2.0, f64::INFINITY]);
        if end == End::Until {
            let form = Form::Response { trigger: MARK, response: GOAL, deadline: Some(2) };
            assert_answer(solve(&nodes, form, Optimum::Max), 0.75, &"a deadline at the cut");
        }
    }
}

#[test]
fn bad_luck_is_told_from_a_bad_choice() {
    let claims = [
        Claim::Formula(Formula::Eventually(GOAL.into())),
        Claim::Formula(Formula::Within(0, GOAL.into())),
        Claim::Formula(Formula::Always(Formula::Eventually(GOAL.into()).into())),
        Claim::Terminates,
        Claim::DivergenceFree,
    ];
    let unlucky = build(&[chance(&[(0, 0.5), (1, 0.5)]), finished(true)]);
    let stubborn = build(&[node(OURS, &[0, 1]), finished(true)]);
    for claim in &claims {
        assert!(super::can_fail_by_luck(claim), "{claim:?}");
        assert!(fails_only_with_probability_zero(&unlucky, claim, &Unlimited), "{claim:?}");
        assert!(!fails_only_with_probability_zero(&stubborn, claim, &Unlimited), "{claim:?}");
    }
}

#[test]
fn a_limit_stops_the_walk_of_a_large_graph_and_leaves_true_bounds() {
    struct TimeIsUp;
    impl Limits for TimeIsUp {
        fn exceeded(&self, _: u64, _: u64) -> Option<Limit> {
            Some(Limit::Timeout)
        }
    }
    let line = |length| {
        let steps = (0..length).map(|index| node(Branching::Plain, &[index + 1]));
        build(&Vec::from_iter(steps.chain([finished(true)])))
    };
    let (query, short, long) = (query(eventually(), Optimum::Min, false), line(10), line(50_000));
    assert_answer(query.solve(&short, &TimeIsUp), 1.0, &"short");
    let Answer { lower, upper, conclusive, limit, .. } = query.solve(&long, &TimeIsUp);
    assert_eq!((lower, upper, conclusive, limit), (0.0, 1.0, false, Some(Limit::Timeout)));
    assert!(fails_only_with_probability_zero(&long, &Claim::DivergenceFree, &Unlimited));
    assert!(!fails_only_with_probability_zero(&long, &Claim::DivergenceFree, &TimeIsUp));
}
