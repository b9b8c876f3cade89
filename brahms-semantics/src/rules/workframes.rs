//! The `Wf` family, `Pop_conc` and `Pop_nowork`: taking up, setting aside and ending workframes.

use std::cmp::Reverse;

use brahms_model::ir::{ActivityKey, ConceptId, EndCondition, Step, Value};
use brahms_model::program::Ranking;
use smallvec::SmallVec;

use super::{Open, Turn};
use crate::choice::FreeChoiceKind;
use crate::error::Result;
use crate::event::{Event, Phase};
use crate::state::{Instance, Progress, Status, Workframe};

impl<'p> Turn<'_, 'p> {
    /// `Wf_Suspend`: a candidate has a higher priority than the current workframe.
    #[inline(always)]
    pub(super) fn wf_suspend(&mut self, depth: usize) -> Result<bool> {
        let level = self.level(depth);
        let Some(above) = level.current.as_ref().and_then(|current| current.priority.checked_add(1)) else {
            return Ok(false);
        };
        if !level.set_aside.iter().any(|other| other.status != Status::Impasse && other.priority >= above) {
            self.find_starts(depth, self.frames(depth).1, above)?;
            if self.starts.is_empty() {
                return Ok(false);
            }
            self.starts_are_fresh = true;
        }
        self.set_aside(depth, Status::Suspended);
        self.leave_open(depth, Open::FromSelect);
        Ok(true)
    }

    /// `Wf_Select`: with no current workframe, the best candidate becomes current.
    #[inline(always)]
    pub(super) fn wf_select(&mut self, depth: usize) -> Result<bool> {
        if self.level(depth).current.is_some() { Ok(false) } else { self.take_candidate(depth) }
    }

    #[inline(always)]
    fn take_candidate(&mut self, depth: usize) -> Result<bool> {
        let waiting = self.level(depth).set_aside.iter().filter(|other| other.status != Status::Impasse);
        let best = waiting.map(|other| (other.priority, Reverse(other.status))).max();
        match best.map_or(Some(i64::MIN), |(priority, _)| priority.checked_add(1)) {
            _ if std::mem::take(&mut self.starts_are_fresh) => {}
            Some(at_least) => self.find_starts(depth, self.frames(depth).1, at_least)?,
            None => self.starts.clear(),
        }
        match best {
            _ if !self.starts.is_empty() => self.start(depth)?,
            Some((priority, Reverse(status))) => self.resume(depth, priority, status),
            None => return Ok(false),
        }
        self.leave_open(depth, Open::FromPop);
        Ok(true)
    }

    #[inline(always)]
    fn start(&mut self, depth: usize) -> Result<()> {
        let super::Start { instance, priority } = self.take_start(depth)?;
        let who = self.who;
        self.tell(|| Event::Workframe { who, instance: instance.clone(), depth, phase: Phase::Start });
        self.selected = Some(instance.frame);
        self.level_mut(depth).current = Some(Workframe {
            instance,
            priority,
            step: 0,
            status: Status::Current,
            watching: false,
            held_by: None,
            progress: None,
        });
        Ok(())
    }

    #[inline(always)]
    fn resume(&mut self, depth: usize, priority: i64, status: Status) {
        let set_aside = &self.level(depth).set_aside;
        let tied = || {
            (0..set_aside.len())
                .filter(|&it| (set_aside[it].priority, set_aside[it].status) == (priority, status))
        };
        let index = if set_aside.len() == 1 {
            0
        } else {
            let indexes: SmallVec<[usize; 2]> = tied().collect();
            let options: SmallVec<[Instance; 2]> =
                tied().map(|index| set_aside[index].instance.clone()).collect();
            indexes[self.choose(FreeChoiceKind::Tie, &options)]
        };
        let mut workframe = self.level_mut(depth).set_aside.remove(index);
        let (who, phase) = (self.who, Phase::Resume);
        workframe.status = Status::Current;
        self.selected = Some(workframe.instance.frame);
        self.tell(|| Event::Workframe { who, instance: workframe.instance.clone(), depth, phase });
        if let Some(progress) = &mut workframe.progress {
            self.tell_activity(who, progress, depth, phase);
            if progress.inner.is_none() {
                self.system.set_schedule(who, Some(std::mem::take(&mut progress.left)));
            }
        }
        self.level_mut(depth).current = Some(workframe);
    }

    /// Suspends the current workframe, or puts it in impasse, and suspends all that is inside it.
    #[inline(always)]
    pub(super) fn set_aside(&mut self, depth: usize, status: Status) {
        let Some(mut workframe) = self.level_mut(depth).current.take() else { return };
        self.halt(&mut workframe, depth, status);
        self.level_mut(depth).put_aside(workframe);
    }

    fn halt(&mut self, workframe: &mut Workframe, depth: usize, status: Status) {
        let who = self.who;
        let phase = if status == Status::Impasse { Phase::Impasse } else { Phase::Suspend };
        if let Some(progress) = &mut workframe.progress {
            if let Some(inner) = &mut progress.inner {
                inner.set_aside.iter_mut().for_each(stop_watching);
                if let Some(mut current) = inner.current.take() {
                    self.halt(&mut current, depth + 1, Status::Suspended);
                    inner.put_aside(current);
                }
            } else {
                progress.left = self.system.pause(who);
            }
            self.tell_activity(who, progress, depth, phase);
        }
        workframe.status = status;
        if status != Status::Impasse {
            stop_watching(workframe);
        }
        self.tell(|| Event::Workframe { who, instance: workframe.instance.clone(), depth, phase });
    }

    /// `Pop_conc`: the current workframe is at a conclude, a `delete` or its end.
    #[inline(always)]
    pub(super) fn pop_conc(&mut self, depth: usize) -> Result<bool> {
        let Some(current) = self.level(depth).current.as_ref().filter(|it| it.progress.is_none()) else {
            return Ok(false);
        };
        let (step, steps) = (current.step as usize, &self.program().frame(current.instance.frame).steps);
        if steps.get(step).is_some_and(|it| it.next_call == step) {
            return Ok(false);
        }
        self.go_on(depth, false).map(|()| true)
    }

    /// `Pop_nowork`: the innermost level is a `nowork` composite with no workframe under way.
    pub(super) fn pop_nowork(&mut self, depth: usize) -> Result<bool> {
        let caller = self.current(depth - 1).progress.as_ref();
        let composite = caller.and_then(|progress| self.model().activities[progress.activity].composite());
        if !self.level(depth).is_empty()
            || composite.is_none_or(|it| it.end_condition != EndCondition::Nowork)
        {
            return Ok(false);
        }
        self.leave_activity(depth - 1, Phase::End);
        self.go_on(depth - 1, false).map(|()| true)
    }

    /// Performs the steps up to the next activity, or with `to_the_end` skips every activity. If none is
    /// left, the workframe ends.
    #[inline(always)]
    pub(super) fn go_on(&mut self, depth: usize, to_the_end: bool) -> Result<()> {
        let current = self.current(depth);
        let (first, steps) = (current.step as usize, &self.program().frame(current.instance.frame).steps);
        let end = steps.get(first).filter(|_| !to_the_end).map_or(steps.len(), |step| step.next_call);
        if first < end {
            let instance = current.instance.clone();
            for (index, step) in (first..).zip(&self.model().frames[instance.frame].body[first..end]) {
                match step {
                    Step::Conclude(conclude) => self.conclude(&instance, index, conclude)?,
                    Step::Delete(concept, span) => self.delete(&instance, index, concept, *span)?,
                    Step::Call(_) => {}
                }
                if self.performer().is_deleted {
                    return Ok(());
                }
            }
        }
        if end < steps.len() {
            self.current_mut(depth).step = end as u32;
        } else {
            if self.events.is_some() {
                let (who, instance) = (self.who, self.current(depth).instance.clone());
                self.tell(|| Event::Workframe { who, instance, depth, phase: Phase::End });
            }
            self.level_mut(depth).current = None;
        }
        Ok(())
    }

    /// Moves the current workframe past the activity that it is at, which ends in `phase` if it has begun.
    #[inline(always)]
    pub(super) fn leave_activity(&mut self, depth: usize, phase: Phase) {
        let (who, is_heard) = (self.who, self.events.is_some());
        let current = self.current_mut(depth);
        current.step += 1;
        if current.progress.is_none() {
            return;
        }
        match current.progress.take_if(|_| is_heard) {
            Some(progress) => {
                self.tell_inner_dropped(who, &progress, depth);
                self.tell_activity(who, &progress, depth, phase);
            }
            None => current.progress = None,
        }
        self.system.set_schedule(who, None);
        self.system.finished_activities += u64::from(phase == Phase::End);
    }

    /// Tells that a workframe is dropped, with all that is inside it.
    pub(super) fn tell_dropped(&mut self, who: ConceptId, workframe: &Workframe, depth: usize) {
        if let Some(progress) = &workframe.progress {
            self.tell_inner_dropped(who, progress, depth);
            self.tell_activity(who, progress, depth, Phase::Abort);
        }
        self.tell(|| Event::Workframe {
            who,
            instance: workframe.instance.clone(),
            depth,
            phase: Phase::Abort,
        });
    }

    fn tell_inner_dropped(&mut self, who: ConceptId, progress: &Progress, depth: usize) {
        for inner in progress.inner.iter().flat_map(|level| level.under_way()) {
            self.tell_dropped(who, inner, depth + 1);
        }
    }

    #[inline(always)]
    pub(super) fn tell_activity(&mut self, who: ConceptId, progress: &Progress, depth: usize, phase: Phase) {
        self.tell_call(who, progress.activity, &progress.arguments, depth, phase);
    }

    #[inline(always)]
    pub(super) fn tell_call(
        &mut self,
        who: ConceptId,
        activity: ActivityKey,
        all: &[Option<Value>],
        depth: usize,
        phase: Phase,
    ) {
        let model = self.model();
        self.tell(|| {
            let arguments = all[..model.activities[activity].parameters.len()].to_vec();
            Event::Activity { who, activity, arguments, depth, phase }
        });
    }

    /// The thoughtframes and the workframes of a level.
    #[inline(always)]
    pub(super) fn frames(&self, depth: usize) -> (&'p Ranking, &'p Ranking) {
        match depth.checked_sub(1) {
            None => (&self.performer().frames.thoughtframes, &self.performer().frames.workframes),
            Some(outer) => self.inner_frames(outer),
        }
    }

    fn inner_frames(&self, outer: usize) -> (&'p Ranking, &'p Ranking) {
        let caller = self.current(outer).progress.as_ref();
        let composite = caller.and_then(|progress| self.model().activities[progress.activity].composite());
        let frames = self.program().frames_of(composite.map(|composite| composite.behaviour));
        (&frames.thoughtframes, &frames.workframes)
    }
}

pub(super) fn stop_watching(workframe: &mut Workframe) {
    workframe.watching = false;
    if let Some(progress) = &mut workframe.progress {
        progress.watching = false;
    }
}
