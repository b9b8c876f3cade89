//! The turns of several performers, in every order that can make a difference.

use brahms_semantics::RoundKind;
use rustc_hash::FxHashMap;

use super::fragment::Fragment;
use super::notes::Note;
use super::subgraph::{Kind, Subgraph};
use super::{Turns, splice};
use crate::search::packing::bits::Bits;
use crate::search::packing::machine::Footprint;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;
use crate::search::symmetry::CROWD;

impl<B: Bits> Turns<'_, '_, B> {
    #[inline]
    pub fn group(&mut self, members: &B::Actors, kind: RoundKind, state: &B) -> Result<u32, Halt> {
        let known = self.group_masks.get(&(members.clone(), kind));
        match known.and_then(|(tag, mask)| self.fragments.find(*tag, mask, state)) {
            Some(id) => Ok(id),
            None => self.learn_group(members, kind, state),
        }
    }

    /// A member with nothing to do, whatever the others have done, needs no place in the order.
    #[inline(never)]
    fn learn_group(&mut self, members: &B::Actors, kind: RoundKind, state: &B) -> Result<u32, Halt> {
        let mut active = self.nobody.clone();
        for actor in members.ones() {
            let id = self.turn(actor, kind, state)?;
            active.put(actor, kind == RoundKind::Finish || !self.fragments[id].idle);
        }
        loop {
            // In a crowd, the turns that are tried depend on the whole state, so the fragment is not cached.
            let is_crowd = !self.symmetry.is_trivial() && active.ones().count() >= CROWD;
            match self.interleave(&active, &members.without(&active), kind, state, is_crowd)? {
                Err(woken) => active.add(&woken),
                Ok(fragment) if is_crowd => return Ok(self.fragments.push(fragment)),
                Ok(fragment) => {
                    let fresh = (u64::MAX - self.group_masks.len() as u64, B::Mask::empty());
                    let (tag, mask) = self.group_masks.entry((members.clone(), kind)).or_insert(fresh);
                    return Ok(self.fragments.insert(*tag, mask, state, fragment));
                }
            }
        }
    }

    /// The fragment, or else those of `idle` that turn out to have something to do.
    fn interleave(
        &mut self,
        active: &B::Actors,
        idle: &B::Actors,
        kind: RoundKind,
        state: &B,
        is_crowd: bool,
    ) -> Result<Result<Fragment<B>, B::Actors>, Halt> {
        let (mut reads, mut writes) = (self.machine.cells.zero.clone(), self.machine.cells.zero.clone());
        let (mut wakes, mut all_idle) = (self.nobody.clone(), true);
        let (mut subgraph, mut known) = (Subgraph::default(), FxHashMap::default());
        let mut waiting = vec![(subgraph.add(state.clone(), Kind::Plain), active.clone())];
        let (mut next, pace) = (0, self.machine.shared.pace());
        while let Some((node, pending)) = waiting.get(next).cloned() {
            next += 1;
            pace.within_instant(next, subgraph.bytes_for_each(next))?;
            let here = subgraph.nodes[node as usize].state.clone();
            let mut busy = self.nobody.clone();
            for actor in idle.or(&pending).ones() {
                let id = self.turn(actor, kind, &here)?;
                let fragment = &self.fragments[id];
                fragment.reads.add_to(&mut reads);
                fragment.writes.add_to(&mut writes);
                fragment.wakes.add_to(&mut wakes);
                busy.put(actor, !fragment.idle);
            }
            if busy.meets(idle) {
                return Ok(Err(busy.and(idle)));
            }
            all_idle &= busy.is_zero();
            let (mut options, left_to_go) = (Vec::new(), pending.ones().count());
            let one_will_do = busy.is_zero()
                || kind == RoundKind::Finish && left_to_go > 1 && self.is_gathering(&pending, &here)?;
            for (actor, stands_for) in self.worth_trying(&pending, &here, one_will_do, is_crowd) {
                pace.step(state.as_ref().len())?;
                let (id, mut left) = (self.turn(actor, kind, &here)?, pending.clone());
                left.put(actor, false);
                let option = subgraph.add(here.clone(), Kind::Plain);
                let after = |subgraph: &mut Subgraph<B>, state: B| {
                    *known.entry((state.clone(), left.clone())).or_insert_with(|| {
                        let node = subgraph.add(state, if left.is_zero() { Kind::Exit } else { Kind::Plain });
                        waiting.push((node, left.clone()));
                        node
                    })
                };
                splice(&mut subgraph, option, &self.fragments[id], Note::default(), &pace, after)?;
                options.push((option, stands_for as f64 / left_to_go as f64));
            }
            if !options.is_empty() {
                self.link_choice(&mut subgraph, node, Kind::Order, &options);
            }
        }
        drop(known);
        let footprint = Footprint::<B> { reads: Mask::of(&reads), writes: Mask::of(&writes) };
        let subgraph = subgraph.map(|state| footprint.writes.and_with(|index| state.as_ref()[index]));
        Ok(Ok(self.finish(&subgraph, footprint, Mask::of(&wakes), all_idle)))
    }

    /// Each with how many it stands for, where there are several.
    fn worth_trying(
        &mut self,
        pending: &B::Actors,
        state: &B,
        one_will_do: bool,
        is_crowd: bool,
    ) -> Vec<(usize, usize)> {
        if one_will_do || !is_crowd {
            return pending
                .ones()
                .take(if one_will_do { 1 } else { usize::MAX })
                .map(|actor| (actor, 1))
                .collect();
        }
        self.interchangeable(state, pending.ones()).iter().map(|set| (set[0], set.len())).collect()
    }

    /// Splits actors into sets, in each of which it does not matter who is who.
    pub fn interchangeable(&mut self, state: &B, actors: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let cells = &self.machine.cells;
        let sets =
            self.symmetry.interchangeable(state.as_ref(), actors.map(|it| cells.actors[it].who), false);
        sets.iter().map(|set| set.iter().map(|who| cells.actor_of[who]).collect()).collect()
    }
}
