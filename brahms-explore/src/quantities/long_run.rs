//! The ratio of two rewards in the long run.
//!
//! A run ends, or stays in an end component. So each of those gets its own best ratio, and what is left is to reach
//! the best of them. In a game, each player's picks are tried against the other's best reply.

use brahms_model::ir::{Double, Optimum};

use super::arena::{Arena, Board, Bounds, Picks, Role, Stakes};
use super::backward::{Solver, cut_out};
use super::contraction::Contraction;
use super::ledger::{Earned, Ledger, View};
use super::loops::Loops;
use super::{Doubt, Query, cyclic, regions, sweeps};
use crate::graph::{Branching, NodeId};
use crate::limits::{Limit, Pace};
use crate::walk::each_component;

/// For each step that earns some of the second reward, about how likely a discounted play is to stop.
const DISCOUNTS: [f64; 2] = [1e-12, 1e-17];

const UNKNOWN: Bounds = Bounds { low: 0.0, high: f64::INFINITY };

pub struct LongRun {
    pub bounds: Bounds,
    pub picks: Picks,
    /// What may have kept the bounds apart.
    pub doubt: Option<Doubt>,
}

/// The seeker wants the least ratio, and the opponent the greatest. The graph must have no cut.
pub fn view<'a>(query: &Query, ledger: &'a Ledger) -> View<'a> {
    ledger.view(0, |shape| match (&shape.branching, ledger.rates(shape)) {
        (Branching::End(_), [first, second]) if first > 0.0 || second > 0.0 => Role::stop(first / second),
        (Branching::End(_), _) => Role::Stop(UNKNOWN),
        (Branching::Chance(_), _) => Role::Chance,
        (free, _) if query.chooses(free) == (query.optimum == Optimum::Min) => Role::Seeker,
        _ => Role::Opponent,
    })
}

pub fn solve(view: &View, solver: Solver) -> Result<LongRun, Limit> {
    let (ledger, pace) = (view.ledger, solver.pace);
    let chooses = |player| view.nodes().any(|node| view.role(node) == player && view.is_choice(node));
    let against = |player: Role, picks: &Picks| {
        let cast = |node: NodeId| match view.role(node) {
            role @ (Role::Chance | Role::Stop(_)) => (role, 0.0, None),
            role => {
                let pick = picks.get(node as usize).copied().flatten().unwrap_or(view.successors(node)[0]);
                (player, 0.0, (role != player).then_some(pick))
            }
        };
        alone(&Board::recast(view, pace, cast)?, ledger, player, solver)
    };
    match [Role::Seeker, Role::Opponent].map(chooses) {
        [_, false] => return against(Role::Seeker, &Vec::new()),
        [false, true] => return against(Role::Opponent, &Vec::new()),
        _ if !Loops::find(view, |node| !takes_time(ledger, node), pace)?.all.is_empty() => {
            return Ok(LongRun { bounds: UNKNOWN, picks: Vec::new(), doubt: Some(Doubt::GameStopsTheClock) });
        }
        _ => {}
    }
    let earned = Vec::from_iter(view.nodes().map(|node| ledger.earned(node)));
    let mut found = LongRun { bounds: UNKNOWN, picks: Vec::new(), doubt: None };
    for discount in DISCOUNTS {
        let (_, picks) = discounted(view, &earned, discount, solver)?;
        let (least, most) = (against(Role::Seeker, &picks)?, against(Role::Opponent, &picks)?);
        let bounds = Bounds { low: least.bounds.low, high: most.bounds.high };
        found = LongRun { bounds, picks, doubt: least.doubt.or(most.doubt) };
        if bounds.width() <= solver.precision {
            break;
        }
    }
    Ok(found)
}

/// Whether play can come to a loop that takes no time, while the asker keeps to the picks.
pub fn may_stop_the_clock(query: &Query, view: &View, picks: &Picks, pace: &Pace) -> Result<bool, Limit> {
    let is_own = |node| view.ledger.shape(node).is_some_and(|shape| query.chooses(&shape.branching));
    let board = Board::recast(view, pace, |node| {
        (view.role(node), 0.0, picks[node as usize].filter(|_| is_own(node)))
    })?;
    let mut is_reached = vec![false; board.node_count()];
    let visit = |members: &[NodeId]| members.iter().for_each(|&node| is_reached[node as usize] = true);
    each_component(board.node_count(), [0], |node| board.successors(node), |steps| pace.step(steps), visit)?;
    let is_still = |node: NodeId| is_reached[node as usize] && !takes_time(view.ledger, node);
    Ok(!Loops::find(&board, is_still, pace)?.all.is_empty())
}

