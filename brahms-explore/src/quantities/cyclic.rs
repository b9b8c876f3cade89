//! One component with cycles, by strategy iteration (Hoffman and Karp, Management Science 12, 1966).
//!
//! The bounds do not rest on the iteration having converged. The game is solved with a tiny toll on each
//! step, and again with a tiny refund. That leaves each equation of the real game true as an inequality with
//! room to spare, which is checked, and which proves the one solution too high and the other too low.
//! The toll also keeps the seeker from idling in a loop that costs nothing.

use super::arena::{Arena, Board, Bounds, Measure, Role};
use super::components::end_components;
use super::wide::Wide;
use super::{PRECISION, chain, regions};
use crate::graph::NodeId;
use crate::limits::Pace;

/// The cost at each node, and the pick where it matters.
pub fn solve(board: Board, measure: Measure, pace: &Pace) -> (Vec<Bounds>, Vec<Option<NodeId>>) {
    let (mut rest, rest_places) = contract(&board, false);
    let mut picks = first_successors(&rest);
    let is_choice = |board: &Board, node: NodeId| matches!(board.role(node), Role::Seeker | Role::Opponent);
    let was_choice: Vec<bool> = rest.nodes().map(|node| is_choice(&rest, node)).collect();
    regions::settle(&mut rest, measure, &mut picks);
    let (core, core_places) = contract(&rest, true);
    let (costs, core_picks) = solve_core(&core, measure, pace);

    let lift = |board: &Board, places: &[NodeId], node: NodeId, wanted: Option<NodeId>| {
        let (successors, place) = (board.successors(node), |target: &NodeId| places[*target as usize]);
        let is_wanted = |target: &&NodeId| Some(place(target)) == wanted;
        let matters = successors.iter().any(|target| place(target) != place(&successors[0]));
        successors.iter().find(is_wanted).copied().filter(|_| matters)
    };
    let rest_pick = |node: NodeId| match rest.role(node) {
        _ if !was_choice[node as usize] => None,
        Role::Stop(_) => Some(picks[node as usize]),
        _ => lift(&rest, &core_places, node, Some(core_picks[core_places[node as usize] as usize])),
    };
    let each = board.nodes().zip(&rest_places).map(|(node, &place)| {
        let wanted = is_choice(&board, node).then(|| rest_pick(place)).flatten();
        (costs[core_places[place as usize] as usize], lift(&board, &rest_places, node, wanted))
    });
    each.unzip()
}

fn first_successors(board: &Board) -> Vec<NodeId> {
    board.nodes().map(|node| board.successors(node).first().copied().unwrap_or(node)).collect()
}

/// Leaves out each node whose edges all lead to one place in no time, as most orders of turns do, and perhaps
/// the edges to an infinite cost. Gives the place of each node on the smaller board.
fn contract(board: &Board, finite_only: bool) -> (Board, Vec<NodeId>) {
    fn resolve(same_as: &mut [NodeId], mut node: NodeId) -> NodeId {
        while same_as[node as usize] != node {
            same_as[node as usize] = same_as[same_as[node as usize] as usize];
            node = same_as[node as usize];
        }
        node
    }
    let mut same_as: Vec<NodeId> = board.nodes().collect();
    for node in (0..3).flat_map(|_| board.nodes()) {
        let [first, rest @ ..] = board.successors(node) else { continue };
        let target = resolve(&mut same_as, *first);
        if board.delay(node) == 0.0 && rest.iter().all(|&other| resolve(&mut same_as, other) == target) {
            same_as[node as usize] = target;
        }
    }
    let kept: Vec<NodeId> = board.nodes().filter(|&node| same_as[node as usize] == node).collect();
    let mut places = vec![0; board.node_count()];
    kept.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
    for node in board.nodes() {
        places[node as usize] = places[resolve(&mut same_as, node) as usize];
    }
    let mut core = Board::default();
    for node in kept {
        let finite = |target: &&NodeId| {
            !finite_only || board.role(**target).cost().is_none_or(|cost| cost.low.is_finite())
        };
        let successors = board.successors(node).iter().filter(finite).map(|&target| places[target as usize]);
        core.push(board.role(node), board.delay(node), successors, board.odds(node));
    }
    (core, places)
}

