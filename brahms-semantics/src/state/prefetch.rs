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
    /// For three performers whose turns are ever nearer: itself, then what it points to, and then what that does.
    #[inline(always)]
    pub(crate) fn fetch_ahead(&self, [far, nearer, near]: [ConceptId; 3], is_finishing: bool) {
        prefetch(self.performer(far), size_of::<Performer>() / 64);
        prefetch(self.schedule.as_ptr().wrapping_add(far.index()), 1);
        self.performer(nearer).beliefs.prefetch();
        if !is_finishing {
            return prefetch(self.performer(nearer).work.set_aside.as_ptr(), 3);
        }
        if let Some(partner) = self.partner(nearer) {
            prefetch(&partner.beliefs, 1);
            prefetch(&partner.stage, 1);
        }
        if let Some(partner) = self.partner(near) {
            partner.beliefs.prefetch();
        }
    }

    /// The first argument of an activity is the likeliest to be affected by its end.
    #[inline(always)]
    fn partner(&self, who: ConceptId) -> Option<&Performer<'p>> {
        let progress = self.performer(who).work.current.as_ref()?.progress.as_ref()?;
        let Some(Value::Concept(partner)) = progress.arguments.first()? else { return None };
        self.performers.get(partner.index())
    }
}