fn takes_time(ledger: &Ledger, node: NodeId) -> bool {
    ledger.shape(node).is_some_and(|shape| shape.delay > 0)
}

/// Where one player makes every choice.
fn alone(board: &Board, ledger: &Ledger, player: Role, solver: Solver) -> Result<LongRun, Limit> {
    let pace = solver.pace;
    let loops = Loops::find(board, |_| true, pace)?;
    let (mut inside, mut ratios) = (pace.table(None, board.node_count())?, Vec::new());
    let mut has_no_ratio = board.nodes().any(|node| board.role(node) == Role::Stop(UNKNOWN));
    for members in &loops.all {
        let is_timed = members.iter().any(|&node| takes_time(ledger, node));
        let ratio =
            is_timed.then(|| staying(board, ledger, members, player, solver, &mut inside)).transpose()?;
        has_no_ratio |= ratio.is_some_and(|it| it.1);
        ratios.push(ratio.map(|it| it.0));
    }
    let collapsed = loops.collapse(board, player, |index| ratios[index]);

    // Ways of choosing that may stop the clock do not count.
    let mut is_timeless = vec![false; collapsed.node_count()];
    if ratios.contains(&None) {
        let cast = |node| match collapsed.role(node) {
            Role::Stop(_) => {
                (Role::stop(if loops.of(node).is_some() { f64::INFINITY } else { 0.0 }), 0.0, None)
            }
            role => (if role == Role::Chance { role } else { Role::Seeker }, 0.0, None),
        };
        let costs = solver.finish(&Board::recast(&collapsed, pace, cast)?, Stakes::Reward, 0..1)?.costs;
        is_timeless = costs.iter().map(|cost| cost.low.is_infinite()).collect();
    }
    if is_timeless[0] {
        return Ok(LongRun { bounds: UNKNOWN, picks: Vec::new(), doubt: Some(Doubt::ClockStops) });
    }
    let reach = |side: fn(Bounds) -> f64| {
        let cast = |node: NodeId| match collapsed.role(node) {
            _ if is_timeless[node as usize] => {
                (Role::stop(if player == Role::Seeker { f64::INFINITY } else { 0.0 }), 0.0, None)
            }
            Role::Stop(cost) => (Role::stop(side(cost)), 0.0, None),
            role => (role, 0.0, None),
        };
        solver.finer(0.5).finish(&Board::recast(&collapsed, pace, cast)?, Stakes::Reward, 0..1)
    };
    let (least, most) = (reach(|cost| cost.low)?, reach(|cost| cost.high)?);
    let bounds = Bounds { low: least.start.low, high: most.start.high };
    let picks = if player == Role::Seeker { most.picks } else { least.picks };
    let picks = loops.expand(board, &collapsed, picks, |node| inside[node as usize]);
    Ok(LongRun { bounds, picks, doubt: has_no_ratio.then_some(Doubt::NoRatio) })
}

/// The best ratio within one end component in which time passes, and whether some run there has none.
/// It adds its picks to those given.
fn staying(
    board: &Board,
    ledger: &Ledger,
    members: &[NodeId],
    player: Role,
    solver: Solver,
    picks: &mut Picks,
) -> Result<(Bounds, bool), Limit> {
    let pace = solver.pace;
    pace.grow(members.len(), 5 * Board::BYTES * members.len())?;
    let (own, originals) = cut_out(board, members, |_| None);
    let earned = Vec::from_iter(originals.iter().map(|&node| ledger.earned(node)));
    let earns = |node: &NodeId, reward: usize| earned[*node as usize][reward] > 0.0;
    let has_second = own.nodes().any(|node| earns(&node, 1));
    if player == Role::Opponent
        && Loops::find(&own, |node| !earns(&node, 1), pace)?.all.iter().flatten().any(|it| earns(it, 0))
    {
        return Ok((Bounds::exactly(f64::INFINITY), false));
    }
    let idle = Loops::find(&own, |node| !earns(&node, 0) && !earns(&node, 1), pace)?;
    let has_no_ratio = idle.all.iter().flatten().any(|&node| takes_time(ledger, originals[node as usize]));
    let mut bounds = Bounds::exactly(if player == Role::Seeker { f64::INFINITY } else { 0.0 });
    if has_second {
        let collapsed = idle.collapse(&own, player, |_| None);
        let marked =
            |node: NodeId| (collapsed.role(node), f64::from(earns(&node, 0) || earns(&node, 1)), None);
        let core = Contraction::new(&Board::recast(&collapsed, pace, marked)?, false);
        let earned = Vec::from_iter(core.kept.iter().map(|&node| earned[node as usize]));
        let found;
        (bounds, found) = best_ratio(&core.board, &earned, player, solver.finer(0.5))?;
        let lifted = collapsed.nodes().map(|node| core.lift(&collapsed, node, found[core.place(node)]));
        for (pick, &node) in
            idle.expand(&own, &collapsed, lifted.collect(), |_| None).into_iter().zip(&originals)
        {
            picks[node as usize] = pick.map(|it| originals[it as usize]);
        }
    }
    match player {
        Role::Seeker if has_no_ratio => bounds.low = UNKNOWN.low,
        _ if has_no_ratio => bounds.high = UNKNOWN.high,
        _ => {}
    }
    Ok((bounds, has_no_ratio))
}

