//! A performer's process: which rule fires next.

use std::collections::BTreeMap;

use brahms_model::ir::{Action, Comparison, EndCondition, Step};

use super::code::Code;
use super::detectables::Watcher;
use super::instances::{Instance, Level, Performer, Status, calls};
use super::selection::Fresh;
use super::term::Term;
use super::translator::{Faults, Translator};

/// The rules of a think turn, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    TfSelect,
    Det(Action),
    DetRelease,
    WfSuspend,
    WfSelect,
    PopConc,
    DetWatch,
    PopBegin,
    PopNowork,
}

/// What a rule does to an instance. Each is a labelled piece of code that ends at `fired`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Start,
    Resume,
    Act(Action),
    Release,
    Watch,
    Begin(usize),
    /// The activity of a step has come to a finishing time, or its composite to an end.
    Finish(usize),
    /// The steps from this one up to the next activity.
    GoOn(usize),
}

/// One way in which a rule can fire.
struct Firing {
    test: Code,
    label: String,
    /// The highest priority wins, then the highest standing; a tie is a free choice.
    priority: Term,
    standing: i64,
}

/// One rule on the levels of one depth, of which at most one is active.
#[derive(Default)]
struct Stage {
    faults: Faults,
    firings: Vec<Firing>,
}

#[derive(Default)]
struct Stages(BTreeMap<(Rule, usize), Stage>);

impl Rule {
    fn name(self) -> &'static str {
        match self {
            Self::TfSelect => "Tf_Select",
            Self::Det(Action::Abort) => "Det_abort",
            Self::Det(Action::Impasse) => "Det_impasse",
            Self::Det(Action::Complete) => "Det_complete",
            Self::Det(_) => "Det_end",
            Self::DetRelease => "Det_release",
            Self::WfSuspend => "Wf_Suspend",
            Self::WfSelect => "Wf_Select",
            Self::PopConc => "Pop_conc",
            Self::DetWatch => "Det_watch",
            Self::PopBegin => "Pop_begin",
            Self::PopNowork => "Pop_nowork",
        }
    }
}

impl Stages {
    fn at(&mut self, rule: Rule, level: &Level) -> &mut Stage {
        self.0.entry((rule, level.depth)).or_default()
    }
}

impl Stage {
    fn add(&mut self, test: Code, label: String) {
        self.add_ranked(test, label, &Term::integer(0), 0);
    }

    /// Of those added in this way, the first that can fire does.
    fn add_next(&mut self, test: Code, label: String) {
        self.add_ranked(test, label, &Term::integer(0), -(self.firings.len() as i64));
    }

    fn add_ranked(&mut self, test: Code, label: String, priority: &Term, standing: i64) {
        if !test.is_false() {
            self.firings.push(Firing { test, label, priority: priority.clone(), standing });
        }
    }
}

