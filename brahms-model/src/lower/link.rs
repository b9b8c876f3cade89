//! Giving each performer its frames, with every call sent to its own version of the activity.
//!
//! A frame or an outermost activity is lowered again for each distinct list of activities that its calls
//! reach, and shared otherwise. What no performer can reach is left out.

use std::rc::Rc;

use brahms_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::cycles::{self, Edge};
use super::declarations::{ActivityId, FrameId, Holder, MAX_COMPOSITE_DEPTH, Signature, too_deep};
use super::inheritance::{Ancestry, Parents};
use super::types::instance_kind;
use crate::ir::{
    Activity, ActivityKey, ActivityKind, Behaviour, BehaviourKey, ConceptId, ConceptKind, Expr, FrameKey,
    FrameKind, Template, TemplateKey, Value,
};

#[derive(Default)]
pub struct Links {
    /// False while frames and activities are only being checked.
    linking: bool,
    /// What each activity stands for in the frame or outermost activity being lowered.
    keys: FxHashMap<ActivityId, ActivityKey>,
    frames: FxHashMap<(FrameId, Vec<ActivityKey>), FrameKey>,
    activities: FxHashMap<(ActivityId, Vec<ActivityKey>), ActivityKey>,
    by_frames: FxHashMap<Vec<FrameKey>, BehaviourKey>,
    /// For those who add nothing of their own.
    by_parents: FxHashMap<Parents, Option<BehaviourKey>>,
    templates: FxHashMap<Parents, TemplateKey>,
    unfilled: Vec<(TemplateKey, Rc<Ancestry>)>,
    /// The kinds of type, below some class or any, that all have a template.
    pub open_sources: FxHashSet<(ConceptKind, Option<ConceptId>)>,
}

impl Links {
    pub fn key(&self, activity: ActivityId) -> ActivityKey {
        self.keys.get(&activity).copied().unwrap_or_default()
    }
}

/// The activities of one performer.
struct Versions {
    by_signature: FxHashMap<Signature, ActivityId>,
    linked: FxHashMap<ActivityId, Option<ActivityKey>>,
    /// The calls being followed.
    open: Vec<Edge>,
}

