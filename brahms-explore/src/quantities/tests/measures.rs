//! Rewards, long runs, quantiles and two objectives, each against a plain way to the same number.

use std::cell::Cell;

use brahms_model::ir::{Bound, Comparison, Earning, Term};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::*;

fn term(amount: f64, earning: Earning, formula: Formula) -> Term {
    Term { amount, earning, formulas: vec![formula] }
}

fn rates() -> Reward {
    Reward(vec![term(2.5, Earning::PerSecond, MARK), term(0.5, Earning::PerSecond, GOAL)])
}

fn both() -> Reward {
    Reward(vec![term(0.5, Earning::PerSecond, MARK.negated()), term(3.0, Earning::EachTime, MARK)])
}

fn is_true(node: &Node, formula: &Formula) -> bool {
    formula.is_true(&|atom| [node.goal, node.mark][atom.index()])
}

fn lump(reward: &Reward, from: Option<&Node>, to: &Node) -> f64 {
    reward.earned(Earning::EachTime, |it| is_true(to, it) && !from.is_some_and(|from| is_true(from, it)))
}

/// Each target with its odds. A node that has ended is its own.
fn steps(nodes: &[Node], picks: &[usize], at: usize) -> Vec<(usize, f64)> {
    match &nodes[at].branching {
        Branching::End(_) => vec![(at, 1.0)],
        Branching::Chance(odds) => {
            nodes[at].targets.iter().copied().zip(odds.iter().map(|it| it.get())).collect()
        }
        _ => vec![(nodes[at].targets[picks[at]], 1.0)],
    }
}

fn earned(nodes: &[Node], picks: &[usize], at: usize, reward: &Reward) -> f64 {
    let node = &nodes[at];
    let seconds = if node.targets.is_empty() { 1.0 } else { node.delay as f64 };
    let lumps =
        steps(nodes, picks, at).into_iter().map(|(to, odds)| odds * lump(reward, Some(node), &nodes[to]));
    seconds * reward.earned(Earning::PerSecond, |it| is_true(node, it)) + lumps.sum::<f64>()
}

/// Where a chain is after 2³⁶ steps, each taken with odds of a half, and what it has then earned.
fn limit(
    nodes: &[Node],
    picks: &[usize],
    reward: &Reward,
    stops: impl Fn(&Node) -> bool,
) -> (Vec<Vec<f64>>, Vec<f64>) {
    let all = 0..nodes.len();
    let mut odds = vec![vec![0.0; nodes.len()]; nodes.len()];
    let mut total = vec![0.0; nodes.len()];
    for at in all.clone() {
        odds[at][at] = 1.0;
        if !stops(&nodes[at]) {
            steps(nodes, picks, at).into_iter().for_each(|(to, it)| odds[at][to] += it);
            total[at] = earned(nodes, picks, at, reward) / 2.0;
        }
    }
    for _ in 0..36 {
        for row in &mut odds {
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|it| *it = if *it < 1e-100 { 0.0 } else { *it / sum });
        }
        let mean = |from: usize, of: &dyn Fn(usize) -> f64| {
            all.clone().map(|via| odds[from][via] * of(via)).sum::<f64>()
        };
        total = all.clone().map(|from| total[from] + mean(from, &|via| total[via])).collect();
        odds = all
            .clone()
            .map(|from| all.clone().map(|to| mean(from, &|via| odds[via][to])).collect())
            .collect();
    }
    (odds, total)
}

fn expected(nodes: &[Node], picks: &[usize], reward: &Reward) -> f64 {
    let (odds, total) = limit(nodes, picks, reward, |node| node.goal);
    let may_miss = odds[0].iter().zip(nodes).any(|(&odds, node)| odds > 0.0 && !node.goal);
    if may_miss { f64::INFINITY } else { lump(reward, None, &nodes[0]) + total[0] }
}

