//! One component with cycles, by strategy iteration (Hoffman and Karp, Management Science 12, 1966).
//!
//! The bounds do not rest on the iteration having converged. The game is solved with a tiny toll on each
//! step, and again with a tiny refund. That leaves each equation of the real game true as an inequality with
//! room to spare, which is checked, and which proves the one solution too high and the other too low.
//! The toll also keeps the seeker from idling in a loop that costs nothing.

use super::arena::{Arena, Board, Bounds, Picks, Role, Stakes};
use super::backward::Solver;
use super::contraction::Contraction;
use super::loops::Loops;
use super::sweeps::Patience;
use super::wide::Wide;
use super::{PRECISION, chain, regions, sweeps};
use crate::graph::NodeId;
use crate::limits::Pace;

/// Up to this many nodes, elimination is cheap however they are joined.
pub const SMALL: usize = 1000;

/// The cost at each node, and the pick where it matters. It may use a share of the precision that the
/// components after it have left.
pub fn solve(board: Board, stakes: Stakes, solver: Solver, share: f64) -> (Vec<Bounds>, Picks) {
    let mut rest = Contraction::new(&board, false);
    let mut picks = first_successors(&rest.board);
    let is_choice = |board: &Board, node: NodeId| matches!(board.role(node), Role::Seeker | Role::Opponent);
    let was_choice: Vec<bool> = rest.board.nodes().map(|node| is_choice(&rest.board, node)).collect();
    regions::settle(&mut rest.board, stakes, &mut picks);
    let core = Contraction::new(&rest.board, true);
    let (costs, core_picks) = solve_core(&core.board, stakes, solver, share);

    let rest_pick = |node: NodeId| match rest.board.role(node) {
        _ if !was_choice[node as usize] => None,
        Role::Stop(_) => Some(picks[node as usize]),
        _ => core.lift(&rest.board, node, Some(core_picks[core.place(node)])),
    };
    let each = board.nodes().map(|node| {
        let place = rest.place(node) as NodeId;
        let wanted = is_choice(&board, node).then(|| rest_pick(place)).flatten();
        (costs[core.place(place)], rest.lift(&board, node, wanted))
    });
    each.unzip()
}

fn first_successors(board: &Board) -> Vec<NodeId> {
    board.nodes().map(|node| board.successors(node).first().copied().unwrap_or(node)).collect()
}

fn solve_core(board: &Board, stakes: Stakes, solver: Solver, share: f64) -> (Vec<Bounds>, Vec<NodeId>) {
    let open: Vec<NodeId> = board.nodes().filter(|&node| board.role(node).cost().is_none()).collect();
    let exits =
        || open.iter().flat_map(|&node| board.successors(node)).filter_map(|&it| board.role(it).cost());
    let mut picks = first_successors(board);
    let pace = solver.pace;
    let lowest = exits().map(|cost| cost.low).fold(f64::INFINITY, f64::min);
    let highest = exits().map(|cost| cost.high).fold(f64::NEG_INFINITY, f64::max);
    let timed = open.iter().any(|&node| board.price(node) != 0.0);
    let lowest_cost = if stakes == Stakes::Balance { stakes.best() } else { lowest };
    let at_first = Bounds { low: lowest_cost, high: if timed { f64::INFINITY } else { highest } };
    let mut bounds: Vec<Bounds> = board
        .nodes()
        .map(|node| board.role(node).cost().unwrap_or(stakes.rounded(at_first, at_first, 0)))
        .collect();
    let is_bounded = lowest.is_finite() && highest.is_finite();
    let inherited = exits().map(Bounds::width).fold(0.0, f64::max);
    let room = solver.precision / 2.0 - inherited;
    let is_small = open.len() <= SMALL;
    let sweep = |patience| {
        let allowed = (room * share).max(inherited / 4.0).max(PRECISION * 1e-4);
        (is_bounded && !is_small).then(|| sweeps::costs(board, stakes, allowed, patience, pace)).flatten()
    };
    if let Some(found) = sweep(Patience::short()) {
        return found;
    }
    let stops = board.nodes().map(|node| board.role(node).cost().is_some()).collect();
    regions::attract(board, &board.predecessors(), Role::Seeker, stops, |_| false, &mut picks);
    if !is_bounded {
        return (bounds, picks);
    }
    if !is_small
        && !chain::is_thin(board, &picks, pace)
        && let Some(found) = sweep(Patience::long(board))
    {
        return found;
    }

    let allowed = (room / 100.0).max(PRECISION * 1e-6);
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
            let found = stakes.rounded(found, found, 4 * open.len().min(1000));
            bounds[index] = Bounds { low: found.low.max(known.low), high: found.high.min(known.high) };
            bounds[index].width() - inherited
        });
        added.fold(0.0, f64::max)
    };

    let is_chain = !open.iter().any(|&node| board.is_choice(node));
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
        let largest = open.iter().map(|&node| high[node as usize].get().abs()).fold(least_scale, f64::max);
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
        replies[node as usize] = reply.best_successor(node, Role::Seeker, |it| high[it as usize]);
        low[node as usize] = high[node as usize];
    }
    improve(&reply, -toll, &mut replies, low, pace)
}

/// The board on which the opponent keeps to its picks. Each end component that costs nothing becomes one
/// choice among its exits, or the seeker would stay in it for the refund.
fn against_picks(board: &Board, picks: &[NodeId], pace: &Pace) -> Option<Board> {
    let cast = |node| match board.role(node) {
        Role::Opponent => (Role::Seeker, board.price(node), Some(picks[node as usize])),
        role => (role, board.price(node), None),
    };
    let fixed = Board::recast(board, pace, cast).ok()?;
    let loops = Loops::find(&fixed, |node| fixed.price(node) == 0.0, pace).ok()?;
    Some(if loops.all.is_empty() { fixed } else { loops.collapse(&fixed, Role::Seeker, |_| None) })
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
                    player => board.best_successor(node, player, |it| costs[it as usize]),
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
        let best = board.best_successor(node, role, |it| costs[it as usize]);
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

/// The cost of a node, given those of its successors. Chance ignores the pick.
fn one_step(board: &Board, node: NodeId, pick: NodeId, costs: &[Wide]) -> Wide {
    if board.role(node) != Role::Chance {
        return costs[pick as usize] + board.price(node).into();
    }
    let (mut sum, mut total) = (Wide::default(), Wide::default());
    for (&target, odds) in board.successors(node).iter().zip(board.odds(node)) {
        sum += Wide::from(odds.get()) * costs[target as usize];
        total += odds.get().into();
    }
    sum / total + board.price(node).into()
}
