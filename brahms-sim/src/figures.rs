//! Work-practice figures: where each performer's time goes, and what it costs.

use std::ops::ControlFlow;

use brahms_model::ir::{
    ActivityKey, BehaviourKey, ConceptId, Expr, FrameKey, FrameKind, Model, Name, Time, Value,
};
use brahms_semantics::{Event, Interest, Moment, Observer, Phase, Progress, System};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gathers the figures of one run, in the order of a [`FigureLayout`].
pub struct Figures<'a> {
    layout: &'a FigureLayout<'a>,
    values: Vec<f64>,
    accounts: Vec<Account>,
    /// Those whose work has changed at this instant.
    changed: Vec<ConceptId>,
}

/// Which figures a model has. It depends on the model alone, so all runs have the same columns.
#[derive(Default)]
pub struct FigureLayout<'a> {
    pub subjects: Vec<Subject>,
    /// How many figures there are in all.
    pub width: usize,
    declared: FxHashMap<ConceptId, usize>,
    created: FxHashMap<(ConceptId, Option<BehaviourKey>), usize>,
    behaviours: FxHashMap<BehaviourKey, Repertoire<'a>>,
}

/// A declared performer that has frames or a cost, or all the created performers of one type together.
pub struct Subject {
    pub name: String,
    /// Where its figures begin.
    pub first: usize,
    behaviour: Option<BehaviourKey>,
    cost_per_second: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure<'a> {
    /// Seconds in an activity other than a composite.
    Working,
    /// Seconds with no current workframe.
    Idle,
    /// How often a workframe was suspended, put in impasse or dropped.
    Interruptions,
    Sent,
    Received,
    /// For its time working, and its time among the `resources` of an activity.
    Cost,
    /// Seconds for which a workframe of this name was current, at any level.
    Workframe(&'a str),
    Activity(&'a str),
}

/// The figures with which every subject begins.
pub const TOTALS: [Figure; 6] =
    [Figure::Working, Figure::Idle, Figure::Interruptions, Figure::Sent, Figure::Received, Figure::Cost];
const WORKING: usize = 0;
const IDLE: usize = 1;
const INTERRUPTIONS: usize = 2;
const SENT: usize = 3;
const RECEIVED: usize = 4;
const COST: usize = 5;

/// The workframes and activities of a behaviour, with the place of each among a subject's figures.
#[derive(Default)]
struct Repertoire<'a> {
    figures: Vec<Figure<'a>>,
    workframes: FxHashMap<FrameKey, usize>,
    activities: FxHashMap<ActivityKey, usize>,
}

/// What a performer's seconds have been going to.
#[derive(Clone, Default)]
struct Account {
    since: Time,
    /// Each figure that grows, and by how much a second.
    open: Vec<(usize, f64)>,
    changed: bool,
}

impl Figure<'_> {
    /// As in JSON and in the heading of a CSV column.
    pub fn name(self) -> String {
        match self {
            Self::Working => "working".to_owned(),
            Self::Idle => "idle".to_owned(),
            Self::Interruptions => "interruptions".to_owned(),
            Self::Sent => "sent".to_owned(),
            Self::Received => "received".to_owned(),
            Self::Cost => "cost".to_owned(),
            Self::Workframe(name) => format!("workframe {name}"),
            Self::Activity(name) => format!("activity {name}"),
        }
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Working | Self::Idle | Self::Workframe(_) | Self::Activity(_))
    }
}

impl<'a> FigureLayout<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut layout = Self::default();
        for who in model.performers() {
            let concept = model.concept(who);
            if concept.behaviour.is_some() || concept.cost_per_second != 0.0 {
                layout.declared.insert(who, layout.subjects.len());
                layout.add(model, concept.name.clone(), concept.behaviour, concept.cost_per_second);
            }
        }
        let mut names = FxHashSet::default();
        for template in model.templates.values().filter(|it| it.kind.is_performer()) {
            let Some(&parent) = template.ancestors.first() else { continue };
            let (concept, key) = (model.concept(parent), (parent, template.behaviour));
            if (template.behaviour.is_some() || concept.cost_per_second != 0.0)
                && !layout.created.contains_key(&key)
            {
                layout.created.insert(key, layout.subjects.len());
                let mut name = format!("created {}", concept.name);
                if !names.insert(parent) {
                    name += &format!(" #{}", layout.created.len());
                }
                layout.add(model, name, template.behaviour, concept.cost_per_second);
            }
        }
        layout
    }

    /// A subject's figures, each with its index.
    pub fn figures_of(&self, subject: &Subject) -> impl Iterator<Item = (usize, Figure<'a>)> {
        let own = subject.behaviour.iter().flat_map(|key| &self.behaviours[key].figures).copied();
        (subject.first..).zip(TOTALS.into_iter().chain(own))
    }

    fn add(&mut self, model: &'a Model, name: String, behaviour: Option<BehaviourKey>, cost_per_second: f64) {
        self.subjects.push(Subject { name, first: self.width, behaviour, cost_per_second });
        let own =
            behaviour.map(|key| self.behaviours.entry(key).or_insert_with(|| Repertoire::new(model, key)));
        self.width += TOTALS.len() + own.map_or(0, |it| it.figures.len());
    }

    /// A copy of a declared performer that has frames of its own counts for nobody.
    fn subject(&self, system: &System, who: ConceptId) -> Option<&Subject> {
        let index = match system.created(who) {
            None => self.declared.get(&who),
            Some(created) => self.created.get(&(*created.ancestors.first()?, created.behaviour)),
        };
        index.map(|&index| &self.subjects[index])
    }
}