impl Lowerer<'_> {
    pub(super) fn link(&mut self) {
        self.links = Links { linking: true, ..Links::default() };
        self.model.detectables = Default::default();
        for id in self.model.concept_ids() {
            if self.model.concept(id).kind.is_performer() {
                let own = Some(id).filter(|&id| self.declarations.bodies.contains_key(&Holder::Concept(id)));
                self.model.concepts[id.index()].behaviour = self.behaviour(own, &self.ancestry_of(id));
            }
        }
        while let Some((key, ancestry)) = self.links.unfilled.pop() {
            self.model.templates[key].behaviour = self.behaviour(None, &ancestry);
            self.fill_template(key, &ancestry);
        }
    }

    fn behaviour(&mut self, own: Option<ConceptId>, ancestry: &Ancestry) -> Option<BehaviourKey> {
        if let (None, Some(&shared)) = (own, self.links.by_parents.get(&ancestry.parents)) {
            return shared;
        }
        let declarations = &self.declarations;
        let body = |owner| declarations.bodies.get(&Holder::Concept(owner)).into_iter();
        let activities = self.inherited(own, ancestry, |owner| {
            body(owner)
                .flat_map(|body| &body.activities)
                .map(|&id| (declarations.activities[id as usize].signature, id))
        });
        let frames = self.inherited(own, ancestry, |owner| {
            body(owner)
                .flat_map(|body| &body.frames)
                .map(|&id| (self.overridden_as(&declarations.frames[id as usize]), id))
        });
        let mut frames: Vec<FrameId> = frames.into_iter().map(|(_, nearest, _)| nearest.item).collect();
        frames.sort_unstable();
        let by_signature =
            activities.into_iter().map(|(signature, nearest, _)| (signature, nearest.item)).collect();
        let mut versions = Versions { by_signature, linked: FxHashMap::default(), open: Vec::new() };
        let frames: Vec<FrameKey> =
            frames.into_iter().filter_map(|id| self.link_frame(id, &mut versions)).collect();
        let behaviour = (!frames.is_empty()).then(|| {
            let key =
                self.links.by_frames.get(&frames).copied().unwrap_or_else(|| self.add_behaviour(&frames));
            self.links.by_frames.insert(frames, key);
            key
        });
        if own.is_none() {
            self.links.by_parents.insert(ancestry.parents.clone(), behaviour);
        }
        behaviour
    }

    fn add_behaviour(&mut self, frames: &[FrameKey]) -> BehaviourKey {
        let is_thought = |&key: &FrameKey| self.model.frames[key].kind == FrameKind::Thoughtframe;
        let (thoughtframes, workframes) = frames.iter().copied().partition(is_thought);
        self.model.behaviours.insert(Behaviour { thoughtframes, workframes })
    }

    /// A composite's frames, which belong to the copy of it that is being lowered.
    pub(super) fn behaviour_inside(&mut self, composite: Holder) -> BehaviourKey {
        if !self.links.linking {
            return BehaviourKey::default();
        }
        let ids =
            self.declarations.bodies.get(&composite).map(|body| body.frames.clone()).unwrap_or_default();
        let frames: Vec<FrameKey> = ids.into_iter().filter_map(|id| self.add_frame(id)).collect();
        self.add_behaviour(&frames)
    }

    fn add_frame(&mut self, id: FrameId) -> Option<FrameKey> {
        let frame = self.frame(id)?;
        Some(self.model.frames.insert(frame))
    }

    fn link_frame(&mut self, id: FrameId, versions: &mut Versions) -> Option<FrameKey> {
        let calls = self.declarations.frames[id as usize].calls.clone();
        let reached = self.link_calls(None, &calls, versions)?;
        if let Some(&shared) = self.links.frames.get(&(id, reached.clone())) {
            return Some(shared);
        }
        self.links.keys = calls.iter().map(|call| call.0).zip(reached.iter().copied()).collect();
        let key = self.add_frame(id)?;
        self.links.frames.insert((id, reached), key);
        Some(key)
    }

    /// Overriding can close a cycle that no one concept has.
    fn link_calls(
        &mut self,
        caller: Option<ActivityId>,
        calls: &[(ActivityId, Span)],
        versions: &mut Versions,
    ) -> Option<Vec<ActivityKey>> {
        let link = |&(written, span): &(ActivityId, Span)| {
            let to = versions.by_signature[&self.declarations.activities[written as usize].signature];
            if let Some(&linked) = versions.linked.get(&to) {
                return linked;
            }
            let depth = versions.open.len();
            versions.open.extend(caller.map(|from| Edge { from, to, span }));
            let linked = if let Some(first) = versions.open.iter().position(|edge| edge.from == to) {
                let name = |id| self.text(self.declarations.activities[id as usize].tree.name);
                self.fail(cycles::error(&versions.open[first..], "calls", name))
            } else if versions.open.len() > MAX_COMPOSITE_DEPTH {
                self.fail(too_deep(span))
            } else {
                self.link_activity(to, versions)
            };
            versions.open.truncate(depth);
            versions.linked.insert(to, linked);
            linked
        };
        calls.iter().map(link).collect()
    }

    fn link_activity(&mut self, id: ActivityId, versions: &mut Versions) -> Option<ActivityKey> {
        let (inside, calls) = self.reached_inside(id);
        let reached = self.link_calls(Some(id), &calls, versions)?;
        if let Some(&shared) = self.links.activities.get(&(id, reached.clone())) {
            return Some(shared);
        }
        self.links.keys = calls.iter().map(|call| call.0).zip(reached.iter().copied()).collect();
        // Fields and frames name these activities, so each needs its key before any is lowered.
        for &each in &inside {
            self.links.keys.insert(each, self.model.activities.insert(unfinished_activity()));
        }
        for each in inside {
            let activity = self.activity(each)?;
            self.model.activities[self.links.key(each)] = activity;
        }
        self.links.activities.insert((id, reached), self.links.key(id));
        Some(self.links.key(id))
    }

    /// An outermost activity with those inside it that it can reach, and their calls of outermost activities.
    fn reached_inside(&self, outermost: ActivityId) -> (Vec<ActivityId>, Vec<(ActivityId, Span)>) {
        let (mut inside, mut outward) = (vec![outermost], Vec::new());
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&id) = inside.get(next) {
            next += 1;
            for &(called, span) in self.frames_of(Holder::Composite(id)).flat_map(|frame| &frame.calls) {
                match self.declarations.activities[called as usize].place.composite {
                    _ if !seen.insert(called) => {}
                    Some(_) => inside.push(called),
                    None => outward.push((called, span)),
                }
            }
        }
        (inside, outward)
    }

    /// The template for new instances with these parents. Its frames and initial values come later.
    pub(super) fn template(&mut self, parents: &[ConceptId], at: Span) -> Option<TemplateKey> {
        if !self.links.linking {
            return Some(TemplateKey::default());
        }
        if let Some(&known) = self.links.templates.get(parents) {
            return Some(known);
        }
        let ancestry = self.ancestry(parents, at)?;
        let others = ancestry.ancestors.iter().filter(|&&ancestor| ancestor != parents[0]);
        let key = self.model.templates.insert(Template {
            kind: instance_kind(self.model.concept(parents[0]).kind),
            ancestors: parents[..1].iter().chain(others).copied().collect(),
            behaviour: None,
            location: None,
            beliefs: Vec::new(),
            facts: Vec::new(),
        });
        if let [only] = *parents {
            self.model.concepts[only.index()].template = Some(key);
        }
        self.links.templates.insert(parents.into(), key);
        self.links.unfilled.push((key, ancestry));
        Some(key)
    }
}

fn unfinished_activity() -> Activity {
    let nothing = || Expr::Value(Value::Unknown);
    Activity {
        name: String::new(),
        span: Span::default(),
        display: None,
        parameters: Vec::new(),
        priority: nothing(),
        random: nothing(),
        min_duration: nothing(),
        max_duration: nothing(),
        when: nothing(),
        resources: Vec::new(),
        kind: ActivityKind::Primitive,
        is_stub: false,
    }
}
