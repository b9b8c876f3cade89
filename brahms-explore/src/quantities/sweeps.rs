//! Gauss-Seidel sweeps in doubles, for a large component that runs soon leave or soon forget their past in.
//!
//! The sweeps only guess. A guess that is pushed a little to one side, and that a whole sweep then moves nowhere
//! further to that side, is proved to be a bound (Hartmanns and Kaminski, optimistic value iteration, CAV 2020).
//! Where that would take too many sweeps, the caller turns to elimination.

use super::arena::{Arena, Board, Bounds, Picks, Role, Stakes};
use super::ledger::Earned;
use super::loops::Loops;
use crate::graph::NodeId;
use crate::limits::Pace;

/// The sweeps between two looks at how they are going.
const ROUND: usize = 6;

/// The bounds at each node, about `allowed` further apart than those of the exits, and picks that attain them.
pub fn costs(
    board: &Board,
    stakes: Stakes,
    allowed: f64,
    patience: Patience,
    pace: &Pace,
) -> Option<(Vec<Bounds>, Vec<NodeId>)> {
    // In a loop that costs nothing, any guess would bear itself out.
    let chooses = |player, node| board.role(node) == player && board.is_choice(node);
    let can_idle = board.nodes().any(|node| chooses(Role::Seeker, node));
    let loops =
        can_idle.then(|| Loops::find(board, |node| board.price(node) == 0.0, pace)).transpose().ok()?;
    let (bounds, picks) = match loops.filter(|loops| !loops.all.is_empty()) {
        Some(loops) if loops.all.iter().flatten().any(|&node| chooses(Role::Opponent, node)) => return None,
        Some(loops) => {
            let collapsed = loops.collapse(board, Role::Seeker, |_| None);
            let (bounds, picks) = without_idling(&collapsed, stakes, allowed, patience, pace)?;
            (bounds, loops.expand(board, &collapsed, picks, |_| None))
        }
        None => without_idling(board, stakes, allowed, patience, pace)?,
    };
    Some((bounds, picks.into_iter().zip(board.nodes()).map(|(pick, node)| pick.unwrap_or(node)).collect()))
}

fn without_idling(
    board: &Board,
    stakes: Stakes,
    allowed: f64,
    mut patience: Patience,
    pace: &Pace,
) -> Option<(Vec<Bounds>, Picks)> {
    // Costs of one sign keep their digits however small they are.
    let floor = if stakes == Stakes::Balance { 1.0 } else { f64::MIN_POSITIVE };
    let stop = |node| board.role(node).cost().filter(|cost| cost.high.is_finite());
    let widths = board
        .nodes()
        .filter_map(stop)
        .map(|it| (it.high - it.low) / (it.low.abs().max(it.high.abs()) + floor));
    let mut push = allowed / 3.0 + widths.fold(0.0, f64::max).min(1e-5);
    let mut values: Vec<f64> =
        board.nodes().map(|node| stop(node).map_or(0.0, |it| it.low.midpoint(it.high))).collect();
    let [mut earlier, mut latest] = [(); 2].map(|()| vec![0.0; values.len()]);
    let mut wanted = allowed / 4.0;
    loop {
        pace.step(ROUND * values.len()).ok()?;
        for _ in 2..ROUND {
            sweep(board, &mut values, |node| board.price(node), |_, _, new| new);
        }
        for changes in [&mut earlier, &mut latest] {
            sweep(
                board,
                &mut values,
                |node| board.price(node),
                |node, old, new| {
                    changes[node as usize] = new - old;
                    new
                },
            );
        }
        let (mut before, mut both, mut after, mut change) = (0.0, 0.0, 0.0, 0.0_f64);
        for ((earlier, latest), value) in earlier.iter().zip(&latest).zip(&values) {
            let [earlier, latest] = [earlier, latest].map(|it| it / (value.abs() + floor));
            (before, both, after) =
                (before + earlier * earlier, both + earlier * latest, after + latest * latest);
            change = change.max(latest.abs());
        }
        let rate = if after == 0.0 { 0.0 } else { (after / before).sqrt() };
        let error = if change < 1e-15 { 0.0 } else { change / (1.0 - rate).max(1e-9) };
        if error <= wanted {
            let [low, high] = [-1.0, 1.0].map(|side: f64| {
                let pushed = |(node, value): (NodeId, &f64)| match stop(node) {
                    Some(cost) => {
                        if side < 0.0 {
                            cost.low
                        } else {
                            cost.high
                        }
                    }
                    None => value + side * push * (value.abs() + floor),
                };
                let guess = board.nodes().zip(&values).map(pushed).collect();
                prove(
                    board,
                    guess,
                    |node| board.price(node),
                    side,
                    stakes == Stakes::Balance,
                    patience.spare(),
                    pace,
                )
            });
            if let Some((low, high)) = low.zip(high) {
                let bounds = board.nodes().map(|node| {
                    let found = Bounds { low: low[node as usize], high: high[node as usize] };
                    board.role(node).cost().unwrap_or(stakes.rounded(found, found, 0))
                });
                return Some((bounds.collect(), greedy(board, &low, &high)));
            }
            // The guess was worse than it seemed, or rounding outweighs the push.
            (wanted, push) = (error.min(wanted) / 8.0, Some(2.0 * push).filter(|&it| it < 100.0 * allowed)?);
        }
        // When each sweep only repeats the last a little smaller, the rest of that series is added at once (Aitken).
        let ratio = both / before;
        if (0.5..1.0).contains(&ratio) && after - ratio * both < 0.1 * (1.0 - ratio).powi(2) * after {
            values
                .iter_mut()
                .zip(&latest)
                .for_each(|(value, change)| *value += change * ratio / (1.0 - ratio));
        }
        patience.go_on(change, wanted * change / error)?;
    }
}

