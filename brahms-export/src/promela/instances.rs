//! Every instance that a performer can have of each frame, with the variables that hold its progress.

use std::collections::BTreeMap;

use brahms_model::ir::{
    Action, BehaviourKey, Call, Composite, ConceptId, Frame, FrameKey, FrameKind, Name, Quantifier, Step,
    TextId,
};

use super::code::{Code, Tag};
use super::evaluate::Scope;
use super::solutions::Solution;
use super::term::{Constant, Term};
use super::translator::{Faults, Translator};
use super::variables::Store;

pub struct Performer {
    pub concept: ConceptId,
    /// Its process, and the stem of its labels.
    pub name: String,
    pub level: Level,
}

/// The frames of a performer, or of one call of a composite.
pub struct Level {
    pub name: String,
    pub depth: usize,
    /// Whether its rules are tried: its caller is current, and has begun the composite.
    pub active: Code,
    pub thoughts: Vec<Instance>,
    pub work: Vec<Instance>,
    /// What can go wrong in testing the guards.
    pub faults: Vec<(FrameKey, Faults)>,
}

pub struct Instance {
    pub name: String,
    /// Such as `Porter.fetch(Sack)`.
    pub title: String,
    pub frame: FrameKey,
    /// Its bindings, once it has started.
    pub scope: Scope,
    /// The variables whose one value is settled when it starts, and the scopes that give them.
    pub chosen: Vec<Name>,
    pub solutions: Vec<Solution>,
    /// `false` if it repeats, and so keeps no record.
    pub started: Code,
    /// Absent in a thoughtframe.
    pub progress: Option<Progress>,
    /// The level of each step that calls a composite.
    pub inner: BTreeMap<usize, Level>,
}

pub struct Progress {
    pub status: Code,
    /// The index of the step that it is at.
    pub step: Code,
    pub begun: Code,
    pub can_impasse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Inactive,
    Current,
    Suspended,
    Impasse,
    Released,
}

impl Status {
    pub const ALL: [Self; 5] =
        [Self::Inactive, Self::Current, Self::Suspended, Self::Impasse, Self::Released];

    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

impl Level {
    /// The outermost one of a performer, if it has frames.
    pub fn of(performers: &[Performer], who: ConceptId) -> Option<&Self> {
        performers.iter().find(|it| it.concept == who).map(|it| &it.level)
    }

    /// This level, and all inside it.
    pub fn levels(&self) -> Vec<&Level> {
        let inner = self.work.iter().flat_map(|instance| instance.inner.values());
        std::iter::once(self).chain(inner.flat_map(Level::levels)).collect()
    }

    pub fn all_work(&self) -> impl Iterator<Item = &Instance> {
        self.levels().into_iter().flat_map(|level| &level.work)
    }
}

impl Instance {
    pub fn progress(&self) -> &Progress {
        self.progress.as_ref().expect("only a workframe is asked for its progress")
    }

    pub fn is(&self, status: Status) -> Code {
        let progress = self.progress();
        let possible = progress.can_impasse || !matches!(status, Status::Impasse | Status::Released);
        Code::truth(possible) & progress.status.equals(&Code::name(status.name()))
    }

    pub fn at(&self, step: usize) -> Code {
        self.progress().step.is(step as i64)
    }

    /// Whether it has begun the activity of this step.
    pub fn in_step(&self, step: usize) -> Code {
        self.at(step) & &self.progress().begun
    }

    /// Whose the arguments of its activity are, among the bindings.
    pub fn arguments(&self) -> String {
        format!("{} argument", self.name)
    }
}

pub fn calls(frame: &Frame) -> impl Iterator<Item = (usize, &Call)> {
    frame
        .body
        .iter()
        .enumerate()
        .filter_map(|(index, step)| if let Step::Call(call) = step { Some((index, call)) } else { None })
}

/// Where a level is being built.
#[derive(Clone)]
struct Site {
    stem: String,
    title: String,
    scope: Scope,
    active: Code,
    depth: usize,
}

impl Site {
    /// Its stem without the word that says what kind of thing that names.
    fn short_name(&self) -> &str {
        self.stem.split_once('_').map_or(&self.stem, |(_, rest)| rest)
    }
}

impl<'a> Translator<'a> {
    pub fn find_performers(&mut self) -> Vec<Performer> {
        let model = self.model;
        let busy = model.performers().filter_map(|id| Some((id, model.concept(id).behaviour?)));
        let performer = |(concept, behaviour): (ConceptId, BehaviourKey)| {
            let title = model.concept(concept).name.clone();
            let name =
                self.variables.identifier(format!("performer {concept:?}"), &format!("performer_{title}"));
            let scope = Scope::new(concept, Store::Beliefs(concept));
            let stem = name.clone();
            let level =
                self.level(behaviour, &Site { stem, title, scope, active: Code::truth(true), depth: 0 });
            Performer { concept, name, level }
        };
        busy.map(performer).collect()
    }

