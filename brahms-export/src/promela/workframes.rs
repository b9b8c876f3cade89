//! What each rule does to an instance.

use std::collections::BTreeSet;

use brahms_model::ir::{Action, Frame, Step};

use super::code::Code;
use super::instances::{Instance, Level, Status, calls};
use super::selection::Fresh;
use super::translator::Translator;
use super::turn::Deed;

impl Translator<'_> {
    /// The labelled code of everything that can happen to an instance.
    pub fn deeds(&mut self, fresh: &Fresh) {
        let instance = fresh.instance;
        let frame = &self.model.frames[instance.frame];
        self.place = Some(frame.span);
        self.note(format!("-------- {} --------", instance.title));
        self.deed(instance, Deed::Start, |this| {
            this.bind_choice(fresh);
            if frame.repeat {
                // Spin does not see a cycle inside an atomic block, and each cycle of rules passes here.
                this.set_flag(&Code::name("must_pause"), true);
            }
            if instance.progress.is_some() {
                this.set_status(instance, Status::Current);
            } else {
                this.perform(instance, &frame.body);
                this.unbind(instance);
            }
        });
        if instance.progress.is_none() {
            return;
        }
        self.deed(instance, Deed::Resume, |this| this.set_status(instance, Status::Current));
        self.detectable_deeds(instance, frame);
        if !matches!(frame.body.first(), Some(Step::Call(_))) {
            self.deed(instance, Deed::GoOn(0), |this| this.go_on(instance, frame, 0));
        }
        for (step, call) in calls(frame) {
            self.place = Some(call.span);
            self.note(self.request.sources.snippet(call.span));
            self.deed(instance, Deed::Begin(step), |this| this.begin(instance, step, call));
            let finish = self.label_of(instance, Deed::Finish(step));
            self.label(&finish);
            self.finish(instance, step, call);
            self.deed(instance, Deed::GoOn(step + 1), |this| {
                this.leave_activity(instance);
                this.go_on(instance, frame, step + 1);
            });
        }
    }

    fn deed(&mut self, instance: &Instance, deed: Deed, body: impl FnOnce(&mut Self)) {
        let label = self.label_of(instance, deed);
        self.label(&label);
        body(self);
        self.goto("fired");
    }

    fn detectable_deeds(&mut self, instance: &Instance, frame: &Frame) {
        let watchers = self.watchers_of(instance);
        if watchers.is_empty() {
            return;
        }
        self.deed(instance, Deed::Watch, |this| {
            for watcher in &watchers {
                this.when(&(watcher.counts() & !&watcher.watching), |this| {
                    this.look(&watcher.scope, watcher.detectable)
                });
            }
            for watcher in &watchers {
                this.when(&watcher.counts(), |this| this.set_flag(&watcher.watching, true));
            }
        });
        let actions =
            BTreeSet::from_iter(watchers.iter().map(|it| self.model.detectables[it.detectable].action));
        for action in actions.into_iter().filter(|&action| action != Action::Continue) {
            self.deed(instance, Deed::Act(action), |this| this.act(instance, frame, action));
        }
        if instance.progress().can_impasse {
            self.deed(instance, Deed::Release, |this| {
                this.set_status(instance, Status::Released);
                this.stop_watching(instance);
                this.forget_holding(instance);
                this.set_flag(&Code::name("must_pause"), true);
            });
        }
    }

    fn act(&mut self, instance: &Instance, frame: &Frame, action: Action) {
        match action {
            Action::Abort => self.drop_workframe(instance),
            Action::Impasse => {
                self.suspend_inside(instance);
                self.set_status(instance, Status::Impasse);
            }
            Action::Complete => {
                self.leave_activity(instance);
                let first_call = calls(frame).next().map_or(frame.body.len(), |(step, _)| step);
                for index in first_call..frame.body.len() {
                    let ahead = instance.progress().step.below(&Code::number(index as i64));
                    self.when(&ahead, |this| this.perform(instance, &frame.body[index..=index]));
                }
                self.end_workframe(instance);
            }
            Action::EndActivity => {
                for (step, _) in calls(frame) {
                    let label = self.label_of(instance, Deed::GoOn(step + 1));
                    self.when(&instance.at(step), |this| this.goto(&label));
                }
            }
            Action::Continue => {}
        }
    }

    fn go_on(&mut self, instance: &Instance, frame: &Frame, first: usize) {
        let next_call = calls(frame).map(|(step, _)| step).find(|&step| step >= first);
        self.perform(instance, &frame.body[first..next_call.unwrap_or(frame.body.len())]);
        match next_call {
            Some(step) => self.set_to(&instance.progress().step, step as i64),
            None => self.end_workframe(instance),
        }
    }

    /// Performs steps, but for their activities.
    fn perform(&mut self, instance: &Instance, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Conclude(conclude) => self.conclude(&instance.scope, conclude),
                Step::Delete(_, span) => {
                    self.refuse("`delete`", *span, "the concepts of a Promela model are fixed")
                }
                Step::Call(_) => {}
            }
        }
    }

    pub fn suspend_current(&mut self, level: &Level) {
        let label = self.variables.part(&level.name, "Suspend");
        self.label(&label);
        for instance in &level.work {
            self.when(&instance.is(Status::Current), |this| {
                this.suspend_inside(instance);
                this.set_status(instance, Status::Suspended);
                this.stop_watching(instance);
            });
        }
        self.goto("fired");
    }

    fn suspend_inside(&mut self, instance: &Instance) {
        for inner in instance.inner.values().flat_map(Level::all_work) {
            self.when(&inner.is(Status::Current), |this| this.set_status(inner, Status::Suspended));
            self.stop_watching(inner);
        }
    }

    fn stop_watching(&mut self, instance: &Instance) {
        let mut flags: Vec<Code> =
            self.watchers_of(instance).into_iter().map(|watcher| watcher.watching).collect();
        flags.dedup();
        flags.iter().for_each(|flag| self.set_flag(flag, false));
    }

    fn set_status(&mut self, instance: &Instance, status: Status) {
        self.set(&instance.progress().status, &Code::name(status.name()));
    }

    fn drop_workframe(&mut self, instance: &Instance) {
        self.leave_activity(instance);
        self.end_workframe(instance);
    }

    /// Every variable goes back to 0, so that equal situations are equal states.
    fn end_workframe(&mut self, instance: &Instance) {
        self.set_status(instance, Status::Inactive);
        self.set_to(&instance.progress().step, 0);
        self.stop_watching(instance);
        self.unbind(instance);
    }

    /// Makes its activity count as not begun, and drops all that is inside it.
    pub fn leave_activity(&mut self, instance: &Instance) {
        self.clear_activity(instance);
        self.forget_holding(instance);
        // The detectables that composites lend come after its own, and share a flag.
        if let Some(watcher) =
            self.watchers_of(instance).get(self.model.frames[instance.frame].detectables.len())
        {
            self.set_flag(&watcher.watching, false);
        }
        for level in instance.inner.values() {
            level.work.iter().for_each(|inner| self.drop_workframe(inner));
            for inner in level.work.iter().chain(&level.thoughts).filter(|inner| !inner.started.is_false()) {
                self.set_flag(&inner.started, false);
            }
        }
    }
}
