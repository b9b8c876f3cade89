//! The rules of a turn. Each is a function of the same name, and a family shares a file.

mod activities;
mod arithmetic;
mod atoms;
mod concludes;
mod creation;
mod detectables;
mod external;
mod fields;
mod finishing;
mod guard;
mod instances;
mod library;
mod movement;
mod pattern;
mod rosters;
mod scope;
mod thoughtframes;
mod transfer;
mod workframes;

pub use atoms::Standing;
pub use guard::Solver;
pub use instances::{Start, eligible, identity};
pub use scope::Scope;

use brahms_model::ir::{ConceptId, Model};
use brahms_model::program::Program;

use crate::choice::Chooser;
use crate::error::Result;
use crate::event::{Event, Rule};
use crate::state::{Level, Performer, Stage, System, Workframe};

/// Fires the rules of one performer.
///
/// After an error the system is left part of the way through the rule, and must not run on.
pub struct Turn<'t, 'p> {
    pub(crate) system: &'t mut System<'p>,
    pub(crate) who: ConceptId,
    chooser: &'t mut dyn Chooser,
    pub(crate) events: Option<&'t mut Vec<Event>>,
    /// Whether the chooser has been asked anything.
    pub(crate) branched: bool,
    /// The frame that the last `Tf_Select` or `Wf_Select` took up.
    pub(crate) selected: Option<brahms_model::ir::FrameKey>,
    starts: &'t mut Vec<Start>,
    /// Set by a `Wf_Suspend` that leaves in `starts` what the `Wf_Select` after it needs.
    starts_are_fresh: bool,
    open: Open,
}

/// The rules that may fire next. Where there is one level and no detectable, a rule knows which it cannot have enabled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Open {
    All,
    /// After `Wf_Suspend`, which changes no belief and leaves nothing to suspend.
    FromSelect,
    /// After `Wf_Select`, which changes no belief and takes the best candidate.
    FromPop,
    /// After a `Pop_begin` that has no effect at the start.
    None,
}

impl<'t, 'p> Turn<'t, 'p> {
    /// What the rules do is added to `events`, if given. `starts` is lent only for its room.
    pub fn new(
        system: &'t mut System<'p>,
        who: ConceptId,
        chooser: &'t mut dyn Chooser,
        events: Option<&'t mut Vec<Event>>,
        starts: &'t mut Vec<Start>,
    ) -> Self {
        system.performers[who.index()].stage = Stage::Acting;
        Self {
            system,
            who,
            chooser,
            events,
            branched: false,
            selected: None,
            starts,
            starts_are_fresh: false,
            open: Open::All,
        }
    }

    /// Fires the first rule of a think turn that can fire. `None` ends the turn.
    #[inline(always)]
    pub fn think(&mut self) -> Result<Option<Rule>> {
        let rule = self.first_rule().map_err(|error| error.in_turn_of(self.who))?;
        if rule.is_none() {
            self.end();
        }
        Ok(rule)
    }

    /// Takes a whole finish turn. `None` if the performer has been deleted since it fell due.
    #[inline(always)]
    pub fn finish(&mut self) -> Result<Option<Rule>> {
        let rule = self.finishing_rule().map_err(|error| error.in_turn_of(self.who))?;
        self.end();
        self.system.rouse(self.who);
        Ok(rule)
    }

    #[inline(always)]
    fn first_rule(&mut self) -> Result<Option<Rule>> {
        let (open, performer) = (std::mem::replace(&mut self.open, Open::All), self.performer());
        // With the number of levels known, the usual case compiles to a few tests.
        match performer.work.inner() {
            _ if open == Open::None || performer.is_deleted => Ok(None),
            None if !performer.frames.detects => self.first_rule_on(1, false, open),
            _ => self.first_rule_on_any(),
        }
    }

    #[inline(never)]
    fn first_rule_on_any(&mut self) -> Result<Option<Rule>> {
        self.first_rule_on(self.performer().work.active().count(), self.performer().frames.detects, Open::All)
    }

    #[inline(always)]
    fn first_rule_on(&mut self, levels: usize, detects: bool, open: Open) -> Result<Option<Rule>> {
        // Each rule is tried on every level, outermost first, before the next rule is.
        macro_rules! fire {
            ($rule:expr, $function:ident) => {
                for depth in 0..levels {
                    if self.$function(depth)? {
                        return Ok(Some($rule));
                    }
                }
            };
        }
        if open == Open::All {
            fire!(Rule::TfSelect, tf_select);
        }
        if detects {
            fire!(Rule::DetAbort, det_abort);
            fire!(Rule::DetImpasse, det_impasse);
            fire!(Rule::DetComplete, det_complete);
            fire!(Rule::DetEnd, det_end);
            fire!(Rule::DetRelease, det_release);
        }
        if open == Open::All {
            fire!(Rule::WfSuspend, wf_suspend);
        }
        if open <= Open::FromSelect {
            fire!(Rule::WfSelect, wf_select);
        }
        fire!(Rule::PopConc, pop_conc);
        if detects {
            fire!(Rule::DetWatch, det_watch);
        }
        fire!(Rule::PopBegin, pop_begin);
        Ok((levels > 1 && self.pop_nowork(levels - 1)?).then_some(Rule::PopNowork))
    }

    /// For a rule that has fired at this depth, and cannot have enabled any before these.
    #[inline(always)]
    fn leave_open(&mut self, depth: usize, open: Open) {
        if depth == 0 && !self.performer().frames.detects {
            self.open = open;
        }
    }

    fn end(&mut self) {
        self.performer_mut().stage = Stage::Waiting;
    }

    fn program(&self) -> &'p Program {
        self.system.program()
    }

    fn model(&self) -> &'p Model {
        self.system.model()
    }

    fn performer(&self) -> &Performer<'p> {
        self.system.performer(self.who)
    }

    fn performer_mut(&mut self) -> &mut Performer<'p> {
        &mut self.system.performers[self.who.index()]
    }

    #[inline(always)]
    fn level(&self, depth: usize) -> &Level {
        level(self.system, self.who, depth)
    }

    fn level_mut(&mut self, depth: usize) -> &mut Level {
        (0..depth).fold(&mut self.performer_mut().work, |level, _| {
            let progress = level.current.as_mut().and_then(|workframe| workframe.progress.as_mut());
            progress.and_then(|progress| progress.inner.as_deref_mut()).expect("the level is open")
        })
    }

    fn current(&self, depth: usize) -> &Workframe {
        self.level(depth).current.as_ref().expect("the level has a current workframe")
    }

    fn current_mut(&mut self, depth: usize) -> &mut Workframe {
        self.level_mut(depth).current.as_mut().expect("the level has a current workframe")
    }

    #[inline(always)]
    fn tell(&mut self, event: impl FnOnce() -> Event) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }
}

fn level<'s>(system: &'s System, who: ConceptId, depth: usize) -> &'s Level {
    (0..depth).fold(&system.performer(who).work, |level, _| level.inner().expect("the level is open"))
}
