//! The `Tf` family.

use brahms_model::ir::Step;

use super::Turn;
use crate::error::Result;
use crate::event::Event;
use crate::state::Instance;

impl Turn<'_, '_> {
    /// `Tf_Select`: runs one eligible thoughtframe instance of the highest priority.
    #[inline(always)]
    pub(super) fn tf_select(&mut self, depth: usize) -> Result<bool> {
        let thoughtframes = self.frames(depth).0;
        if thoughtframes.frames.is_empty() {
            return Ok(false);
        }
        self.find_starts(depth, thoughtframes, i64::MIN)?;
        if self.starts.is_empty() { Ok(false) } else { self.run_thoughtframe(depth) }
    }

    #[inline(never)]
    fn run_thoughtframe(&mut self, depth: usize) -> Result<bool> {
        let instance = self.take_start(depth)?.instance;
        let who = self.who;
        self.tell(|| Event::Thoughtframe { who, instance: instance.clone() });
        self.selected = Some(instance.frame);
        self.pop_tfconc(&instance).map(|()| true)
    }

    /// `Pop_Tfconc`: performs all its concludes.
    fn pop_tfconc(&mut self, instance: &Instance) -> Result<()> {
        for (index, step) in self.model().frames[instance.frame].body.iter().enumerate() {
            if let Step::Conclude(conclude) = step {
                self.conclude(instance, index, conclude)?;
            }
        }
        Ok(())
    }
}
