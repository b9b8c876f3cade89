//! Asking for memory before it is needed. Turns come in a random order, so the processor cannot guess.

use brahms_model::ir::{ConceptId, Value};

use super::{Performer, System};

/// So many cache lines from there on, which need not hold anything.
#[inline(always)]
pub(crate) fn prefetch<T>(start: *const T, lines: usize) {
    for line in 0..lines {
        branches::prefetch_read_data::<_, 0>(start.wrapping_byte_add(64 * line));
    }
}

impl<'p> System<'p> {
    /// For two performers whose turns are ever nearer: itself, and then its beliefs.
    #[inline(always)]
    pub(crate) fn fetch_own(&self, far: ConceptId, nearer: ConceptId) {
        prefetch(self.performers.as_ptr().wrapping_add(far.index()), size_of::<Performer>().div_ceil(64) + 1);
        self.performer(nearer).beliefs.prefetch();
    }

    /// For three: its finishing time, what else it points to, and what that does.
    #[inline(always)]
    pub(crate) fn fetch_rest(&self, [far, nearer, near]: [ConceptId; 3], is_finishing: bool) {
        self.fetch_schedule(far);
        let work = &self.performer(nearer).work;
        if !is_finishing {
            // It may be about to resume, or to suspend.
            if work.current.as_ref().map_or(!work.set_aside.is_empty(), |it| it.progress.is_some()) {
                prefetch(work.set_aside.as_ptr(), 3);
            }
            return;
        }
        if let Some(partner) = self.partner(nearer) {
            prefetch(&partner.beliefs, 1);
            prefetch(&partner.stage, 1);
        }
        if let Some(partner) = self.partner(near) {
            partner.beliefs.prefetch();
        }
    }

    #[inline(always)]
    fn fetch_schedule(&self, who: ConceptId) {
        // An entry may lie across two lines.
        let entry = self.schedule.as_ptr().wrapping_add(who.index());
        prefetch(entry, 1);
        prefetch(entry.wrapping_add(1).wrapping_byte_sub(1), 1);
    }

    /// The first argument of an activity is the likeliest to be affected by its end.
    #[inline(always)]
    fn partner(&self, who: ConceptId) -> Option<&Performer<'p>> {
        let progress = self.performer(who).work.current.as_ref()?.progress.as_ref()?;
        let Some(Value::Concept(partner)) = progress.arguments.first()? else { return None };
        self.performers.get(partner.index())
    }
}