/// `None` if the clock may stop, and not a number if some run has no ratio.
fn long_run(nodes: &[Node], picks: &[usize], rewards: [&Reward; 2]) -> Option<f64> {
    let (odds, _) = limit(nodes, picks, rewards[0], |_| false);
    let rate = |from: usize, reward| {
        (0..nodes.len()).map(|at| odds[from][at] * earned(nodes, picks, at, reward)).sum::<f64>()
    };
    let time = Reward::time();
    let each = (0..nodes.len())
        .filter(|&at| odds[0][at] > 0.0)
        .map(|at| (rate(at, &time) > 0.0).then(|| odds[0][at] * rate(at, rewards[0]) / rate(at, rewards[1])));
    each.sum()
}

fn kinds(form: &Form) -> impl Iterator<Item = Query> {
    [(Optimum::Min, false), (Optimum::Max, false), (Optimum::Min, true), (Optimum::Max, true)]
        .into_iter()
        .map(|(optimum, game)| query(form.clone(), optimum, game))
}

fn marked_nodes(seed: u64) -> Vec<Node> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut nodes = random_nodes(&mut random);
    nodes.iter_mut().for_each(|node| node.mark |= random.random_bool(0.3));
    nodes
}

fn count_strategies(nodes: &[Node]) -> usize {
    nodes
        .iter()
        .filter(|it| !matches!(it.branching, Branching::Chance(_)))
        .map(|it| it.targets.len().max(1))
        .product()
}

#[test]
fn expected_rewards_agree_with_enumeration() {
    let mut finite = 0;
    for (seed, nodes) in (0..150).map(|it| (it, marked_nodes(it))).filter(|it| count_strategies(&it.1) <= 12)
    {
        for query in kinds(&Form::Expected { reward: both(), goal: GOAL }) {
            let (answer, ways) = query.solve_with_strategy(&build(&nodes), &Unlimited);
            finite += usize::from(answer.upper.is_finite());
            for way in [None, ways.first()] {
                let truth = enumerate_by(&nodes, &query, way, &|picks| expected(&nodes, picks, &both()));
                assert_answer(answer.clone(), truth, &(seed, &query, way));
            }
        }
    }
    assert!(finite > 100, "{finite}");
}

#[test]
fn long_runs_agree_with_enumeration() {
    let (mut compared, mut games) = (0, 0);
    for seed in 0..400 {
        // Few runs should end.
        let mut nodes = marked_nodes(seed);
        let inner = nodes.len() - 2 + seed as usize % 3 / 2;
        nodes.iter_mut().flat_map(|node| &mut node.targets).for_each(|target| *target %= inner);
        let may_stop = crate::quantities::has_loop_in_an_instant(&build(&nodes), &Unlimited);
        // With lumps, a loop that takes no time is worth going round ever more often, which no plain strategy does.
        let pairs = [
            (rates(), Reward::time()),
            (both(), Reward::time()),
            (Reward::time(), both()),
            (both(), rates()),
        ];
        let (reward, per) = pairs[if may_stop { 0 } else { seed as usize % 4 }].clone();
        for query in kinds(&Form::LongRun { reward: reward.clone(), per: per.clone() })
            .filter(|_| count_strategies(&nodes) <= 12)
        {
            let (answer, ways) = query.solve_with_strategy(&build(&nodes), &Unlimited);
            let (has_no_ratio, has_time) = (Cell::new(false), Cell::new(false));
            let value = |picks: &mut Vec<usize>| {
                let value = long_run(&nodes, picks, [&reward, &per]);
                has_no_ratio.set(has_no_ratio.get() || value.is_some_and(f64::is_nan));
                has_time.set(has_time.get() || value.is_some());
                value.unwrap_or(if query.optimum == Optimum::Min { f64::INFINITY } else { 0.0 })
            };
            let truth = enumerate_by(&nodes, &query, None, &value);
            if !has_time.get() {
                assert!(!answer.conclusive && answer.value.is_none(), "{seed} {answer:?}");
            } else if !(has_no_ratio.get() || may_stop && query.team.is_some()) {
                assert_answer(answer.clone(), truth, &(seed, &query));
                if let Some(way) = ways.first().filter(|_| !may_stop) {
                    assert_answer(
                        answer,
                        enumerate_by(&nodes, &query, Some(way), &value),
                        &(seed, &query, way),
                    );
                }
                (compared, games) = (compared + 1, games + usize::from(query.team.is_some()));
            }
        }
    }
    assert!(compared > 500 && games > 100, "{compared} {games}");
}

