//! The eligible instances of a frame that has many to try, kept from one test to the next.

use std::collections::BTreeSet;

use brahms_model::analysis::{Reach, Term};
use brahms_model::ir::{ConceptId, FrameKey, Key, Slot};
use brahms_model::program::RosterPlan;

use super::{Holder, Instance, System};

/// It lasts until something changes that all the instances read.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    pub frame: FrameKey,
    /// Not drawn up until the frame is tested a second time, as it may never be.
    pub roll: Option<Roll>,
    /// How many concepts there were when it was last brought up to date, and how many had been deleted.
    pub population: (usize, usize),
}

/// Each concept here is a value of the frame's `foreach` variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roll {
    /// In ascending order, with only that variable bound.
    pub eligible: Vec<Instance>,
    /// Those that the guard tries.
    pub tried: BTreeSet<ConceptId>,
    /// Those to be tested again.
    pub doubtful: BTreeSet<ConceptId>,
}

impl Roster {
    /// Says whether it is still of use. A fact comes without its key.
    fn note(&mut self, plan: &RosterPlan, who: ConceptId, holder: Holder, slot: Slot) -> bool {
        let (changed, variable) = (Reach::exactly(holder.believer(), slot), Term::Variable(plan.variable));
        plan.reads.iter().filter(|read| read.for_performer(Some(who)).overlaps(&changed)).all(|read| {
            let concept = match slot.key {
                _ if read.subject == variable => slot.subject,
                Key::Concept(key) if read.key == variable => key,
                _ => return false,
            };
            self.roll.iter_mut().for_each(|roll| _ = roll.doubtful.insert(concept));
            true
        })
    }
}

impl System<'_> {
    /// One of the performer's beliefs has changed, or a fact that it has read.
    #[inline(always)]
    pub(super) fn tell_rosters(&mut self, who: ConceptId, holder: Holder, slot: Slot) {
        if self.performers[who.index()].rosters.is_some() {
            self.revise_rosters(who, holder, slot);
        }
    }

    #[inline(never)]
    fn revise_rosters(&mut self, who: ConceptId, holder: Holder, slot: Slot) {
        let plan = |frame| self.program.frame(frame).roster.as_ref();
        if let Some(rosters) = &mut self.performers[who.index()].rosters {
            rosters.retain_mut(|it| plan(it.frame).is_some_and(|plan| it.note(plan, who, holder, slot)));
        }
    }
}