impl<'a> Repertoire<'a> {
    fn new(model: &'a Model, behaviour: BehaviourKey) -> Self {
        let mut frames = model.frames_within(behaviour);
        frames.retain(|&frame| model.frames[frame].kind != FrameKind::Thoughtframe);
        let (mut figures, mut places) = (Vec::new(), FxHashMap::default());
        let mut place = |figure: Figure<'a>| {
            *places.entry(figure.name()).or_insert_with(|| {
                figures.push(figure);
                TOTALS.len() + figures.len() - 1
            })
        };
        let workframes =
            frames.iter().map(|&it| (it, place(Figure::Workframe(&model.frames[it].name)))).collect();
        let called = frames.iter().flat_map(|&frame| model.frames[frame].calls()).map(|call| call.activity);
        let activities = called.map(|it| (it, place(Figure::Activity(&model.activities[it].name)))).collect();
        Self { figures, workframes, activities }
    }
}

impl<'a> Figures<'a> {
    pub fn new(layout: &'a FigureLayout<'a>) -> Self {
        Self { layout, values: vec![0.0; layout.width], accounts: Vec::new(), changed: Vec::new() }
    }

    /// The figures of a run that ended at this time.
    pub fn values(mut self, end: Time) -> Vec<f64> {
        self.accounts.iter_mut().for_each(|account| account.charge(end, &mut self.values));
        self.values
    }

    fn count(&mut self, system: &System, who: ConceptId, figure: usize) {
        if let Some(subject) = self.layout.subject(system, who) {
            self.values[subject.first + figure] += 1.0;
        }
    }

    fn touch(&mut self, who: ConceptId) {
        if who.index() >= self.accounts.len() {
            self.accounts.resize(who.index() + 1, Account::default());
        }
        if !std::mem::replace(&mut self.accounts[who.index()].changed, true) {
            self.changed.push(who);
        }
    }

    /// Closes the performer's account up to now, and opens it for the wait to come.
    fn settle(&mut self, system: &System, who: ConceptId) {
        let (layout, account) = (self.layout, &mut self.accounts[who.index()]);
        account.charge(system.clock(), &mut self.values);
        account.changed = false;
        account.open.clear();
        let Some(subject) = layout.subject(system, who).filter(|_| system.is_present(who)) else { return };
        let mut open = |index: usize, rate: f64| {
            if rate != 0.0 && account.open.iter().all(|it| it.0 != index) {
                account.open.push((index, rate));
            }
        };
        let work = &system.performer(who).work;
        let Some(behaviour) = subject.behaviour.filter(|_| work.current.is_some()) else {
            return open(subject.first + IDLE, 1.0);
        };
        let repertoire = &layout.behaviours[&behaviour];
        for workframe in work.active().filter_map(|level| level.current.as_ref()) {
            open(subject.first + repertoire.workframes[&workframe.instance.frame], 1.0);
            let Some(progress) = &workframe.progress else { continue };
            open(subject.first + repertoire.activities[&progress.activity], 1.0);
            if progress.inner.is_none() {
                open(subject.first + WORKING, 1.0);
                open(subject.first + COST, subject.cost_per_second);
            }
            for resource in resources(system, progress).filter_map(|it| layout.subject(system, it)) {
                open(resource.first + COST, resource.cost_per_second);
            }
        }
    }
}

impl Account {
    fn charge(&mut self, now: Time, values: &mut [f64]) {
        let seconds = (now - std::mem::replace(&mut self.since, now)) as f64;
        self.open.iter().for_each(|&(index, rate)| values[index] += seconds * rate);
    }
}

fn resources(system: &System, progress: &Progress) -> impl Iterator<Item = ConceptId> {
    system.model().activities[progress.activity].resources.iter().filter_map(|resource| {
        let value = match *resource {
            Expr::Value(value) => value,
            Expr::Name(Name::Parameter(activity, index)) if activity == progress.activity => {
                progress.arguments[index as usize]?
            }
            _ => return None,
        };
        if let Value::Concept(concept) = value { Some(concept) } else { None }
    })
}

impl Observer for Figures<'_> {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, system: &System, moment: Moment, events: &[Event]) -> ControlFlow<()> {
        // Within one rule, all that passes from one performer to another is one message, and a workframe
        // with those inside it is one interruption.
        let (mut messages, mut interrupted) = (FxHashSet::default(), None);
        for event in events {
            match *event {
                Event::Workframe { who, phase, .. } => {
                    self.touch(who);
                    let interrupts = matches!(phase, Phase::Suspend | Phase::Impasse | Phase::Abort);
                    if interrupts && interrupted.replace(who) != Some(who) {
                        self.count(system, who, INTERRUPTIONS);
                    }
                }
                Event::Activity { who, .. } => self.touch(who),
                Event::Created { concept, .. } | Event::Deleted { concept, .. } => self.touch(concept),
                Event::Message { from, to, .. } if messages.insert((from, to)) => {
                    self.count(system, from, SENT);
                    self.count(system, to, RECEIVED);
                }
                _ => {}
            }
        }
        match moment {
            Moment::Start => system.model().performers().for_each(|who| self.touch(who)),
            Moment::Settled => {
                while let Some(who) = self.changed.pop() {
                    self.settle(system, who);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