/// The same with a clock, which stops play when it passes a deadline.
fn unrolled(nodes: &[Node], deadline: Time) -> Vec<Node> {
    let late = nodes.len() * (deadline as usize + 1);
    let copies = (0..=deadline).flat_map(|time| {
        nodes.iter().map(move |node| {
            let later = |target: &usize| late.min(target + nodes.len() * (time + node.delay) as usize);
            Node { targets: node.targets.iter().map(later).collect(), ..node.clone() }
        })
    });
    copies.chain([finished(false)]).collect()
}

#[test]
fn a_quantile_is_the_first_deadline_that_is_likely_enough() {
    let mut finite = 0;
    for (seed, probability) in (0..600).zip([0.3, 0.5, 0.93, 1.0].into_iter().cycle()) {
        let nodes = marked_nodes(seed);
        for asked in kinds(&Form::Quantile { goal: GOAL, probability }) {
            let optimum = if asked.optimum == Optimum::Min { Optimum::Max } else { Optimum::Min };
            let within = query(eventually(), optimum, asked.team.is_some());
            let is_likely = |deadline: f64| {
                let answer = within.solve(&build(&unrolled(&nodes, deadline as Time)), &Unlimited);
                if probability == 1.0 { answer.lower == 1.0 } else { answer.upper >= probability - 1e-9 }
            };
            let answer = asked.solve(&build(&nodes), &Unlimited);
            assert!(
                answer.lower == 0.0 || !is_likely((answer.lower - 1.0).min(30.0)),
                "{seed} {asked:?} {answer:?}"
            );
            assert!(answer.upper.is_infinite() || is_likely(answer.upper), "{seed} {asked:?} {answer:?}");
            assert!(answer.conclusive || probability == 0.5, "{seed} {asked:?} {answer:?}");
            finite += usize::from(answer.lower > 0.0 && answer.upper.is_finite());
        }
    }
    assert!(finite > 400, "{finite}");
}

/// Each node has one way to it, so a pick for each is a strategy with any memory.
fn random_tree(random: &mut ChaCha8Rng) -> Vec<Node> {
    let (mut nodes, mut depths) = (Vec::new(), vec![0]);
    while let Some(&depth) = depths.get(nodes.len()) {
        let targets = [depths.len(), depths.len() + 1];
        let odds = f64::from(random.random_range(1..10)) / 10.0;
        let shape = match random.random_range(0..7) {
            _ if depth == 4 || depth > 1 && random.random_bool(0.35) => finished(true),
            0..3 => node(OURS, &targets),
            3..5 => node(Branching::Order, &targets),
            _ => chance(&[(targets[0], odds), (targets[1], 1.0 - odds)]),
        };
        depths.extend(shape.targets.iter().map(|_| depth + 1));
        let delay = if shape.goal { 0 } else { random.random_range(0..9) };
        nodes.push(Node { delay, mark: depth > 1 && random.random_bool(0.3), ..shape });
    }
    nodes
}

/// The time and the chance of no mark.
fn outcome(nodes: &[Node], picks: &[usize], at: usize) -> [f64; 2] {
    let mut sum = [nodes[at].delay as f64, f64::from(nodes[at].goal)];
    for (to, odds) in steps(nodes, picks, at).into_iter().filter(|it| it.0 != at) {
        let next = outcome(nodes, picks, to);
        sum = [sum[0] + odds * next[0], sum[1] + odds * next[1]];
    }
    [sum[0], if nodes[at].mark { 0.0 } else { sum[1] }]
}