    pub fn composite(&self, call: &Call) -> Option<&'a Composite> {
        self.model.activities[call.activity].composite()
    }

    fn level(&mut self, behaviour: BehaviourKey, site: &Site) -> Level {
        let model = self.model;
        let name = self
            .variables
            .identifier(format!("level {}", site.stem), &format!("level_{}", site.short_name()));
        let mut level = Level {
            name,
            depth: site.depth,
            active: site.active.clone(),
            thoughts: Vec::new(),
            work: Vec::new(),
            faults: Vec::new(),
        };
        for key in model.behaviours[behaviour].frames() {
            let frame = &model.frames[key];
            let store = if frame.kind == FrameKind::Factframe { Store::Facts } else { site.scope.store };
            let scope = Scope { store, frame: Some(key), ..site.scope.clone() };
            let search = self.solve(&scope, &frame.guard, &|name| matches!(name, Name::Variable(_)));
            self.place = Some(frame.span);
            level.faults.push((key, search.faults));

            let mut instances: BTreeMap<Vec<(u32, Constant)>, Vec<Solution>> = BTreeMap::new();
            let told_apart = self.tells_instances_apart(frame);
            for solution in search
                .solutions
                .into_iter()
                .flat_map(|solution| self.ground(frame, told_apart, solution))
                .collect::<Vec<_>>()
            {
                let identity = (0..)
                    .zip(&frame.variables)
                    .filter(|(_, variable)| variable.quantifier == Quantifier::Foreach);
                let identity = identity.filter_map(|(index, _)| {
                    Some((index, solution.scope.get(Name::Variable(index))?.constant()?))
                });
                let identity = identity
                    .filter(|&(index, _)| told_apart || frame.variables[index as usize].of_type.is_concept());
                instances.entry(identity.collect()).or_default().push(solution);
            }
            for (identity, solutions) in instances {
                let instance = self.instance(site, &scope, &identity, solutions);
                if frame.kind == FrameKind::Thoughtframe { &mut level.thoughts } else { &mut level.work }
                    .push(instance);
            }
        }
        // The order in which workframes in impasse watch again.
        level.work.sort_by_key(|instance| instance.frame);
        level
    }

    /// If it repeats and no two of its instances can be under way at once, `foreach` is as good as `forone`.
    fn tells_instances_apart(&self, frame: &Frame) -> bool {
        !frame.repeat || self.can_impasse(frame) || self.fixed_priority(frame).is_none()
    }

    fn can_impasse(&self, frame: &Frame) -> bool {
        let lent = frame
            .calls()
            .filter_map(|call| self.composite(call))
            .flat_map(|composite| &composite.detectables);
        let lent = lent.filter(|&&key| self.model.detectables[key].at_percent.is_none());
        frame.detectables.iter().chain(lent).any(|&key| self.model.detectables[key].action == Action::Impasse)
    }

    /// Splits a solution so that the variables whose values are kept in sets have constants.
    fn ground(&mut self, frame: &Frame, told_apart: bool, solution: Solution) -> Vec<Solution> {
        let mut solutions = vec![solution];
        for (index, variable) in (0..).zip(&frame.variables) {
            let needs_constant = match variable.quantifier {
                Quantifier::Foreach => told_apart,
                // The first solution gives the priority, so their order must be known.
                Quantifier::Forone => frame.variables.len() > 1 && self.fixed_priority(frame).is_none(),
                Quantifier::Collectall => true,
            };
            if !needs_constant {
                continue;
            }
            let name = Name::Variable(index);
            let mut split = Vec::new();
            for solution in solutions {
                match solution.scope.get(name).map(Term::cases) {
                    None => split.push(solution),
                    Some(Some(cases)) if self.afford(cases.len() * 10) => split.extend(
                        cases
                            .into_iter()
                            .map(|(test, value)| Solution {
                                test: &solution.test & test,
                                scope: solution.scope.with(name, value.term()),
                            })
                            .filter(|case| !case.test.is_false()),
                    ),
                    Some(_) => {
                        let what =
                            format!("the variable `{}`, whose values have no small bound", variable.name);
                        self.refuse(&what, variable.span, "a `forone` variable may have any integer");
                    }
                }
            }
            solutions = split;
        }
        solutions
    }

