//! The `Det` family: watching, noticing, and the actions of detectables.

use brahms_model::ir::{Action, ConceptId, DetectableKey, Expr, Model, Slot, Step, Time, Value};
use smallvec::SmallVec;

use super::Turn;
use super::scope::Scope;
use super::workframes::stop_watching;
use crate::choice::{Draw, DrawKind};
use crate::error::Result;
use crate::event::{Cause, Event, Phase};
use crate::state::{Holder, Marks, Status, System, Window, Workframe};

/// A fact that a detectable is about to notice, with the odds that it will.
type Sighting = (DetectableKey, Slot, Value, f64);

impl Turn<'_, '_> {
    /// `Det_abort`: drops the current workframe.
    pub(super) fn det_abort(&mut self, depth: usize) -> Result<bool> {
        self.act_if_one_holds(depth, Action::Abort)
    }

    /// `Det_impasse`: sets the current workframe aside.
    pub(super) fn det_impasse(&mut self, depth: usize) -> Result<bool> {
        self.act_if_one_holds(depth, Action::Impasse)
    }

    /// `Det_complete`: ends the current workframe, with its concludes but not its activities.
    pub(super) fn det_complete(&mut self, depth: usize) -> Result<bool> {
        self.act_if_one_holds(depth, Action::Complete)
    }

    /// `Det_end`: drops the activity that the current workframe is at.
    pub(super) fn det_end(&mut self, depth: usize) -> Result<bool> {
        self.act_if_one_holds(depth, Action::EndActivity)
    }

    /// Takes the action if a live detectable of the current workframe has it, and holds.
    fn act_if_one_holds(&mut self, depth: usize, action: Action) -> Result<bool> {
        let Some(current) = &self.level(depth).current else { return Ok(false) };
        let model = self.model();
        let mut holding = None;
        for (key, _) in
            watched(model, current).filter(|&(key, live)| live && model.detectables[key].action == action)
        {
            if scope_of(self.system, self.who, current).holds(key)? {
                holding = Some(key);
                break;
            }
        }
        holding.map_or(Ok(false), |detectable| self.act(depth, detectable).map(|()| true))
    }

    fn act(&mut self, depth: usize, detectable: DetectableKey) -> Result<()> {
        let who = self.who;
        self.tell(|| Event::Detect { who, detectable });
        match self.model().detectables[detectable].action {
            Action::Abort => {
                if let Some(dropped) = self.level_mut(depth).current.take() {
                    self.system.set_schedule(who, None);
                    self.tell_dropped(who, &dropped, depth);
                }
            }
            Action::Impasse => self.set_aside(depth, Status::Impasse),
            action @ (Action::Complete | Action::EndActivity) => {
                self.leave_activity(depth, Phase::Abort);
                self.go_on(depth, action == Action::Complete)?;
            }
            Action::Continue => {}
        }
        Ok(())
    }