/// The best ratio of two rewards in a board that is one end component, in which no loop earns neither, and none
/// would give the opponent the first without the second.
pub fn ratio(board: &Board, earned: &[Earned], allowed: f64, pace: &Pace) -> Option<(Bounds, Picks)> {
    // What is earned in so many sweeps, under the picks that were best for the ratio as it then seemed.
    let (mut totals, mut ratio) = (vec![[0.0; 2]; board.node_count()], 0.0);
    let mut before = totals.clone();
    let (mut patience, mut wanted) = (Patience::long(board), 0.5);
    loop {
        pace.step(ROUND * totals.len()).ok()?;
        for sweep in 0..ROUND {
            if sweep == ROUND - 1 {
                before.copy_from_slice(&totals);
            }
            for node in board.nodes() {
                let worth = |target: NodeId| totals[target as usize][0] - ratio * totals[target as usize][1];
                let [first, second] = match board.role(node) {
                    Role::Chance => (board.successors(node).iter().zip(board.odds(node))).fold(
                        [0.0; 2],
                        |sum, (&it, odds)| {
                            let [first, second] = totals[it as usize];
                            [sum[0] + odds.get() * first, sum[1] + odds.get() * second]
                        },
                    ),
                    player => totals[board.best_successor(node, player, worth) as usize],
                };
                totals[node as usize] = [first + earned[node as usize][0], second + earned[node as usize][1]];
            }
        }
        let gains = || totals.iter().zip(&before).map(|(new, old)| [new[0] - old[0], new[1] - old[1]]);
        let [first, second] = gains().fold([0.0; 2], |sum, gain| [sum[0] + gain[0], sum[1] + gain[1]]);
        ratio = if second > 0.0 { (first / second).max(0.0) } else { ratio };
        let push = allowed / 2.5 * ratio.max(1e-3);
        let unevenness = gains().map(|gain| (gain[0] - ratio * gain[1]).abs()).fold(0.0, f64::max);
        let drift = push * second.abs() / totals.len() as f64;
        if unevenness <= wanted * drift {
            let [low, high] = [-1.0, 1.0].map(|side: f64| {
                let price = |node: NodeId| {
                    earned[node as usize][0] - (ratio + side * push) * earned[node as usize][1]
                };
                let guess = totals.iter().map(|total| total[0] - ratio * total[1]).collect();
                prove(board, guess, price, side, true, patience.spare(), pace)
            });
            if let Some((low, high)) = low.zip(high) {
                let push = push * 1.001;
                return Some((
                    Bounds { low: (ratio - push).max(0.0), high: ratio + push },
                    greedy(board, &low, &high),
                ));
            }
            wanted = Some(wanted / 16.0).filter(|&it| it > 1e-4)?;
        }
        // The mean of two sweeps has no period.
        let origin = totals[0];
        for (total, before) in totals.iter_mut().zip(&before) {
            *total = [0, 1].map(|reward| 0.5 * (total[reward] + before[reward]) - origin[reward]);
        }
        patience.go_on(unevenness, wanted * drift)?;
    }
}