/// The best time that a toss among the asker's strategies guarantees with that chance, whatever the opponent does.
fn by_linear_programming(nodes: &[Node], query: &Query, chance: f64) -> Option<f64> {
    let free =
        (0..nodes.len()).filter(|&at| matches!(nodes[at].branching, Branching::Tie(_) | Branching::Order));
    let (ours, theirs): (Vec<usize>, Vec<usize>) = free.partition(|&at| query.chooses(&nodes[at].branching));
    let sign = if query.optimum == Optimum::Min { 1.0 } else { -1.0 };
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let cost = problem.add_var(1.0, (-100.0, 100.0));
    let shares = Vec::from_iter((0..1 << ours.len()).map(|_| problem.add_var(0.0, (0.0, 1.0))));
    problem.add_constraint(Vec::from_iter(shares.iter().map(|&it| (it, 1.0))), ComparisonOp::Eq, 1.0);
    for reply in 0..1 << theirs.len() {
        let outcomes = Vec::from_iter((0..shares.len()).map(|own| {
            let mut picks = vec![0; nodes.len()];
            ours.iter()
                .chain(&theirs)
                .zip(0..)
                .for_each(|(&at, bit)| picks[at] = (own | reply << ours.len()) >> bit & 1);
            outcome(nodes, &picks, 0)
        }));
        let times = shares.iter().zip(&outcomes).map(|(&share, it)| (share, sign * it[0]));
        problem.add_constraint(Vec::from_iter(times.chain([(cost, -1.0)])), ComparisonOp::Le, 0.0);
        let chances = shares.iter().zip(&outcomes).map(|(&share, it)| (share, it[1]));
        problem.add_constraint(Vec::from_iter(chances), ComparisonOp::Ge, chance - 1e-13);
    }
    problem.solve().ok().and_then(|it| it.into_solution().ok()).map(|it| sign * it.objective())
}

fn trading(first: &Query, chance: Option<f64>) -> Query {
    let safe = Form::Reach { through: Formula::Constant(true), goal: MARK, negated: true };
    let bound = chance.map(|number| Bound { comparison: Comparison::GreaterOrEqual, number });
    Query { trade: Some(Box::new((query(safe, Optimum::Max, first.team.is_some()), bound))), ..first.clone() }
}

#[test]
fn two_objectives_agree_with_a_toss_among_all_strategies() {
    let (mut tosses, mut bends) = (0, 0);
    for seed in 0..250 {
        let nodes = random_tree(&mut ChaCha8Rng::seed_from_u64(seed));
        let graph = build(&nodes);
        for first in kinds(&time()).filter(|_| count_strategies(&nodes) <= 128) {
            let points = trading(&first, None).solve(&graph, &Unlimited).points.unwrap();
            let middles =
                points.windows(2).map(|ends| [0, 1].map(|axis| ends[0][axis].midpoint(ends[1][axis])));
            bends += usize::from(points.len() > 1 && first.team.is_some());
            for [time, chance] in points.iter().copied().chain(middles) {
                let truth = by_linear_programming(&nodes, &first, chance).unwrap();
                assert!((time - truth).abs() < 1e-3, "{seed} {first:?} {points:?}: {truth} at {chance}");
            }
            for chance in [0.0, 0.25, 0.5, 0.75, 1.0] {
                let (answer, ways) = trading(&first, Some(chance)).solve_with_strategy(&graph, &Unlimited);
                let truth = by_linear_programming(&nodes, &first, chance);
                let is_right = answer
                    .value
                    .zip(truth)
                    .map_or(answer.value == truth, |(found, truth)| (found - truth).abs() < 1e-5);
                assert!(
                    answer.conclusive && is_right,
                    "{seed} {first:?} {chance}: {answer:?}, not {truth:?}"
                );
                assert_eq!(
                    truth.is_some(),
                    points.iter().any(|it| it[1] >= chance - 1e-9),
                    "{seed} {points:?}"
                );
                let had = ways.iter().fold([0.0; 2], |sum, way| {
                    let mut picks = vec![1; nodes.len()];
                    way.choices.iter().for_each(|&(node, pick)| picks[node as usize] = pick);
                    let outcome = outcome(&nodes, &picks, 0);
                    [0, 1].map(|axis| sum[axis] + way.odds * outcome[axis])
                });
                if let Some(truth) = truth.filter(|_| first.team.is_none()) {
                    assert!(
                        (had[0] - truth).abs() < 1e-5 && had[1] >= chance - 1e-9,
                        "{seed} {ways:?} {had:?}"
                    );
                }
                tosses += usize::from(ways.len() == 2);
            }
        }
    }
    assert!(tosses > 100 && bends > 30, "{tosses} {bends}");
}

