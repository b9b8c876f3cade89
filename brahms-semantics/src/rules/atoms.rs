//! The truth of a property's atoms in one state.

use brahms_model::ir::{Atom, ConceptId, Time};

use super::scope::Scope;
use crate::error::Result;
use crate::state::{Holder, System};

/// What a property sees that is not in the system itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub time: Time,
    pub settled: bool,
    pub finished: bool,
}

impl System<'_> {
    /// It fails where the atom's arithmetic does.
    pub fn is_true(&self, atom: &Atom, standing: Standing) -> Result<bool> {
        Ok(match atom {
            Atom::Believes(who, test) => Scope::new(self, *who, Holder::Beliefs(*who)).test(test)?,
            Atom::Fact(test) => Scope::new(self, ConceptId(0), Holder::Facts).test(test)?,
            Atom::Does(who, name) => {
                self.work_of(*who).active().filter_map(|level| level.current.as_ref()).any(|workframe| {
                    let model = self.model();
                    model.frames[workframe.instance.frame].name == *name
                        || workframe
                            .progress
                            .as_ref()
                            .is_some_and(|it| model.activities[it.activity].name == *name)
                })
            }
            Atom::Idle(who) => self.work_of(*who).current.is_none(),
            Atom::Time(comparison, time) => comparison.accepts(standing.time.cmp(time)),
            Atom::Settled => standing.settled,
            Atom::Finished => standing.finished,
            Atom::Proposition(_) => false,
        })
    }
}
