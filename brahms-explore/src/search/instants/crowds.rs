//! Symmetry within an instant, so that n members who each go one of two ways make n + 1 cases.

use std::ops::Range;

use brahms_model::ir::ConceptId;

use super::Instant;
use crate::search::packing::bits::Bits;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;
use crate::search::symmetry::CROWD;
use crate::search::turns::notes::Note;
use crate::space::Decision;

impl<B: Bits> Instant<'_, '_, B> {
    #[inline]
    pub(super) fn is_crowd(&self, size: usize) -> bool {
        size >= CROWD && !self.careful && !self.turns.symmetry.is_trivial()
    }

    /// Sorts all but the members of the groups that are still to come, unless those could tell.
    pub(super) fn sort_the_rest(
        &mut self,
        state: &mut B,
        to_come: Range<u32>,
        lead: Note,
    ) -> Result<Note, Halt> {
        let (turns, to_come) =
            (&mut self.turns, &self.branching[to_come.start as usize..to_come.end as usize]);
        let cells = &turns.machine.cells;
        let is_done = |who: &ConceptId| {
            cells.actor_of.get(who).is_some_and(|&actor| !to_come.iter().any(|it| it.members.has_bit(actor)))
        };
        let mut words = state.as_ref().to_vec();
        let permutation = turns.symmetry.sort_some(&mut words, is_done);
        if !cells.has_followed(&turns.machine.shared.layout()) {
            return Err(Halt::Stale);
        }
        let mut sorted = state.clone();
        sorted.as_mut().copy_from_slice(&words);
        let mut fragments = to_come.iter().map(|group| &turns.fragments[group.fragment]);
        let moved = sorted.xor(state);
        if fragments.any(|it| it.reads.meets_row(&moved) || it.writes.meets_row(&moved)) {
            return Ok(lead);
        }
        *state = sorted;
        Ok(Decision::swaps(&permutation).fold(lead, |lead, swap| turns.notes.then(lead, swap)))
    }
}