fn solve_core(board: &Board, measure: Measure, pace: &Pace) -> (Vec<Bounds>, Vec<NodeId>) {
    let open: Vec<NodeId> = board.nodes().filter(|&node| board.role(node).cost().is_none()).collect();
    let exits =
        || open.iter().flat_map(|&node| board.successors(node)).filter_map(|&it| board.role(it).cost());
    let mut picks = first_successors(board);
    let stops = board.nodes().map(|node| board.role(node).cost().is_some()).collect();
    regions::attract(board, &board.predecessors(), Role::Seeker, stops, |_| false, &mut picks);

    let lowest = exits().map(|cost| cost.low).fold(f64::INFINITY, f64::min);
    let highest = exits().map(|cost| cost.high).fold(f64::NEG_INFINITY, f64::max);
    let timed = open.iter().any(|&node| board.delay(node) > 0.0);
    let at_first = Bounds { low: lowest, high: if timed { f64::INFINITY } else { highest } };
    let mut bounds: Vec<Bounds> =
        board.nodes().map(|node| board.role(node).cost().unwrap_or(measure.rounded(at_first, 0))).collect();
    if !highest.is_finite() {
        return (bounds, picks);
    }

    // Each component may use a small part of the precision that those after it have left.
    let width = |cost: Bounds| (cost.high - cost.low) / cost.low.max(1.0);
    let inherited = exits().map(width).fold(0.0, f64::max);
    let allowed = ((PRECISION / 2.0 - inherited) / 100.0).max(PRECISION * 1e-6);
    let start = |side: fn(Bounds) -> f64| -> Vec<Wide> {
        let finite = |cost| Some(side(cost)).filter(|it| it.is_finite());
        board.nodes().map(|node| board.role(node).cost().and_then(finite).unwrap_or(0.0).into()).collect()
    };
    let (mut high, mut low) = (start(|cost| cost.high), start(|cost| cost.low));
    // Gives the most that this component has added to the width of any bounds.
    let mut narrow = |low: &[Wide], high: &[Wide]| {
        let added = open.iter().map(|&node| {
            let (index, known) = (node as usize, bounds[node as usize]);
            let found = Bounds { low: low[index].get(), high: high[index].get() };
            let found = measure.rounded(found, 4 * open.len().min(1000));
            bounds[index] = Bounds { low: found.low.max(known.low), high: found.high.min(known.high) };
            width(bounds[index]) - inherited
        });
        added.fold(0.0, f64::max)
    };

    let has_choice = |node: NodeId| {
        board.role(node) != Role::Chance
            && board.successors(node).iter().any(|&it| it != picks[node as usize])
    };
    let is_chain = !open.iter().any(|&node| has_choice(node));
    let is_small = open.len() <= 1000;
    let least_scale = lowest.abs().max(highest.abs()).max(if timed { 1.0 } else { 1e-100 });
    let mut scale = least_scale;
    // Elimination gives every digit at one price; iteration is the quicker the larger the toll.
    let mut toll = if is_small { 1e-20 } else { 1e-13 };
    let mut has_retried = false;
    while !(is_chain && is_small) && pace.stopped_by().is_none() {
        let mut tried = picks.clone();
        let found = bracket(board, toll * scale, &mut tried, &mut low, &mut high, pace);
        let added = found.map(|()| narrow(&low, &high));
        if found.is_some() {
            picks = tried;
        }
        let largest = open.iter().map(|&node| high[node as usize].get()).fold(least_scale, f64::max);
        let has_grown = largest > 16.0 * std::mem::replace(&mut scale, largest);
        match added {
            Some(added) if added <= allowed => return (bounds, picks),
            // The toll was lost among the digits of a long time.
            None if has_grown && !std::mem::replace(&mut has_retried, true) => {}
            _ if toll <= 16.0 * Wide::EPSILON => break,
            _ => toll = (toll * added.map_or(1e-4, |it| allowed / it / 10.0)).max(16.0 * Wide::EPSILON),
        }
    }
    if is_chain
        && chain::evaluate(board, &picks, 0.0, None, &mut high, pace).is_some()
        && chain::evaluate(board, &picks, 0.0, None, &mut low, pace).is_some()
    {
        narrow(&low, &high);
    }
    (bounds, picks)
}

/// Finds proven bounds, and picks that attain them. The seeker's picks must make play stop.
fn bracket(
    board: &Board,
    toll: f64,
    picks: &mut [NodeId],
    low: &mut [Wide],
    high: &mut [Wide],
    pace: &Pace,
) -> Option<()> {
    improve(board, toll, picks, high, pace)?;
    let reply = against_picks(board, picks, pace)?;
    let mut replies = picks.to_vec();
    for node in reply.nodes().filter(|&node| reply.role(node).cost().is_none()) {
        replies[node as usize] = best_successor(&reply, node, Role::Seeker, high);
        low[node as usize] = high[node as usize];
    }
    improve(&reply, -toll, &mut replies, low, pace)
}

