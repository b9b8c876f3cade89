//! Splits the turns of a round into groups whose order cannot matter.
//!
//! Each turn is first worked out as if it went first. If no two of those touch the same cell, then each
//! sees the same in any order. Turns that do conflict are worked out together in every order, and the
//! test is made again with all that the group may touch.

use brahms_semantics::RoundKind;

use super::Turns;
use crate::search::packing::bits::Bits;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;
use crate::space::Detail;

/// Some performers, and the fragment of their turns.
#[derive(Clone)]
pub struct Group<S: Bits> {
    pub members: S::Mask,
    pub fragment: u32,
    /// Whether it is known that it need join none of the groups before it.
    is_apart: bool,
}

impl<B: Bits> Turns<'_, '_, B> {
    /// Fills `groups`, in an order in which they may be taken. `pending` may have something to do, and any
    /// of `sleepers` may be woken to.
    #[inline]
    pub fn split_round(
        &mut self,
        kind: RoundKind,
        state: &B,
        pending: &B::Actors,
        sleepers: &B::Actors,
        groups: &mut Vec<Group<B::Actors>>,
    ) -> Result<(), Halt> {
        groups.clear();
        let mut sleepers = sleepers.without(pending);
        if self.add_turns(kind, state, pending.clone(), &mut sleepers, groups)? {
            self.merge(kind, state, &mut sleepers, groups)?;
        }
        Ok(())
    }

    /// Adds each turn as a group of its own. Says whether the new ones may need merging with one another.
    #[inline]
    fn add_turns(
        &mut self,
        kind: RoundKind,
        state: &B,
        mut pending: B::Actors,
        sleepers: &mut B::Actors,
        groups: &mut Vec<Group<B::Actors>>,
    ) -> Result<bool, Halt> {
        let (mut touched, mut written) = (self.machine.cells.zero.clone(), self.machine.cells.zero.clone());
        let (mut suspect, mut visible, mut free, mut stale) = (false, 0, false, false);
        let are_first = groups.is_empty();
        while let Some(actor) = pending.pop() {
            let id = match self.turn(actor, kind, state) {
                // The others may need new cells too, and one catching up serves for all.
                Err(Halt::Stale) => {
                    stale = true;
                    continue;
                }
                other => other?,
            };
            let fragment = &self.fragments[id];
            let meets = fragment.writes.meets_row(&touched) | fragment.reads.meets_row(&written);
            let is_apart = are_first && !meets && fragment.sure;
            suspect |= meets;
            visible += u32::from(fragment.visible);
            free |= fragment.has_free_choice;
            fragment.writes.add_to(&mut written);
            fragment.writes.add_to(&mut touched);
            fragment.reads.add_to(&mut touched);
            fragment.wakes.transfer(sleepers, &mut pending);
            let mut members = <B::Actors as Bits>::Mask::empty();
            members.add_bit(actor);
            groups.push(Group { members, fragment: id, is_apart });
        }
        if stale {
            Err(Halt::Stale)
        } else {
            Ok(suspect || visible > 1 || (free && self.detail >= Detail::Odds))
        }
    }

    fn merge(
        &mut self,
        kind: RoundKind,
        state: &B,
        sleepers: &mut B::Actors,
        groups: &mut Vec<Group<B::Actors>>,
    ) -> Result<(), Halt> {
        // Those before `settled` conflict with none of one another.
        let (mut settled, pace) = (1, self.machine.shared.pace());
        while settled < groups.len() {
            let Group { fragment: newcomer, is_apart, .. } = groups[settled];
            pace.step(if is_apart { 0 } else { settled })?;
            if is_apart || groups[..settled].iter().all(|other| !self.must_join(newcomer, other.fragment)) {
                settled += 1;
                continue;
            }
            let mut joining = smallvec::SmallVec::<[u32; 8]>::from_slice(&[newcomer]);
            let mut members = self.members_of(&groups.remove(settled));
            let mut next = 0;
            while let Some(&member) = joining.get(next) {
                next += 1;
                pace.step(groups.len())?;
                let (mut index, earlier) = (0, settled);
                groups.retain(|other| {
                    index += 1;
                    let joins = self.must_join(member, other.fragment);
                    if joins {
                        joining.push(other.fragment);
                        other.members.add_to(&mut members);
                        settled -= usize::from(index <= earlier);
                    }
                    !joins
                });
            }
            if members.ones().count() > self.largest_group
                && !(kind == RoundKind::Finish && self.is_gathering(&members, state)?)
            {
                return Err(Halt::Crowded);
            }
            let fragment = self.group(&members, kind, state)?;
            groups.push(Group { members: Mask::of(&members), fragment, is_apart: false });
            let mut woken = self.nobody.clone();
            self.fragments[fragment].wakes.transfer(sleepers, &mut woken);
            if !woken.is_zero() {
                self.add_turns(kind, state, woken, sleepers, groups)?;
            }
        }
        if self.detail == Detail::Odds {
            // One player chooses best having seen all the chance that can come first.
            let fragments = &self.fragments;
            groups.sort_by_key(|it| {
                (fragments[it.fragment].has_free_choice, !fragments[it.fragment].has_chance)
            });
        }
        Ok(())
    }

    #[inline]
    pub fn members_of(&self, group: &Group<B::Actors>) -> B::Actors {
        let mut members = self.nobody.clone();
        group.members.add_to(&mut members);
        members
    }

    #[inline]
    fn must_join(&self, left: u32, right: u32) -> bool {
        let (left, right) = (&self.fragments[left], &self.fragments[right]);
        left.conflicts_with(right)
            || match self.detail {
                Detail::Reachable | Detail::Paths => false,
                Detail::Odds => [left, right].iter().all(|it| it.has_free_choice && it.has_chance),
                // Whoever moves second has seen the first move.
                Detail::Game => {
                    let informs =
                        |first: &super::fragment::Fragment<B>| first.has_free_choice || first.has_chance;
                    (left.has_free_choice && informs(right)) || (right.has_free_choice && informs(left))
                }
            }
    }
}
