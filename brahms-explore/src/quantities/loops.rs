//! End components, and the arena in which each is one choice among its exits.

use std::cell::LazyCell;

use super::arena::{Arena, Board, Bounds, Picks, Role};
use crate::graph::NodeId;
use crate::limits::{Limit, Pace};
use crate::walk::each_component;

const OUT: u32 = u32::MAX;

pub struct Loops {
    pub all: Vec<Vec<NodeId>>,
    /// By node, an index into those.
    part: Vec<u32>,
}

impl Loops {
    /// The largest sets of allowed nodes in which the players together can stay for ever, visiting every node,
    /// whatever chance does (de Alfaro's maximal end components).
    pub fn find(board: &impl Arena, allowed: impl Fn(NodeId) -> bool, pace: &Pace) -> Result<Self, Limit> {
        let predecessors = LazyCell::new(|| board.predecessors());
        pace.grow(board.node_count(), 32 * board.node_count())?;
        let mut part: Vec<u32> = board.nodes().map(|node| if allowed(node) { 0 } else { OUT }).collect();
        let mut edges_inside = vec![0; board.node_count()];
        loop {
            let alive: Vec<NodeId> = board.nodes().filter(|&node| part[node as usize] != OUT).collect();
            let mut found: Vec<Vec<NodeId>> = Vec::new();
            let successors =
                |node: NodeId| if part[node as usize] == OUT { &[] } else { board.successors(node) };
            each_component(
                board.node_count(),
                alive,
                successors,
                |steps| pace.step(steps),
                |members| {
                    if members.len() > 1 || successors(members[0]).contains(&members[0]) {
                        found.push(members.to_vec());
                    }
                },
            )?;
            part.fill(OUT);
            for (index, members) in found.iter().enumerate() {
                members.iter().for_each(|&member| part[member as usize] = index as u32);
            }
            let mut leaking = Vec::new();
            for &node in found.iter().flatten() {
                let successors = board.successors(node);
                let inside =
                    successors.iter().filter(|&&target| part[target as usize] == part[node as usize]).count();
                edges_inside[node as usize] = inside;
                if board.role(node) == Role::Chance && inside < successors.len() {
                    leaking.push(node);
                }
            }
            if leaking.is_empty() {
                return Ok(Self { all: found, part });
            }
            while let Some(node) = leaking.pop() {
                let own = std::mem::replace(&mut part[node as usize], OUT);
                for &source in
                    predecessors.of(node).iter().filter(|&&it| own != OUT && part[it as usize] == own)
                {
                    edges_inside[source as usize] -= 1;
                    if board.role(source) == Role::Chance || edges_inside[source as usize] == 0 {
                        leaking.push(source);
                    }
                }
            }
        }
    }

    pub fn of(&self, node: NodeId) -> Option<usize> {
        self.part.get(node as usize).filter(|&&part| part != OUT).map(|&part| part as usize)
    }

    /// The first node of each loop chooses among all its exits, and may instead `stay`, at a stop that is added after
    /// the arena's nodes. The others lead to that one. With no way out, the cost is infinite.
    pub fn collapse(
        &self,
        arena: &impl Arena,
        chooser: Role,
        stay: impl Fn(usize) -> Option<Bounds>,
    ) -> Board {
        let (mut board, mut stays) = (Board::default(), Vec::new());
        for node in arena.nodes() {
            match self.of(node) {
                Some(index) if self.all[index][0] == node => {
                    let stop = stay(index).map(|cost| {
                        stays.push(cost);
                        (arena.node_count() + stays.len() - 1) as NodeId
                    });
                    let targets =
                        self.all[index].iter().flat_map(|&member| arena.successors(member)).copied();
                    board.push(
                        chooser,
                        0.0,
                        stop.into_iter().chain(targets.filter(|&it| self.of(it) != Some(index))),
                        &[],
                    );
                    if board.successors(node).is_empty() {
                        board.stop(node, f64::INFINITY);
                    }
                }
                Some(index) => board.push(chooser, 0.0, [self.all[index][0]], &[]),
                None => {
                    let successors = arena.successors(node).iter().copied();
                    board.push(arena.role(node), arena.price(node), successors, arena.odds(node));
                }
            }
        }
        stays.into_iter().for_each(|cost| board.push_stop(cost));
        board
    }

    /// Makes picks for the arena from those for its collapsed board: each loop is crossed to the exit that was picked.
    /// `inside` has those for a loop in which play stays, where that matters.
    pub fn expand(
        &self,
        arena: &impl Arena,
        collapsed: &Board,
        mut picks: Picks,
        inside: impl Fn(NodeId) -> Option<NodeId>,
    ) -> Picks {
        let predecessors = LazyCell::new(|| arena.predecessors());
        for (index, members) in self.all.iter().enumerate() {
            let is_inside = |node: &NodeId| self.of(*node) == Some(index);
            let exit = picks[members[0] as usize].or(collapsed.successors(members[0]).first().copied());
            let leaves = |member: &&NodeId| exit.is_some_and(|it| arena.successors(**member).contains(&it));
            let Some(&door) = members.iter().find(leaves) else {
                for &member in members {
                    let successors = arena.successors(member);
                    let stay = successors
                        .iter()
                        .copied()
                        .find(is_inside)
                        .filter(|_| !successors.iter().all(is_inside));
                    picks[member as usize] = inside(member).or(stay);
                }
                continue;
            };
            members.iter().for_each(|&member| picks[member as usize] = None);
            picks[door as usize] = exit;
            let mut queue = std::collections::VecDeque::from([door]);
            while let Some(node) = queue.pop_front() {
                for &source in predecessors.of(node).iter().filter(|it| is_inside(it)) {
                    if picks[source as usize].is_none() {
                        picks[source as usize] = Some(node);
                        queue.push_back(source);
                    }
                }
            }
        }
        picks.truncate(arena.node_count());
        picks
    }
}