/// The board on which the opponent keeps to its picks. Each end component that takes no time becomes one
/// choice among its exits, or the seeker would stay in it for the refund.
fn against_picks(board: &Board, picks: &[NodeId], pace: &Pace) -> Option<Board> {
    let mut fixed = Board::default();
    for node in board.nodes() {
        match board.role(node) {
            Role::Opponent => fixed.push(Role::Seeker, board.delay(node), [picks[node as usize]], &[]),
            role => {
                fixed.push(role, board.delay(node), board.successors(node).iter().copied(), board.odds(node))
            }
        }
    }
    let loops = end_components(&fixed, |node| fixed.delay(node) == 0.0, pace).ok()?;
    let mut loop_of = vec![None; board.node_count()];
    for (index, members) in loops.iter().enumerate() {
        members.iter().for_each(|&member| loop_of[member as usize] = Some(index));
    }
    let mut collapsed = Board::default();
    for node in fixed.nodes() {
        match loop_of[node as usize] {
            Some(index) if loops[index][0] == node => {
                let targets = loops[index].iter().flat_map(|&member| fixed.successors(member)).copied();
                collapsed.push(
                    Role::Seeker,
                    0.0,
                    targets.filter(|&it| loop_of[it as usize] != Some(index)),
                    &[],
                );
            }
            Some(index) => collapsed.push(Role::Seeker, 0.0, [loops[index][0]], &[]),
            None => {
                let successors = fixed.successors(node).iter().copied();
                collapsed.push(fixed.role(node), fixed.delay(node), successors, fixed.odds(node));
            }
        }
    }
    Some(collapsed)
}

/// Strategy iteration with a toll on each step. On success the costs are proven to be above those of the
/// real game, or below them if the toll is negative.
fn improve(board: &Board, toll: f64, picks: &mut [NodeId], costs: &mut [Wide], pace: &Pace) -> Option<()> {
    let open = || board.nodes().filter(|&node| board.role(node).cost().is_none());
    let noise =
        |costs: &[Wide]| open().map(|it| costs[it as usize].get().abs()).fold(0.0, f64::max) * Wide::EPSILON;
    for _ in 0..100 + 2 * board.node_count() {
        chain::evaluate(board, picks, toll, Some(toll.abs() / 64.0), costs, pace)?;
        if noise(costs) > toll.abs() / 8.0 {
            return None;
        }
        if !switch(board, Role::Opponent, toll, picks, costs)
            && !switch(board, Role::Seeker, toll, picks, costs)
        {
            let has_room = |node: NodeId| {
                let pick = match board.role(node) {
                    Role::Seeker if toll > 0.0 => picks[node as usize],
                    player => best_successor(board, node, player, costs),
                };
                (costs[node as usize] - one_step(board, node, pick, costs)).get() / toll >= 0.25
            };
            return open().all(has_room).then_some(());
        }
    }
    None
}

/// Changes each pick of a player that is clearly not the best, and gives whether there was any. A gain is
/// passed on at once to the nodes that follow in the sweep, so that a long path needs only one.
fn switch(board: &Board, player: Role, toll: f64, picks: &mut [NodeId], costs: &mut [Wide]) -> bool {
    let gains = |new: Wide, old: Wide| {
        (if player == Role::Seeker { old - new } else { new - old }).get() > toll.abs() / 4.0
    };
    let mut changed = false;
    for node in board.nodes().filter(|&node| board.role(node).cost().is_none()) {
        let (index, role) = (node as usize, board.role(node));
        let best = best_successor(board, node, role, costs);
        if role == player && gains(costs[best as usize], costs[picks[index] as usize]) {
            (picks[index], changed) = (best, true);
        }
        if changed {
            let pick = if role == Role::Seeker { picks[index] } else { best };
            let cost = one_step(board, node, pick, costs) + toll.into();
            if gains(cost, costs[index]) {
                costs[index] = cost;
            }
        }
    }
    changed
}

fn best_successor(board: &Board, node: NodeId, player: Role, costs: &[Wide]) -> NodeId {
    let better = |best: NodeId, other: NodeId| {
        let (kept, offered) = (costs[best as usize], costs[other as usize]);
        if if player == Role::Seeker { offered < kept } else { offered > kept } { other } else { best }
    };
    board.successors(node).iter().copied().reduce(better).unwrap_or(node)
}

/// The cost of a node, given those of its successors. Chance ignores the pick.
fn one_step(board: &Board, node: NodeId, pick: NodeId, costs: &[Wide]) -> Wide {
    if board.role(node) != Role::Chance {
        return costs[pick as usize] + board.delay(node).into();
    }
    let (mut sum, mut total) = (Wide::default(), Wide::default());
    for (&target, odds) in board.successors(node).iter().zip(board.odds(node)) {
        sum += Wide::from(odds.get()) * costs[target as usize];
        total += odds.get().into();
    }
    sum / total + board.delay(node).into()
}
