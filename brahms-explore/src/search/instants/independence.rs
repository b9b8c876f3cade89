//! Which of those who may be due in a finish round need not be tried in every order, or in every combination.

use brahms_model::ir::ConceptId;
use brahms_semantics::RoundKind;

use super::Instant;
use crate::search::packing::bits::Bits;
use crate::search::packing::machine::Footprint;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;
use crate::search::turns::subgraph::Kind;
use crate::search::turns::visibility::{Shift, order_shows};

/// Some who may be due, and all that the rest of the instant may touch, whichever of them are.
struct Side<B: Bits> {
    members: Vec<ConceptId>,
    footprint: Footprint<B>,
    shifts: Vec<Shift>,
}

impl<B: Bits> Side<B> {
    fn conflicts_with(&self, other: &Self) -> bool {
        self.footprint.conflicts_with(&other.footprint) || order_shows(&self.shifts, &other.shifts)
    }
}

impl<B: Bits> Instant<'_, '_, B> {
    /// The groups of finish turns that are free of the others. One that may fail is not, as it would hide what they do.
    pub fn finish_groups(&mut self, state: &B, due: &[ConceptId]) -> Result<Vec<Vec<ConceptId>>, Halt> {
        let (mut pending, nobody) = (self.turns.nobody.clone(), self.turns.nobody.clone());
        due.iter().for_each(|who| pending.put(self.turns.machine.cells.actor_of[who], true));
        self.turns.split_round(RoundKind::Finish, state, &pending, &nobody, &mut self.groups)?;
        let mut free = Vec::new();
        for group in &self.groups {
            if self.turns.fragments[group.fragment].may_not_end {
                continue;
            }
            let actors = self.turns.members_of(group);
            let members: Vec<_> = actors.ones().map(|it| self.turns.machine.cells.actors[it].who).collect();
            if members.len() > 1 && self.turns.is_gathering(&actors, state)? {
                free.extend(members.into_iter().map(|who| vec![who]));
            } else {
                free.push(members);
            }
        }
        Ok(free)
    }

    /// Divides `due` into sides, of which each could have an instant of its own in the same second, to the same end. The
    /// first has the thinking that follows the finishes so far, and may have no member.
    pub fn sides(&mut self, state: &B, due: &[ConceptId]) -> Result<Vec<Vec<ConceptId>>, Halt> {
        let mut sides = vec![self.side(state, Vec::new(), true)?];
        // Any outcome will do, since the other sides may not read what it wrote.
        let exit = self.subgraph.nodes.iter().find(|node| node.kind == Kind::Exit);
        let settled = exit.ok_or(Halt::Crowded)?.state.clone();
        for &who in due {
            let (mut own, mut is_first) = (self.side(&settled, vec![who], false)?, false);
            while let Some(index) = sides.iter().position(|other| other.conflicts_with(&own)) {
                is_first |= index == 0;
                let members = [sides.remove(index).members, own.members].concat();
                own = self.side(if is_first { state } else { &settled }, members, is_first)?;
            }
            sides.insert(if is_first { 0 } else { sides.len() }, own);
        }
        Ok(sides.into_iter().map(|side| side.members).collect())
    }

    /// It is given up if it is large, or can fail, or go on for ever.
    fn side(&mut self, state: &B, members: Vec<ConceptId>, is_first: bool) -> Result<Side<B>, Halt> {
        if members.len() > self.turns.largest_group {
            return Err(Halt::Crowded);
        }
        let mut side = Side::<B> { members, footprint: Footprint::default(), shifts: Vec::new() };
        let Footprint { reads, writes } = &mut side.footprint;
        for subset in usize::from(!is_first)..1 << side.members.len() {
            let due = side.members.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
            self.clear();
            self.enter_finishing(state, &due.map(|(_, &who)| who).collect::<Vec<_>>(), is_first);
            self.trail = Some(Vec::new());
            let (closed, trail) = (self.close(), self.trail.take().unwrap_or_default());
            closed?;
            let fragments = || trail.iter().map(|&id| &self.turns.fragments[id]);
            if fragments().any(|it| it.may_not_end) || !self.subgraph.sort_backwards(&mut Vec::new()) {
                return Err(Halt::Crowded);
            }
            fragments().for_each(|it| writes.include(&it.writes));
            // One who has nothing to do, and sees nothing of this, takes no part in it.
            for fragment in fragments().filter(|it| !it.idle || it.reads.overlaps(writes)) {
                reads.include(&fragment.reads);
                side.shifts.extend(&fragment.shifts);
            }
        }
        side.shifts.sort_unstable();
        Ok(side)
    }
}