impl Translator<'_> {
    /// Emits the body of the process's atomic block. Gives the test for whether a think turn would fire a rule.
    pub fn turn(&mut self, performer: &Performer, own_turn: &Code) -> Code {
        let (mut stages, mut starts) = (Stages::default(), Vec::new());
        for level in performer.level.levels() {
            starts.extend(self.thought_rules(level, &mut stages));
            starts.extend(self.selection_rules(level, &mut stages));
            for instance in &level.work {
                self.detectable_rules(level, instance, &mut stages);
                self.step_rules(level, instance, &mut stages);
            }
        }
        let (turn, finishing) = (Code::name("turn"), Code::name("round_kind").equals(&Code::name("FINISH")));
        self.when(&finishing, |this| this.finish_turn(performer));
        self.label("think");
        let mut any_rule = Vec::new();
        for ((rule, depth), stage) in stages.0 {
            any_rule
                .push(stage.faults.any() | Code::any(stage.firings.iter().map(|firing| firing.test.clone())));
            self.try_rule(rule, depth, stage);
        }
        self.note("No rule can fire, so the turn ends.");
        self.set(&turn, &Code::name("SCHEDULER"));
        self.goto("leave");

        for level in performer.level.levels() {
            self.suspend_current(level);
        }
        for fresh in &starts {
            self.deeds(fresh);
        }
        self.label("fired");
        self.call_observe();
        self.when(&finishing, |this| this.set(&turn, &Code::name("SCHEDULER")));
        self.stop_if_failed();
        self.when(&(!Code::name("must_pause") & turn.equals(own_turn)), |this| this.goto("think"));
        self.label("leave");
        self.set_flag(&Code::name("must_pause"), false);
        self.define(&performer.name, "has_work", Code::any(any_rule))
    }

    pub fn label_of(&mut self, instance: &Instance, deed: Deed) -> String {
        let words = format!("{deed:?}").replace("Act(", "").replace('(', "_").replace(')', "");
        self.variables.part(&instance.name, &words)
    }

    fn finish_turn(&mut self, performer: &Performer) {
        let mut options = Vec::new();
        for instance in performer.level.all_work() {
            for step in self.timed_steps(instance) {
                let is_due = instance.is(Status::Current) & instance.in_step(step);
                options.push((is_due, self.label_of(instance, Deed::Finish(step))));
            }
        }
        self.jump(options.iter().map(|(is_due, label)| (is_due.clone(), label)));
    }

    fn try_rule(&mut self, rule: Rule, depth: usize, Stage { faults, mut firings }: Stage) {
        if faults.0.is_empty() && firings.is_empty() {
            return;
        }
        self.note(if depth == 0 {
            rule.name().to_owned()
        } else {
            format!("{}, {depth} deep in composites", rule.name())
        });
        self.stop_at(&faults);
        if firings.iter().any(|firing| firing.priority.constant().is_none())
            && self.afford(firings.len().pow(2))
        {
            let beaten = |firing: &Firing| {
                Code::any(firings.iter().filter(|other| other.label != firing.label).map(|other| {
                    let beats = if other.standing > firing.standing {
                        Comparison::GreaterOrEqual
                    } else {
                        Comparison::Greater
                    };
                    &other.test & other.priority.compare(beats, &firing.priority)
                }))
            };
            return self.jump(firings.iter().map(|firing| (&firing.test & !beaten(firing), &firing.label)));
        }
        let rank = |firing: &Firing| std::cmp::Reverse((firing.priority.constant(), firing.standing));
        firings.sort_by_key(rank);
        for tied in firings.chunk_by(|left, right| rank(left) == rank(right)) {
            self.jump(tied.iter().map(|firing| (firing.test.clone(), &firing.label)));
        }
    }

    fn thought_rules<'i>(&mut self, level: &'i Level, stages: &mut Stages) -> Vec<Fresh<'i>> {
        let fresh: Vec<Fresh> = level.thoughts.iter().map(|instance| self.fresh(instance)).collect();
        let stage = stages.at(Rule::TfSelect, level);
        stage.faults.add(&level.active, &self.guard_faults(level, &fresh, true, |_| Code::truth(true)));
        for each in &fresh {
            stage.add_ranked(
                &level.active & &each.eligible,
                self.label_of(each.instance, Deed::Start),
                &each.priority,
                0,
            );
        }
        fresh
    }

    fn selection_rules<'i>(&mut self, level: &'i Level, stages: &mut Stages) -> Vec<Fresh<'i>> {
        let fresh: Vec<Fresh> = level.work.iter().map(|instance| self.fresh(instance)).collect();
        let priorities: Vec<Term> = level.work.iter().map(|instance| self.priority(instance)).collect();
        let with_priority = |test: &dyn Fn(&Instance) -> Code| {
            by_priority(level.work.iter().map(test).zip(priorities.iter().cloned()))
        };
        let current = with_priority(&|instance| instance.is(Status::Current));
        let aside = with_priority(&|instance| instance.is(Status::Suspended) | instance.is(Status::Released));
        let eligible = by_priority(fresh.iter().map(|each| (each.eligible.clone(), each.priority.clone())));
        let is_busy = Code::any(current.iter().map(|(test, _)| test.clone()));
        let is_busy = self.define(&level.name, "is_busy", is_busy);
        let some = |among: &[(Code, Term)], comparison, priority: &Term| {
            Code::any(among.iter().map(|(test, its)| its.compare(comparison, priority) & test))
        };
        let displaces = |among: &[(Code, Term)]| {
            Code::any(among.iter().map(|(test, priority)| some(&current, Comparison::Less, priority) & test))
        };

        let stage = stages.at(Rule::WfSuspend, level);
        let matters = |priority: Option<&Term>| {
            priority.map_or(is_busy.clone(), |priority| some(&current, Comparison::Less, priority))
                & !displaces(&aside)
        };
        stage.faults.add(&level.active, &self.guard_faults(level, &fresh, false, matters));
        let displaced = &level.active & (displaces(&aside) | displaces(&eligible));
        stage.add(displaced, self.variables.part(&level.name, "Suspend"));

        let stage = stages.at(Rule::WfSelect, level);
        let open = &level.active & !&is_busy;
        let matters = |priority: Option<&Term>| {
            priority.map_or(Code::truth(true), |priority| !some(&aside, Comparison::GreaterOrEqual, priority))
        };
        stage.faults.add(&open, &self.guard_faults(level, &fresh, false, matters));
        for (each, priority) in fresh.iter().zip(&priorities) {
            let (start, resume) =
                (self.label_of(each.instance, Deed::Start), self.label_of(each.instance, Deed::Resume));
            stage.add_ranked(&open & &each.eligible, start, &each.priority, 0);
            stage.add_ranked(&open & each.instance.is(Status::Released), resume.clone(), priority, 1);
            stage.add_ranked(&open & each.instance.is(Status::Suspended), resume, priority, 2);
        }
        fresh
    }

    fn detectable_rules(&mut self, level: &Level, instance: &Instance, stages: &mut Stages) {
        let watchers = self.watchers_of(instance);
        let starts_at_call = matches!(self.model.frames[instance.frame].body.first(), Some(Step::Call(_)));
        let at_activity = Code::truth(starts_at_call) | !instance.at(0);
        let unwatched = |counts: fn(&Watcher) -> &Code| {
            Code::any(watchers.iter().map(|watcher| counts(watcher) & !&watcher.watching))
        };
        let watch = self.label_of(instance, Deed::Watch);
        let stage = stages.at(Rule::DetWatch, level);
        stage.add_ranked(
            unwatched(|watcher| &watcher.while_current) & at_activity,
            watch.clone(),
            &Term::integer(1),
            0,
        );
        stage.add_next(&level.active & unwatched(|watcher| &watcher.in_impasse), watch);

        let mut holding: BTreeMap<Action, Code> = BTreeMap::new();
        let mut releasable =
            &level.active & instance.is(Status::Impasse) & !unwatched(|watcher| &watcher.in_impasse);
        for (index, watcher) in watchers.iter().enumerate() {
            let detectable = &self.model.detectables[watcher.detectable];
            if detectable.action == Action::Continue {
                continue;
            }
            let mut faults = Faults::default();
            let holds = self.holds(&watcher.scope, watcher.detectable, &mut faults);
            let holds = self.define(&instance.name, &format!("{}_{index}_holds", detectable.name), holds);
            let earlier = holding.remove(&detectable.action).unwrap_or(Code::truth(false));
            let live = &watcher.while_current & &watcher.watching;
            stages.at(Rule::Det(detectable.action), level).faults.add(&(!&earlier & &live), &faults);
            holding.insert(detectable.action, earlier | (live & &holds));
            stages.at(Rule::DetRelease, level).faults.add(&(&releasable & &watcher.in_impasse), &faults);
            releasable = releasable & !(&watcher.in_impasse & holds);
        }
        for (action, holds) in holding {
            stages.at(Rule::Det(action), level).add(holds, self.label_of(instance, Deed::Act(action)));
        }
        stages.at(Rule::DetRelease, level).add_next(releasable, self.label_of(instance, Deed::Release));
    }

    fn step_rules(&mut self, level: &Level, instance: &Instance, stages: &mut Stages) {
        let (frame, current) = (&self.model.frames[instance.frame], instance.is(Status::Current));
        if !matches!(frame.body.first(), Some(Step::Call(_))) {
            stages
                .at(Rule::PopConc, level)
                .add(&current & instance.at(0), self.label_of(instance, Deed::GoOn(0)));
        }
        for (step, call) in calls(frame) {
            let waiting = &current & instance.at(step) & !&instance.progress().begun;
            stages.at(Rule::PopBegin, level).add(waiting, self.label_of(instance, Deed::Begin(step)));
            if let Some((composite, inner)) = self.composite(call).zip(instance.inner.get(&step))
                && composite.end_condition == EndCondition::Nowork
            {
                let no_work = Code::all(inner.work.iter().map(|each| each.is(Status::Inactive)));
                stages
                    .at(Rule::PopNowork, inner)
                    .add(&inner.active & no_work, self.label_of(instance, Deed::Finish(step)));
            }
        }
    }
}

/// Joins the tests that have the same priority.
fn by_priority(each: impl Iterator<Item = (Code, Term)>) -> Vec<(Code, Term)> {
    let mut groups: Vec<(Vec<Code>, Term)> = Vec::new();
    for (test, priority) in each {
        match groups.iter_mut().find(|group| group.1 == priority) {
            Some(group) => group.0.push(test),
            None => groups.push((vec![test], priority)),
        }
    }
    groups.into_iter().map(|(tests, priority)| (Code::any(tests), priority)).collect()
}