    fn instance(
        &mut self,
        site: &Site,
        outer: &Scope,
        identity: &[(u32, Constant)],
        solutions: Vec<Solution>,
    ) -> Instance {
        let key = outer.frame.expect("an instance has a frame");
        let frame = &self.model.frames[key];
        let values: Vec<String> = identity.iter().map(|&(_, value)| self.words(value)).collect();
        let is_work = frame.kind != FrameKind::Thoughtframe;
        let stem =
            format!("{}_{}_{}", if is_work { "work" } else { "thought" }, site.short_name(), frame.name);
        let wanted = [&[stem], &values[..]].concat().join("_");
        let name = self.variables.identifier(format!("{} {key:?} {identity:?}", site.stem), &wanted);
        let title = format!("{}.{}", site.title, frame.name)
            + &if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) };

        let (mut scope, mut chosen) = (outer.clone(), Vec::new());
        for (index, variable) in (0..).zip(&frame.variables) {
            let variable_name = Name::Variable(index);
            if solutions[0].scope.get(variable_name).is_none() {
                continue;
            }
            if let Some((_, value)) = identity.iter().find(|(each, _)| *each == index) {
                scope.names.push((variable_name, value.term()));
            } else if variable.quantifier == Quantifier::Collectall {
                let mut values: Vec<Constant> = solutions
                    .iter()
                    .filter_map(|solution| solution.scope.get(variable_name)?.constant())
                    .collect();
                values.sort_by_key(|&value| self.ascending(value));
                values.dedup();
                let member = |value: Constant| {
                    let wanted = format!("{name}_{}_has_{}", variable.name, self.words(value));
                    (self.flag(format!("{name} {index} {value:?}"), &wanted), value)
                };
                scope.sets.push((variable_name, values.into_iter().map(member).collect()));
            } else {
                scope.names.push((variable_name, self.read_binding(&name, &variable.name)));
                chosen.push(variable_name);
            }
        }

        let started = if frame.repeat { Code::truth(false) } else { self.counter_of(&name, "started", 1) };
        let progress = is_work.then(|| {
            let can_impasse = self.can_impasse(frame);
            let status = self.counter_of(
                &name,
                "status",
                if can_impasse { Status::Released } else { Status::Suspended } as i64,
            );
            let step =
                self.counter_of(&name, "step", calls(frame).last().map_or(0, |(index, _)| index as i64));
            Progress { status, step, begun: self.counter_of(&name, "begun", 1), can_impasse }
        });
        let mut instance = Instance {
            name,
            title,
            frame: key,
            scope,
            chosen,
            solutions,
            started,
            progress,
            inner: BTreeMap::new(),
        };
        for (step, call) in calls(frame) {
            if let Some(level) = self.inner_level(site, &instance, step, call) {
                instance.inner.insert(step, level);
            }
        }
        instance
    }

    fn inner_level(&mut self, site: &Site, caller: &Instance, step: usize, call: &Call) -> Option<Level> {
        let (composite, activity) = (self.composite(call)?, &self.model.activities[call.activity]);
        if !self.afford(10) {
            return None;
        }
        let mut scope = self.activity_scope(caller, step, call, 0);
        scope.names.retain(|(name, _)| matches!(name, Name::Parameter(..)));
        let site = Site {
            stem: self.variables.part(&caller.name, &step.to_string()),
            title: format!("{}.{}", caller.title, activity.name),
            scope: Scope { store: site.scope.store, sets: Vec::new(), ..scope },
            active: caller.is(Status::Current) & caller.in_step(step),
            depth: site.depth + 1,
        };
        Some(self.level(composite.behaviour, &site))
    }

    /// The scope of an activity that has begun, for one combination of the `collectall` variables.
    pub fn activity_scope(&self, caller: &Instance, step: usize, call: &Call, combination: usize) -> Scope {
        let mut scope = caller.scope.clone();
        for (index, argument) in (0..).zip(&call.arguments) {
            if caller.scope.unbound(argument).is_none() {
                let value = self
                    .read_binding(&caller.arguments(), &self.argument_name(step, call, index, combination));
                scope.names.push((Name::Parameter(call.activity, index), value));
            }
        }
        scope
    }

    pub fn argument_name(&self, step: usize, call: &Call, index: u32, combination: usize) -> String {
        let parameter = &self.model.activities[call.activity].parameters[index as usize].name;
        if combination == 0 {
            format!("{step} {parameter}")
        } else {
            format!("{step} {parameter} {combination}")
        }
    }

    /// The order in which `collectall` takes values.
    pub fn ascending(&self, value: Constant) -> (Tag, &'a str, i64) {
        match value.0 {
            Tag::Text(text) => (Tag::Text(TextId::NONE), self.model.text(text), 0),
            tag => (tag, "", value.1),
        }
    }
}
