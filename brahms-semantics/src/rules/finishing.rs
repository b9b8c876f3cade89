//! The rules that close a think turn, and those of a finish turn. Both go by the kind of activity.

use brahms_model::ir::{ActivityKind, ConceptId};

use super::Turn;
use crate::error::Result;
use crate::event::{Phase, Rule};
use crate::state::System;

impl<'p> System<'p> {
    /// The rule that closes the performer's think turn. None changes anything, since the scheduler has had the
    /// finishing time ever since the activity began or resumed.
    pub fn closing_rule(&self, who: ConceptId) -> Rule {
        let activity = self.running_activity(who).map(|(_, activity)| activity);
        let fired =
            [set_idle, pop_pasend, pop_masend, pop_casend].into_iter().find_map(|rule| rule(activity));
        fired.expect("one of them applies to each kind")
    }

    /// The activity that the performer is in, with its depth, unless that is only a composite.
    #[inline(always)]
    fn running_activity(&self, who: ConceptId) -> Option<(usize, &'p ActivityKind)> {
        let (mut depth, mut progress) = (0, self.performer(who).work.current.as_ref()?.progress.as_ref()?);
        while let Some(inner) = &progress.inner {
            (depth, progress) = (depth + 1, inner.current.as_ref()?.progress.as_ref()?);
        }
        Some((depth, &self.model().activities[progress.activity].kind))
    }
}

/// `Set_Idle`: the performer is in no activity.
fn set_idle(activity: Option<&ActivityKind>) -> Option<Rule> {
    activity.is_none().then_some(Rule::SetIdle)
}

/// `Pop_PASend`: it is in one that is neither a move nor a communication.
fn pop_pasend(activity: Option<&ActivityKind>) -> Option<Rule> {
    activity.is_some_and(|it| !is_move(it) && !is_communication(it)).then_some(Rule::PopPaSend)
}

/// `Pop_MASend`: it is in a move.
fn pop_masend(activity: Option<&ActivityKind>) -> Option<Rule> {
    activity.is_some_and(is_move).then_some(Rule::PopMaSend)
}

/// `Pop_CASend`: it is in a communication.
fn pop_casend(activity: Option<&ActivityKind>) -> Option<Rule> {
    activity.is_some_and(is_communication).then_some(Rule::PopCaSend)
}

fn is_move(activity: &ActivityKind) -> bool {
    matches!(activity, ActivityKind::Move { .. })
}

fn is_communication(activity: &ActivityKind) -> bool {
    matches!(activity, ActivityKind::Communicate { .. } | ActivityKind::Broadcast { .. })
}

impl Turn<'_, '_> {
    /// Fires the rule of a finish turn.
    #[inline(always)]
    pub(super) fn finishing_rule(&mut self) -> Result<Option<Rule>> {
        match self.system.running_activity(self.who) {
            None => Ok(None),
            // With the depth known, the usual case compiles to much less.
            Some((0, activity)) => self.finishing_rule_at(0, activity).map(Some),
            Some((depth, activity)) => self.finishing_rule_at(depth, activity).map(Some),
        }
    }

    #[inline(always)]
    fn finishing_rule_at(&mut self, depth: usize, activity: &ActivityKind) -> Result<Rule> {
        match activity {
            _ if is_move(activity) => self.pop_ma(depth),
            _ if is_communication(activity) => self.pop_ca(depth),
            _ => self.pop_pa(depth, activity),
        }
    }

    /// `Pop_PA`: any other activity has come to a finishing time. A `primitive_activity` has no effect.
    #[inline(always)]
    fn pop_pa(&mut self, depth: usize, activity: &ActivityKind) -> Result<Rule> {
        self.finish_activity(depth, !matches!(activity, ActivityKind::Primitive)).map(|()| Rule::PopPa)
    }

    /// `Pop_MA`: a move has, and the performer arrives.
    fn pop_ma(&mut self, depth: usize) -> Result<Rule> {
        self.finish_activity(depth, true).map(|()| Rule::PopMa)
    }

    /// `Pop_CA`: a communication has, and its beliefs travel unless they did at its start.
    #[inline(always)]
    fn pop_ca(&mut self, depth: usize) -> Result<Rule> {
        self.finish_activity(depth, true).map(|()| Rule::PopCa)
    }

    #[inline(always)]
    fn finish_activity(&mut self, depth: usize, has_effect: bool) -> Result<()> {
        if let Some(marks) =
            self.current(depth).progress.as_ref().and_then(|progress| progress.marks.as_deref())
            && !self.det_look(depth, &marks.clone())?
        {
            return Ok(());
        }
        if has_effect && let Some(call) = self.call_at(depth) {
            self.apply(depth, call, Phase::End)?;
        }
        self.leave_activity(depth, Phase::End);
        self.go_on(depth, false)
    }
}