#[test]
fn the_curves_of_a_game_agree_with_weights_where_the_opponent_can_do_no_harm() {
    let mut compared = 0;
    for seed in 0..600 {
        // The opponent picks between two ways to the start.
        let shifted = marked_nodes(seed).into_iter().map(|mut node| {
            node.targets.iter_mut().for_each(|target| *target += 2);
            let is_free = matches!(node.branching, Branching::Order | Branching::Tie(_));
            let ends = node.targets.is_empty();
            Node {
                branching: if is_free { OURS } else { node.branching.clone() },
                delay: u64::from(!ends) + node.delay,
                goal: node.goal || ends,
                ..node
            }
        });
        let nodes = Vec::from_iter(
            [node(Branching::Order, &[1, 2]), node(Branching::Plain, &[2])].into_iter().chain(shifted),
        );
        for chance in [0.2, 0.6, 1.0] {
            let [alone, game] = [false, true].map(|game| {
                trading(&query(time(), Optimum::Min, game), Some(chance)).solve(&build(&nodes), &Unlimited)
            });
            assert!(alone.conclusive, "{seed} {chance} {alone:?}");
            let overlap = game.lower <= alone.upper + 1e-9 && alone.lower <= game.upper + 1e-9;
            assert!(
                overlap && (!game.conclusive || game.value.is_some() == alone.value.is_some()),
                "{seed} {chance} {alone:?} {game:?}"
            );
            assert!(game.conclusive || alone.lower.is_infinite(), "{seed} {chance} {alone:?} {game:?}");
            compared += usize::from(alone.upper.is_finite());
        }
    }
    assert!(compared > 400, "{compared}");
}

/// Many copies of each node, with each edge to any copy of its target, have the values of the original.
#[test]
fn sweeps_agree_with_elimination() {
    const COPIES: usize = 900;
    for seed in 0..40 {
        let (nodes, mut random) = (marked_nodes(seed), ChaCha8Rng::seed_from_u64(seed));
        let copies = nodes.iter().cycle().take(COPIES * nodes.len()).map(|node| {
            let targets = node.targets.iter().map(|it| it + nodes.len() * random.random_range(0..COPIES));
            Node { targets: targets.collect(), ..node.clone() }
        });
        let mut large: Vec<Node> = copies.collect();
        let mut small = nodes.clone();
        let mut forms = vec![eventually(), Form::Expected { reward: both(), goal: GOAL }];
        if seed % 2 == 0 {
            // A run that would end begins again.
            for (at, it) in small.iter_mut().enumerate().chain(large.iter_mut().enumerate()) {
                *it = if it.targets.is_empty() {
                    Node { delay: 2, ..node(Branching::Plain, &[at - at % nodes.len()]) }
                } else {
                    Node { delay: it.delay + 1, ..it.clone() }
                };
            }
            forms = vec![Form::LongRun { reward: both(), per: Reward::time() }];
        }
        let (small, large) = (build(&small), build(&large));
        for query in forms.iter().flat_map(kinds).filter(|it| it.team.is_none() || seed % 2 == 1) {
            let truth = query.solve(&small, &Unlimited).value.unwrap();
            assert_answer(query.solve(&large, &Unlimited), truth, &(seed, &query));
        }
    }
}

