//! Every frame and activity as it is written, before inheritance gives it to anyone.

use brahms_syntax::{Diagnostic, Span, ast};
use rustc_hash::FxHashMap;

use super::body::section;
use super::cycles::{self, Edge};
use super::expression::Scope;
use super::{Lowerer, error_at};
use crate::ir::{ConceptId, Expr, Name, Type};

pub const MAX_COMPOSITE_DEPTH: usize = 64;
/// Of one activity's parameters, and of one frame's variables and conditions.
pub const MAX_LIST_LENGTH: usize = 1000;

/// These count up in declaration order.
pub type ActivityId = u32;
pub type FrameId = u32;
/// A name with the types of its parameters.
pub type Signature = u32;
/// `int` and `long` are one [`Type`], but two signatures; so are `string` and `symbol`.
type Spelling<'a> = (&'a str, Vec<(Type, &'a str)>);

#[derive(Default)]
pub struct Declarations<'a> {
    pub activities: Vec<DeclaredActivity<'a>>,
    pub frames: Vec<DeclaredFrame<'a>>,
    /// Only for bodies that declare something.
    pub bodies: FxHashMap<Holder, Declared>,
    pub overloads: FxHashMap<(Holder, &'a str), Vec<ActivityId>>,
    signatures: FxHashMap<Spelling<'a>, Signature>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Concept(ConceptId),
    Composite(ActivityId),
}

/// What two definitions share when one overrides the other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overridden<'a> {
    Activity(Signature),
    Workframe(&'a str),
    Thoughtframe(&'a str),
}

#[derive(Clone, Copy)]
pub struct Place {
    pub owner: ConceptId,
    /// The innermost one around it.
    pub composite: Option<ActivityId>,
}

#[derive(Clone, Default)]
pub struct Declared {
    pub activities: Vec<ActivityId>,
    pub frames: Vec<FrameId>,
}

pub struct DeclaredActivity<'a> {
    pub tree: &'a ast::Activity,
    pub place: Place,
    pub signature: Signature,
    pub parameters: Vec<Type>,
}

pub struct DeclaredFrame<'a> {
    pub tree: &'a ast::Frame,
    pub place: Place,
    pub is_workframe: bool,
    /// What its calls mean where it is written.
    pub calls: Vec<(ActivityId, Span)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_frames_and_activities(&mut self) {
        for owner in self.model.concept_ids() {
            self.declare_body(&self.trees[owner.index()].body, Place { owner, composite: None });
        }
    }

    fn declare_body(&mut self, body: &'a ast::Body, place: Place) {
        let holder = place.composite.map_or(Holder::Concept(place.owner), Holder::Composite);
        let mut declared = Declared::default();
        let mut signatures = FxHashMap::default();
        for tree in section!(body, Activities) {
            let id = self.declare_activity(tree, place);
            if let Some(first) =
                signatures.insert(self.declarations.activities[id as usize].signature, tree.name)
            {
                self.declared_twice("activities with the same parameter types", tree.name, first);
            }
            self.declarations.overloads.entry((holder, self.text(tree.name))).or_default().push(id);
            declared.activities.push(id);
        }
        let mut names = FxHashMap::default();
        let workframes = section!(body, Workframes).map(|tree| (tree, true));
        for (tree, is_workframe) in workframes.chain(section!(body, Thoughtframes).map(|tree| (tree, false)))
        {
            if let Some(first) = names.insert((self.text(tree.name), is_workframe), tree.name) {
                self.declared_twice(
                    if is_workframe { "workframes" } else { "thoughtframes" },
                    tree.name,
                    first,
                );
            }
            if is_workframe {
                self.note_work(place, tree.name);
            }
            declared.frames.push(self.declarations.frames.len() as FrameId);
            self.declarations.frames.push(DeclaredFrame { tree, place, is_workframe, calls: Vec::new() });
        }
        if !declared.activities.is_empty() || !declared.frames.is_empty() {
            self.declarations.bodies.insert(holder, declared);
        }
    }

    fn declare_activity(&mut self, tree: &'a ast::Activity, place: Place) -> ActivityId {
        let listed = self.within_limit(&tree.parameters, "parameters", |parameter| parameter.name);
        self.refuse_repeated_names("parameters", listed.iter().map(|parameter| parameter.name));
        let parameters: Vec<Type> =
            listed.iter().map(|each| self.declared_type(&each.declared_type)).collect();
        let spelling = |(parameter, &of_type): (&ast::Member, &Type)| match &parameter.declared_type {
            ast::Type::Named(path) if !of_type.is_concept() => (of_type, self.text(path.span())),
            ast::Type::Java(span) => (of_type, self.text(*span)),
            _ => (of_type, ""),
        };
        let spelt = (self.text(tree.name), listed.iter().zip(&parameters).map(spelling).collect());
        let fresh = self.declarations.signatures.len() as Signature;
        let signature = *self.declarations.signatures.entry(spelt).or_insert(fresh);
        let id = self.declarations.activities.len() as ActivityId;
        self.declarations.activities.push(DeclaredActivity { tree, place, signature, parameters });
        self.note_work(place, tree.name);
        if tree.kind == ast::ActivityKind::Composite {
            self.declare_body(&tree.body, Place { composite: Some(id), ..place });
        }
        id
    }

    fn note_work(&mut self, place: Place, name: ast::Name) {
        let work = (self.text(name).into(), name);
        self.model.vocabulary.work.entry(place.owner).or_default().push(work);
    }

    pub(super) fn refuse_repeated_names(&mut self, plural: &str, names: impl Iterator<Item = ast::Name>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(self.text(name), name) {
                self.declared_twice(plural, name, first);
            }
        }
    }

    pub(super) fn within_limit<'t, T>(
        &mut self,
        items: &'t [T],
        plural: &str,
        span: fn(&T) -> Span,
    ) -> &'t [T] {
        if let Some(extra) = items.get(MAX_LIST_LENGTH) {
            self.report
                .add(error_at(span(extra), format!("there are more than {MAX_LIST_LENGTH} {plural} here")));
        }
        &items[..items.len().min(MAX_LIST_LENGTH)]
    }

    /// Lowers everything once where it is written, for its errors and its calls, and throws the result away.
    pub(super) fn check_frames_and_activities(&mut self) {
        for id in 0..self.declarations.activities.len() as ActivityId {
            self.activity(id);
        }
        for id in 0..self.declarations.frames.len() as FrameId {
            self.frame(id);
        }
        self.refuse_endless_calls();
    }

    fn refuse_endless_calls(&mut self) {
        let activities = &self.declarations.activities;
        let edges: Vec<Edge> = (self.declarations.frames.iter())
            .filter_map(|frame| Some((frame.place.composite?, &frame.calls)))
            .flat_map(|(from, calls)| calls.iter().map(move |&(to, span)| Edge { from, to, span }))
            .collect();
        let (order, knots) = cycles::sort(activities.len(), &edges);
        for knot in knots {
            self.report
                .add(cycles::error(&knot, "calls", |id| self.map.snippet(activities[id as usize].tree.name)));
        }
        let mut depths = vec![0; activities.len()];
        for id in order {
            let called = self.frames_of(Holder::Composite(id)).flat_map(|frame| &frame.calls);
            depths[id as usize] = called.map(|&(to, _)| depths[to as usize] + 1).max().unwrap_or(0);
            if depths[id as usize] == MAX_COMPOSITE_DEPTH + 1 {
                self.report.add(too_deep(activities[id as usize].tree.name));
            }
        }
    }

    pub(super) fn frames_of(&self, holder: Holder) -> impl Iterator<Item = &DeclaredFrame<'a>> {
        let ids = self.declarations.bodies.get(&holder).into_iter().flat_map(|declared| &declared.frames);
        ids.map(|&id| &self.declarations.frames[id as usize])
    }

    /// Each frame and activity of a concept, under the key by which it is overridden.
    pub(super) fn work_declared_by(&self, owner: ConceptId) -> Vec<(Overridden<'a>, (Span, Span))> {
        let holder = Holder::Concept(owner);
        let activities =
            (self.declarations.bodies.get(&holder).into_iter().flat_map(|declared| &declared.activities))
                .map(|&id| &self.declarations.activities[id as usize])
                .map(|activity| (activity.tree.name, Overridden::Activity(activity.signature)));
        let frames = self.frames_of(holder).map(|frame| (frame.tree.name, self.overridden_as(frame)));
        activities.chain(frames).map(|(name, key)| (key, (name, name))).collect()
    }

    pub(super) fn overridden_as(&self, frame: &DeclaredFrame<'a>) -> Overridden<'a> {
        let name = self.text(frame.tree.name);
        if frame.is_workframe { Overridden::Workframe(name) } else { Overridden::Thoughtframe(name) }
    }

    /// `current`, and the parameters of an activity and of the composites around it.
    pub(super) fn scope(&self, owner: ConceptId, innermost: Option<ActivityId>) -> Scope<'a> {
        let mut scope = Scope::of(owner);
        for id in self.outwards(innermost).collect::<Vec<_>>().into_iter().rev() {
            let (activity, key) = (&self.declarations.activities[id as usize], self.links.key(id));
            for ((index, parameter), &of_type) in
                (0..).zip(&activity.tree.parameters).zip(&activity.parameters)
            {
                scope.locals.push((
                    self.text(parameter.name),
                    Expr::Name(Name::Parameter(key, index)),
                    of_type,
                ));
            }
        }
        scope
    }

    pub(super) fn outwards(&self, innermost: Option<ActivityId>) -> impl Iterator<Item = ActivityId> {
        std::iter::successors(innermost, |&id| self.declarations.activities[id as usize].place.composite)
    }
}

pub fn too_deep(name: Span) -> Diagnostic {
    error_at(name, format!("composite activities call each other more than {MAX_COMPOSITE_DEPTH} deep"))
}