/// In one end component, the best ratio lies between the least and the greatest of the discounted costs.
fn best_ratio(
    board: &Board,
    earned: &[Earned],
    player: Role,
    solver: Solver,
) -> Result<(Bounds, Picks), Limit> {
    let is_free = |node: NodeId| earned[node as usize][0] == 0.0;
    let free = Loops::find(board, |node| player == Role::Seeker && is_free(node), solver.pace)?;
    if !free.all.is_empty() || board.nodes().all(is_free) {
        let stay = |node| {
            board.successors(node).iter().copied().find(|&it| free.of(it) == free.of(node)).unwrap_or(node)
        };
        let mut picks = Vec::from_iter(board.nodes().map(stay));
        let seeds = board.nodes().map(|node| free.of(node).is_some()).collect();
        regions::attract(board, &board.predecessors(), player, seeds, |_| false, &mut picks);
        return Ok((Bounds::exactly(0.0), picks.into_iter().map(Some).collect()));
    }
    if board.node_count() > cyclic::SMALL
        && let Some(found) = sweeps::ratio(board, earned, solver.precision, solver.pace)
    {
        return Ok(found);
    }
    let mut found = (UNKNOWN, Vec::new());
    for discount in DISCOUNTS {
        found = discounted(board, earned, discount, solver)?;
        if found.0.width() <= solver.precision / 1000.0 {
            break;
        }
    }
    Ok(found)
}

/// The game in which each unit of the second reward may stop play, and each of the first costs as much as that is
/// likely. It gives the range of the costs where play may stop, and the picks.
fn discounted(
    arena: &impl Arena,
    earned: &[Earned],
    discount: f64,
    solver: Solver,
) -> Result<(Bounds, Picks), Limit> {
    solver.pace.grow(earned.len(), 2 * Board::BYTES * earned.len())?;
    let coins = Vec::from_iter(arena.nodes().filter(|&node| earned[node as usize][1] > 0.0));
    let total: f64 = coins.iter().map(|&node| earned[node as usize][1]).sum();
    let rate = if coins.is_empty() { discount } else { discount * coins.len() as f64 / total };
    let mut entries = Vec::from_iter(arena.nodes());
    coins.iter().zip(arena.node_count()..).for_each(|(&node, coin)| entries[node as usize] = coin as NodeId);
    let (mut board, stop) = (Board::default(), (arena.node_count() + coins.len()) as NodeId);
    for node in arena.nodes() {
        let role = arena.role(node).cost().map_or(arena.role(node), |cost| Role::stop(cost.low));
        let successors = arena.successors(node).iter().map(|&target| entries[target as usize]);
        board.push(role, rate * earned[node as usize][0], successors, arena.odds(node));
    }
    for &node in &coins {
        let stopping = rate * earned[node as usize][1];
        let odds = [1.0, stopping].into_iter().filter_map(|weight| Double::new(weight / (1.0 + stopping)));
        board.push(Role::Chance, 0.0, [node, stop], &odds.collect::<Vec<_>>());
    }
    board.push_stop(Bounds::exactly(0.0));
    let mut solution = solver.finer(1e-4).finish(&board, Stakes::Reward, 0..stop)?;
    let costs = || solution.costs[arena.node_count()..stop as usize].iter();
    let low = costs().map(|cost| cost.low).fold(f64::INFINITY, f64::min) * (1.0 - 16.0 * f64::EPSILON);
    let high = costs().map(|cost| cost.high).fold(0.0, f64::max) * (1.0 + 16.0 * f64::EPSILON);
    solution.picks.truncate(arena.node_count());
    for pick in solution.picks.iter_mut().flatten() {
        *pick = (*pick as usize).checked_sub(arena.node_count()).map_or(*pick, |coin| coins[coin]);
    }
    Ok((Bounds { low, high }, solution.picks))
}