#[test]
fn a_bound_near_0_or_1_keeps_its_digits() {
    let wait = |delay, node| Node { delay, ..node };
    // 10 s with no mark, or 100 s with a rare one; and the opponent may add 5 s.
    let nodes = |odds: f64| {
        let tries = wait(100, chance(&[(5, odds), (6, 1.0 - odds)]));
        let [start, late, quick] = [
            node(Branching::Order, &[1, 2]),
            wait(5, node(Branching::Plain, &[2])),
            wait(10, node(Branching::Plain, &[6])),
        ];
        build(&[
            start,
            late,
            node(OURS, &[3, 4]),
            quick,
            tries,
            Node { mark: true, ..finished(true) },
            finished(true),
        ])
    };
    for (odds, game) in [1e-4, 1e-8, 1e-12, 1e-18].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let marks = query(
            Form::Reach { through: Formula::Constant(true), goal: MARK, negated: false },
            Optimum::Max,
            game,
        );
        for (share, truth) in [(0.5, Some(55.0)), (1.0, Some(100.0)), (1.01, None)] {
            let bound = Bound { comparison: Comparison::GreaterOrEqual, number: share * odds };
            let asked = Query {
                trade: Some(Box::new((marks.clone(), Some(bound)))),
                ..query(time(), Optimum::Min, game)
            };
            let answer = asked.solve(&nodes(odds), &Unlimited);
            match truth {
                Some(truth) => assert_answer(answer, truth + 5.0 * f64::from(game), &(odds, game, share)),
                None => assert!(answer.conclusive && answer.value.is_none(), "{odds} {answer:?}"),
            }
        }
    }
    let risky = |odds: f64| chance(&[(3, odds), (4, 1.0 - odds)]);
    let ends = [Node { mark: true, ..finished(true) }, finished(true)];
    let graph =
        build(&[&[node(OURS, &[1, 2]), wait(10, risky(0.01)), wait(100, risky(1e-12))][..], &ends].concat());
    let least = |chance| trading(&query(time(), Optimum::Min, false), Some(chance)).solve(&graph, &Unlimited);
    assert_answer(least(0.999999999999), 100.0, &"nearly sure");
    assert!(least(1.0).conclusive && least(1.0).value.is_none());
}

#[test]
fn a_quantile_near_1_keeps_its_digits() {
    let graph = build(&[Node { delay: 1, ..chance(&[(1, 1e-3), (0, 1.0 - 1e-3)]) }, finished(true)]);
    for (probability, miss) in [(0.999999999, 1e-9_f64), (0.99999999999, 1e-11), (0.999999999999, 1e-12)] {
        let answer =
            query(Form::Quantile { goal: GOAL, probability }, Optimum::Min, false).solve(&graph, &Unlimited);
        assert_eq!(answer.value, Some((miss.ln() / 0.999_f64.ln()).ceil()), "{probability}");
    }
}

#[test]
fn a_long_run_of_nothing_is_exact_and_a_cut_leaves_it_open() {
    let step = |at: usize, mark| Node { delay: 1, mark, ..chance(&[((at + 3) % 3000, 0.5), (at, 0.5)]) };
    let mut ring = Vec::from_iter(
        (0..3000).step_by(3).flat_map(|at| [node(OURS, &[at + 1, at + 2]), step(at, true), step(at, false)]),
    );
    let least = query(Form::LongRun { reward: rates(), per: Reward::time() }, Optimum::Min, false);
    assert_eq!(least.solve(&build(&ring), &Unlimited).upper, 0.0);
    ring[2999] = node(Branching::End(End::Until), &[]);
    assert_eq!(Query { optimum: Optimum::Max, ..least }.solve(&build(&ring), &Unlimited).lower, 0.0);
}

#[test]
fn no_strategy_for_a_long_run_stops_the_clock() {
    let [blink, work] = [
        Node { mark: true, ..node(Branching::Plain, &[0]) },
        Node { delay: 10, ..node(Branching::Plain, &[0]) },
    ];
    let form =
        Form::LongRun { reward: Reward::time(), per: Reward(vec![term(1.0, Earning::EachTime, MARK)]) };
    let (answer, ways) = query(form, Optimum::Min, false)
        .solve_with_strategy(&build(&[node(OURS, &[1, 2]), blink, work]), &Unlimited);
    assert!(answer.value == Some(0.0) && ways.is_empty(), "{answer:?} {ways:?}");
}
