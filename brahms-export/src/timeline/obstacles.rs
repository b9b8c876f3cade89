//! Why each frame is not running, recorded whenever the reason changes.

use std::collections::BTreeSet;

use brahms_model::ir::{AttributeId, BehaviourKey, ConceptId, FrameKey, FrameKind};
use brahms_semantics::{Event, Holder, System};
use brahms_sim::Obstacle;
use rustc_hash::FxHashMap;

use super::run::{Draft, LaneId, ReasonId};

#[derive(Default)]
pub(super) struct Obstacles {
    reasons: FxHashMap<(FrameKey, Obstacle), ReasonId>,
    behaviours: FxHashMap<BehaviourKey, Vec<Watched>>,
    /// For each of a performer's frames, its latest reason, and whether only a slot can change that.
    latest: FxHashMap<ConceptId, Vec<Option<(ReasonId, bool)>>>,
    fact_readers: FxHashMap<AttributeId, BTreeSet<ConceptId>>,
    /// Those with a variable that ranges over concepts, and so over any that is created or deleted.
    rangers: BTreeSet<ConceptId>,
}

struct Watched {
    key: FrameKey,
    reads: Vec<AttributeId>,
    is_in_composite: bool,
}

impl Obstacles {
    /// Begins to watch a performer's frames.
    pub fn add(&mut self, draft: &mut Draft, system: &System, who: ConceptId, lane: LaneId) {
        let (model, Some(behaviour)) = (system.model(), system.behaviour(who)) else { return };
        let frames = self.behaviours.entry(behaviour).or_insert_with(|| {
            let own = model.behaviours[behaviour].frames().count();
            let watch = |(index, key): (usize, FrameKey)| Watched {
                key,
                reads: system.program().frame(key).reads.clone(),
                is_in_composite: index >= own,
            };
            model.frames_within(behaviour).into_iter().enumerate().map(watch).collect()
        });
        for frame in frames.iter() {
            if model.frames[frame.key].variables.iter().any(|variable| variable.of_type.is_concept()) {
                self.rangers.insert(who);
            }
            // Futility looks at the facts too.
            if model.frames[frame.key].kind == FrameKind::Factframe || model.frames[frame.key].can_be_futile()
            {
                frame
                    .reads
                    .iter()
                    .for_each(|&read| _ = self.fact_readers.entry(read).or_default().insert(who));
            }
        }
        self.latest.insert(who, vec![None; frames.len()]);
        self.update(draft, system, who, lane, None);
    }

    /// Looks again at the frames whose reasons a rule of `actor` may have changed.
    pub fn follow(
        &mut self,
        draft: &mut Draft,
        system: &System,
        lanes: &FxHashMap<ConceptId, LaneId>,
        actor: ConceptId,
        events: &[Event],
    ) {
        let mut touched = BTreeSet::from([actor]);
        let mut changed = Some(BTreeSet::new());
        for event in events {
            match event {
                Event::Belief { who, .. } => _ = touched.insert(*who),
                Event::Fact { slot, .. } => {
                    touched.extend(self.fact_readers.get(&slot.attribute).into_iter().flatten())
                }
                Event::Created { concept, .. } | Event::Deleted { concept, .. } => {
                    touched.insert(*concept);
                    changed = None;
                }
                _ => {}
            }
            if let (Event::Belief { slot, .. } | Event::Fact { slot, .. }, Some(changed)) =
                (event, &mut changed)
            {
                changed.insert(slot.attribute);
            }
        }
        if changed.is_none() {
            touched.extend(&self.rangers);
        }
        for (who, &lane) in touched.into_iter().filter_map(|who| Some((who, lanes.get(&who)?))) {
            self.update(draft, system, who, lane, changed.as_ref());
        }
    }

    /// With no `changed`, any attribute may have.
    fn update(
        &mut self,
        draft: &mut Draft,
        system: &System,
        who: ConceptId,
        lane: LaneId,
        changed: Option<&BTreeSet<AttributeId>>,
    ) {
        let (model, Some(behaviour)) = (system.model(), system.behaviour(who)) else { return };
        let Some(latest) = self.latest.get_mut(&who) else { return };
        for (frame, latest) in self.behaviours[&behaviour].iter().zip(latest) {
            let is_untouched =
                || changed.is_some_and(|changed| !frame.reads.iter().any(|it| changed.contains(it)));
            if matches!(latest, Some((_, true))) && is_untouched() {
                continue;
            }
            let obstacle = Obstacle::of(system, who, frame.key);
            let waits_for_slot = !frame.is_in_composite && matches!(obstacle, Obstacle::Condition(_));
            let reason = *self.reasons.entry((frame.key, obstacle)).or_insert_with_key(|(key, obstacle)| {
                let (about_facts, slots) = match obstacle {
                    Obstacle::Condition(failed) => (failed.store == Holder::Facts, &failed.slots[..]),
                    _ => (false, &[][..]),
                };
                let words = draft.text(&obstacle.describe(system, *key));
                let source = obstacle.span(&model.frames[*key]).map(|span| draft.source(span));
                let slots = slots.iter().map(|&slot| draft.text(&system.slot_text(slot))).collect();
                draft.run.reasons.push((words, source, about_facts, slots));
                draft.run.reasons.len() - 1
            });
            if latest.replace((reason, waits_for_slot)).is_none_or(|(old, _)| old != reason) {
                let row = (lane, draft.frame(model, frame.key), draft.step(), reason);
                draft.run.obstacles.push(row);
            }
        }
    }
}