/// Sweeps, rounding towards `side`, until one moves nothing that way.
fn prove(
    board: &Board,
    mut values: Vec<f64>,
    price: impl Fn(NodeId) -> f64,
    side: f64,
    may_cancel: bool,
    sweeps: usize,
    pace: &Pace,
) -> Option<Vec<f64>> {
    let sizes = board.nodes().map(|node| values[node as usize].abs() + price(node).abs());
    let floor = if may_cancel { 2.0 * sizes.fold(0.0, f64::max) } else { 0.0 };
    for _ in 0..sweeps {
        pace.step(values.len()).ok()?;
        let mut is_proved = true;
        sweep(board, &mut values, &price, |node, old, new| {
            let roundings = (board.odds(node).len() + 2) as f64;
            let new = new + side * roundings * f64::EPSILON * (new.abs() + floor);
            is_proved &= side * (new - old) <= 0.0;
            new
        });
        if is_proved {
            return Some(values);
        }
    }
    None
}

/// `update` is given each node with its old value and what its successors now make it.
#[inline]
fn sweep(
    board: &Board,
    values: &mut [f64],
    price: impl Fn(NodeId) -> f64,
    mut update: impl FnMut(NodeId, f64, f64) -> f64,
) {
    for node in board.nodes() {
        let next = board.successors(node).iter().map(|&target| values[target as usize]);
        let next = match board.role(node) {
            Role::Stop(_) => continue,
            Role::Chance => {
                next.zip(board.odds(node)).fold(0.0, |sum, (value, odds)| sum + value * odds.get())
            }
            Role::Seeker => next.fold(f64::INFINITY, |least, it| if it < least { it } else { least }),
            Role::Opponent => next.fold(f64::NEG_INFINITY, |most, it| if it > most { it } else { most }),
        };
        values[node as usize] = update(node, values[node as usize], next + price(node));
    }
}

/// Each player keeps to the bound that is worst for it.
fn greedy(board: &Board, low: &[f64], high: &[f64]) -> Picks {
    let pick = |node| match board.role(node) {
        Role::Seeker => Some(board.best_successor(node, Role::Seeker, |it| high[it as usize])),
        Role::Opponent => Some(board.best_successor(node, Role::Opponent, |it| low[it as usize])),
        _ => None,
    };
    board.nodes().map(pick).collect()
}

/// Tells when sweeping has become a worse bet than elimination.
pub struct Patience {
    /// The error after each round.
    errors: Vec<f64>,
    most_rounds: usize,
}

impl Patience {
    /// For as long as it is not known what elimination would cost.
    pub fn short() -> Self {
        Self { errors: Vec::new(), most_rounds: 128 }
    }

    pub fn long(board: &Board) -> Self {
        Self { errors: Vec::new(), most_rounds: board.node_count().isqrt() + 256 }
    }

    /// The sweeps that a proof is worth. Its slack spreads from the exits no faster than the guess did.
    fn spare(&self) -> usize {
        16 + self.errors.len() * ROUND
    }

    fn go_on(&mut self, error: f64, wanted: f64) -> Option<()> {
        self.errors.push(error);
        let rounds = self.errors.len();
        let least = |rounds: usize| self.errors[..rounds].iter().copied().fold(f64::INFINITY, f64::min);
        let lately = least(rounds) / least(rounds.div_ceil(2));
        let at_that_pace = least(rounds) * lately.powf(2.0 * self.most_rounds as f64 / rounds as f64);
        (rounds < self.most_rounds / 4 || (rounds < 2 * self.most_rounds && at_that_pace <= wanted))
            .then_some(())
    }
}