    /// `Det_release`: no `impasse` detectable of a workframe in impasse holds.
    pub(super) fn det_release(&mut self, depth: usize) -> Result<bool> {
        let model = self.model();
        'workframes: for (index, workframe) in self.level(depth).set_aside.iter().enumerate() {
            if workframe.status != Status::Impasse || must_watch(model, workframe) {
                continue;
            }
            for (detectable, _) in watched(model, workframe) {
                if scope_of(self.system, self.who, workframe).holds(detectable)? {
                    continue 'workframes;
                }
            }
            let workframe = &mut self.level_mut(depth).set_aside[index];
            workframe.status = Status::Released;
            stop_watching(workframe);
            workframe.held_by = None;
            return Ok(true);
        }
        Ok(false)
    }

    /// `Det_watch`: a workframe that is at an activity has detectables that are not live. That is the current
    /// one, or one in impasse whose caller has resumed.
    pub(super) fn det_watch(&mut self, depth: usize) -> Result<bool> {
        let model = self.model();
        let level = self.level(depth);
        let Some((index, workframe)) = level.under_way().enumerate().find(|(_, it)| must_watch(model, it))
        else {
            return Ok(false);
        };
        let keys: SmallVec<[_; 4]> =
            watched(model, workframe).filter(|(_, live)| !live).map(|(key, _)| key).collect();
        for key in keys {
            self.watch(depth, index, key)?;
        }
        let level = self.level_mut(depth);
        if let Some(workframe) = level.current.iter_mut().chain(&mut level.set_aside).nth(index) {
            start_watching(model, workframe);
        }
        Ok(true)
    }

    /// One detectable, of the level's workframe under way at `index`, notices all the facts that it matches.
    fn watch(&mut self, depth: usize, index: usize, key: DetectableKey) -> Result<()> {
        let (who, program) = (self.who, self.program());
        let Some(workframe) = self.level(depth).under_way().nth(index) else { return Ok(()) };
        let scope = scope_of(self.system, who, workframe);
        let mut sightings = SmallVec::<[Sighting; 2]>::new();
        let mut subjects = SmallVec::<[_; 2]>::new();
        for pattern in &program.detectable(key).noticed {
            let earlier = sightings.len();
            for (slot, value) in scope.matching(Holder::Facts, pattern, true)? {
                if sightings[..earlier].iter().all(|sighting| sighting.1 != slot) {
                    sightings.push((key, slot, value, odds_of_noticing(&scope, key)?));
                }
            }
            let is_fixed = !matches!(pattern.subject, Expr::Slot(_));
            subjects.push((scope.concept(&pattern.subject)?.filter(|_| is_fixed), pattern.attribute));
        }
        subjects
            .into_iter()
            .for_each(|(subject, attribute)| self.system.add_watcher(who, subject, attribute));
        self.notice(who, &sightings);
        Ok(())
    }

    /// `Det_notice`: every live detectable that matches a fact just written notices it.
    pub(super) fn det_notice(&mut self, slot: Slot, value: Value) -> Result<()> {
        let program = self.program();
        for watcher in self.system.possible_watchers(slot) {
            let mut sightings = SmallVec::<[Sighting; 2]>::new();
            let mut still_watches = false;
            for workframe in self.system.work_of(watcher).active().flat_map(|level| level.under_way()) {
                let scope = scope_of(self.system, watcher, workframe);
                for (key, _) in watched(program.model(), workframe).filter(|&(_, live)| live) {
                    for pattern in
                        program.detectable(key).noticed.iter().filter(|it| it.attribute == slot.attribute)
                    {
                        still_watches = true;
                        if scope.unify(pattern, slot, true)?.is_some() {
                            sightings.push((key, slot, value, odds_of_noticing(&scope, key)?));
                            break;
                        }
                    }
                }
            }
            if !still_watches {
                self.system.remove_watcher(watcher, slot);
            }
            self.notice(watcher, &sightings);
        }
        Ok(())
    }

    fn notice(&mut self, who: ConceptId, sightings: &[Sighting]) {
        for &(detectable, slot, value, odds) in sightings {
            let span = self.model().detectables[detectable].span;
            if self.draw(Draw { who, kind: DrawKind::Notice(detectable), slot, odds, span }) {
                self.tell(|| Event::Notice { who, detectable, slot, value });
                self.write_belief(who, slot, Some(value), Cause::Notice(detectable));
            }
        }
    }

    /// The first moment at which the current workframe's `when(N)` detectables look at an activity.
    pub(super) fn first_mark(&self, depth: usize, duration: Window) -> Marks {
        Marks { duration, next: self.marks(depth).map(|(_, mark)| mark).min().unwrap_or(100), looked: false }
    }

    /// The least duration from which looks at different percentages all come at different seconds.
    pub(super) fn marks_apart_from(&self, depth: usize) -> Time {
        let marks = || self.marks(depth).map(|(_, mark)| mark).chain([0, 100]);
        let gaps = marks().flat_map(|one| marks().map(move |other| one.abs_diff(other)));
        100_u8.div_ceil(gaps.filter(|&gap| gap > 0).min().unwrap_or(100)).into()
    }

    /// `Det_look`: the part of a finish turn in which `when(N)` detectables look. Says whether the activity finishes.
    pub(super) fn det_look(&mut self, depth: usize, marks: &Marks) -> Result<bool> {
        let model = self.model();
        let seconds = |mark| Marks::seconds(marks.duration.latest, mark);
        let due =
            self.marks(depth).filter(|&(_, mark)| seconds(mark) == seconds(marks.next) && !marks.looked);
        let due: Vec<DetectableKey> = due.map(|(key, _)| key).collect();
        due.iter().try_for_each(|&key| self.watch(depth, 0, key))?;
        let mut holding = Vec::new();
        for key in due.into_iter().filter(|&key| model.detectables[key].action != Action::Continue) {
            if scope_of(self.system, self.who, self.current(depth)).holds(key)? {
                holding.push(key);
            }
        }
        let acting = holding.iter().copied().min_by_key(|&key| model.detectables[key].action);
        if acting.is_none() && marks.next == 100 {
            return Ok(true);
        }
        let later =
            self.marks(depth).map(|(_, mark)| mark).filter(|&mark| seconds(mark) > seconds(marks.next));
        let next = later.min().unwrap_or(100);
        let later = Marks { next, looked: next == marks.next, ..*marks };
        holding.retain(|&key| model.detectables[key].action == Action::Impasse);
        self.system.set_schedule(self.who, Some(later.left_after(marks.next)));
        let current = self.current_mut(depth);
        // What causes an impasse stays live, and it has just noticed.
        current.watching |= !holding.is_empty();
        current.held_by = (!holding.is_empty()).then(|| holding.into());
        if let Some(progress) = &mut current.progress {
            progress.marks = Some(Box::new(later));
        }
        acting.map_or(Ok(()), |detectable| self.act(depth, detectable)).map(|()| false)
    }

    /// Each `when(N)` detectable of the current workframe, with its N.
    fn marks(&self, depth: usize) -> impl Iterator<Item = (DetectableKey, u8)> {
        let model = self.model();
        let detectables = &model.frames[self.current(depth).instance.frame].detectables;
        detectables.iter().filter_map(|&key| Some((key, model.detectables[key].at_percent?)))
    }
}

