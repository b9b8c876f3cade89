//! The rounds of an instant, one after another, until it settles.

use brahms_model::ir::Order;
use brahms_semantics::RoundKind;

use super::Instant;
use crate::search::packing::bits::Bits;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;
use crate::search::turns::notes::Note;
use crate::search::turns::splice;
use crate::search::turns::subgraph::Kind;
use crate::space::Decision;

/// Rounds with one outcome that may follow one another before a repeat is looked for.
const UNRECORDED_ROUNDS: u32 = 6;

/// A node whose edges are still to be found.
#[derive(Clone)]
pub(super) struct Open<S> {
    pub node: u32,
    pub phase: Phase,
    /// Who may have something to do in the next think turn.
    pub awake: S,
    /// Who is due, or under the declared order, whose turn in this round is still to come.
    pub pending: S,
}

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Round(RoundKind),
    /// The groups in this range of `branching` are the rest of a round.
    Groups {
        next: u32,
        end: u32,
        kind: RoundKind,
        is_crowd: bool,
    },
    Declared {
        kind: RoundKind,
        fired: bool,
    },
    /// A think round in which a rule fired is over.
    AfterThink,
    /// This actor takes its finish turn, and the rest of the round is left to the caller.
    OneFinish(usize),
    Over,
}

impl<B: Bits> Instant<'_, '_, B> {
    /// Follows a node for as long as there is one way to go and nothing to see, then gives it its edges.
    #[inline]
    pub(super) fn go_on(&mut self, open: Open<B::Actors>) -> Result<(), Halt> {
        let Open { mut node, mut phase, mut awake, mut pending } = open;
        let mut state = self.subgraph.nodes[node as usize].state.clone();
        let (mut lead, mut unrecorded) = (Note::default(), 0);
        let declared = self.turns.machine.shared.question.order == Order::Declared;
        let (fragment, phase) = loop {
            phase = match phase {
                // One that is not yet created may have an actor already, or not, and must make no difference.
                Phase::Round(RoundKind::Think) if awake.is_zero() || !awake.meets(&self.present(&state)) => {
                    lead = self.turns.notes.then(lead, Decision::Round(RoundKind::Think));
                    return self.settle(node, state, lead);
                }
                Phase::Round(kind) => {
                    let everyone =
                        if kind == RoundKind::Think { self.present(&state) } else { pending.clone() };
                    let mut branches = declared;
                    if !declared {
                        let takers =
                            if kind == RoundKind::Think { awake.and(&everyone) } else { pending.clone() };
                        self.turns.split_round(kind, &state, &takers, &everyone, &mut self.groups)?;
                        if let Some(trail) = &mut self.trail {
                            trail.extend(self.groups.iter().map(|group| group.fragment));
                        }
                        branches = self.groups.iter().any(|group| !self.turns.fragments[group.fragment].sure);
                    }
                    unrecorded += 1;
                    // Each finish round begins a node, so only think rounds are counted. The first round of
                    // an instant has nothing to repeat.
                    let may_repeat = node > 1 && (branches || kind == RoundKind::Finish);
                    if self.careful || may_repeat || unrecorded > UNRECORDED_ROUNDS {
                        let Some(recorded) = self.record(node, lead, &state, kind, None) else {
                            return Ok(());
                        };
                        (node, lead, unrecorded) = (recorded, Note::default(), 0);
                    }
                    lead = self.turns.notes.then(lead, Decision::Round(kind));
                    if declared {
                        pending = everyone;
                        phase = Phase::Declared { kind, fired: false };
                        continue;
                    }
                    if kind == RoundKind::Think {
                        awake = self.turns.nobody.clone();
                    }
                    let (next, mut idle) = (self.branching.len() as u32, true);
                    for group in &self.groups {
                        let fragment = &self.turns.fragments[group.fragment];
                        fragment.wakes.add_to(&mut awake);
                        idle &= fragment.idle;
                        if !fragment.sure {
                            self.branching.push(group.clone());
                        } else if !fragment.idle {
                            fragment.apply(&mut state);
                            lead = self.turns.notes.join(lead, fragment.note);
                        }
                    }
                    if idle && kind == RoundKind::Think {
                        return self.settle(node, state, lead);
                    }
                    let end = self.branching.len() as u32;
                    let is_crowd =
                        self.is_crowd((end - next) as usize) && self.turns.machine.shared.zones.is_none();
                    if is_crowd {
                        awake.add(&self.present(&state));
                    }
                    Phase::Groups { next, end, kind, is_crowd }
                }
                Phase::Groups { next, end, kind, is_crowd } if next < end => {
                    if is_crowd {
                        lead = self.sort_the_rest(&mut state, next..end, lead)?;
                        let Some(recorded) = self.record(node, lead, &state, kind, Some(next)) else {
                            return Ok(());
                        };
                        (node, lead) = (recorded, Note::default());
                    }
                    let rest = Phase::Groups { next: next + 1, end, kind, is_crowd };
                    break (self.branching[next as usize].fragment, rest);
                }
                Phase::Declared { kind, fired } if !pending.is_zero() => {
                    let actor = pending.pop().unwrap_or(0);
                    if kind == RoundKind::Think && !awake.has(actor) {
                        lead = self
                            .turns
                            .notes
                            .then(lead, Decision::Turn(self.turns.machine.cells.actors[actor].who));
                        continue;
                    }
                    let id = self.turns.turn(actor, kind, &state)?;
                    let fragment = &self.turns.fragments[id];
                    awake.put(actor, false);
                    fragment.wakes.add_to(&mut awake);
                    let after = Phase::Declared { kind, fired: fired || !fragment.idle };
                    if !fragment.sure {
                        break (id, after);
                    }
                    fragment.apply(&mut state);
                    lead = self.turns.notes.join(lead, fragment.note);
                    after
                }
                Phase::Declared { kind: RoundKind::Think, fired: false } => {
                    return self.settle(node, state, lead);
                }
                Phase::Groups { kind, .. } | Phase::Declared { kind, .. } => match kind {
                    RoundKind::Think => Phase::AfterThink,
                    RoundKind::Finish => Phase::Round(RoundKind::Think),
                },
                Phase::OneFinish(actor) => {
                    break (self.turns.turn(actor, RoundKind::Finish, &state)?, Phase::Over);
                }
                Phase::Over => return self.settle(node, state, lead),
                Phase::AfterThink => {
                    let mut due = self.turns.nobody.clone();
                    for (index, actor) in self.turns.machine.cells.actors.iter().enumerate() {
                        due.put(index, actor.earliest.get(&state) == 1);
                    }
                    if !due.is_zero() {
                        return self.reveal(node, lead, state, due, &awake, false);
                    }
                    Phase::Round(RoundKind::Think)
                }
            };
        };
        self.subgraph.nodes[node as usize].state = state;
        let pace = self.turns.machine.shared.pace();
        splice(&mut self.subgraph, node, &self.turns.fragments[fragment], lead, &pace, |subgraph, state| {
            let node = subgraph.add(state, Kind::Plain);
            self.open.push(Open { node, phase, awake: awake.clone(), pending: pending.clone() });
            node
        })?;
        Ok(())
    }

    /// Links `node` to the one node for this round in this state. Returns that if it is new.
    fn record(
        &mut self,
        node: u32,
        lead: Note,
        state: &B,
        kind: RoundKind,
        group: Option<u32>,
    ) -> Option<u32> {
        let fresh = self.subgraph.nodes.len() as u32;
        let target = *self.rounds.entry((state.clone(), kind, group)).or_insert(fresh);
        if target == fresh {
            self.subgraph.add(state.clone(), Kind::Plain);
        }
        self.subgraph.open(node, Kind::Plain, lead);
        self.subgraph.link(node, target, Note::default(), 1.0);
        (target == fresh).then_some(fresh)
    }

    #[inline]
    fn settle(&mut self, node: u32, state: B, lead: Note) -> Result<(), Halt> {
        self.subgraph.nodes[node as usize].state = state;
        self.subgraph.open(node, Kind::Exit, lead);
        Ok(())
    }
}