/// The detectables that count for a workframe as it now stands, each with whether it is live.
fn watched<'a>(model: &'a Model, workframe: &'a Workframe) -> impl Iterator<Item = (DetectableKey, bool)> {
    let progress = workframe.progress.as_ref();
    let own = model.frames[workframe.instance.frame].detectables.iter().map(|&key| (key, workframe.watching));
    let lent = progress.filter(|progress| progress.inner.is_some()).into_iter().flat_map(|progress| {
        let composite = model.activities[progress.activity].composite();
        composite.into_iter().flat_map(|it| &it.detectables).map(|&key| (key, progress.watching))
    });
    own.chain(lent).filter(move |&(key, _)| {
        let detectable = &model.detectables[key];
        match workframe.status {
            Status::Current => detectable.at_percent.is_none(),
            Status::Impasse => {
                detectable.action == Action::Impasse
                    && (detectable.at_percent.is_none()
                        || workframe.held_by.as_ref().is_some_and(|it| it.contains(&key)))
            }
            Status::Suspended | Status::Released => false,
        }
    })
}

fn must_watch(model: &Model, workframe: &Workframe) -> bool {
    watched(model, workframe).any(|(_, live)| !live)
        && matches!(
            model.frames[workframe.instance.frame].body.get(workframe.step as usize),
            Some(Step::Call(_))
        )
}

/// A flag stays off where there is nothing to watch, so that equal situations are equal states.
fn start_watching(model: &Model, workframe: &mut Workframe) {
    let own = &model.frames[workframe.instance.frame].detectables;
    let owners: SmallVec<[bool; 4]> = watched(model, workframe).map(|(key, _)| own.contains(&key)).collect();
    workframe.watching |= owners.contains(&true);
    if let Some(progress) = &mut workframe.progress {
        progress.watching |= owners.contains(&false);
    }
}

fn scope_of<'s>(system: &'s System, who: ConceptId, workframe: &'s Workframe) -> Scope<'s> {
    let call = workframe.progress.as_ref().map(|progress| (progress.activity, &progress.arguments[..]));
    Scope { call, ..Scope::of_instance(system, who, &workframe.instance) }
}

fn odds_of_noticing(scope: &Scope, key: DetectableKey) -> Result<f64> {
    let detectable = &scope.system.model().detectables[key];
    scope.certainty(&detectable.certainty, detectable.span)
}
