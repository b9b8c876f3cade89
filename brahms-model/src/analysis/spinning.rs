//! Repeating frames that, once started, go round for ever at one instant.

use brahms_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Effect, Role, effects};
use crate::ir::{
    Action, ActivityKind, AttributeId, Call, Comparison, Conclude, Direction, Expr, Frame, FrameKey,
    FrameKind, Model, SlotRef, Source, Step, Template, Test, Topic, Value,
};

pub fn spinning(model: &Model) -> FxHashSet<FrameKey> {
    let (mut readers, mut thinkers) = (Users::default(), Users::default());
    for frame in model.frames.values() {
        for (attribute, effect) in
            effects(model, frame).into_iter().filter_map(|it| Some((it.reach.attribute?, it)))
        {
            match effect.role {
                Role::Guard => readers.add(attribute, frame.span),
                // Any detectable may stop it, its own too.
                Role::Detection => readers.0.extend([(attribute, None)]),
                Role::Conclude(_) if effect.writes && frame.kind == FrameKind::Thoughtframe => {
                    thinkers.add(attribute, frame.span);
                }
                _ => {}
            }
        }
    }
    let rangers = model.frames.values().filter(|frame| ranges(frame)).map(|frame| frame.span);
    let rangers = FxHashSet::from_iter(rangers);
    let spins = |frame: &Frame| {
        let effects = effects(model, frame);
        let attributes = |wanted: fn(&Effect) -> bool| -> FxHashSet<_> {
            effects.iter().filter(|it| wanted(it)).filter_map(|it| it.reach.attribute).collect()
        };
        let read = attributes(|it| it.role == Role::Guard);
        if !is_instant(model, frame) || !read.is_disjoint(&attributes(|it| it.role == Role::Detection)) {
            return false;
        }
        let mut written = attributes(|it| it.writes && it.role != Role::Notice);
        for template in frame.calls().filter_map(|call| created_by(model, call)) {
            written.extend(template.facts.iter().chain(&template.beliefs).map(|(slot, _)| slot.attribute));
            if !read.is_disjoint(&written) || rangers.iter().any(|&other| other != frame.span) {
                return false;
            }
        }
        let is_heard = written.iter().any(|&attribute| readers.has_other(attribute, frame.span));
        // Only another thoughtframe can run between two of a thoughtframe's runs. A workframe may lose its place.
        let may_be_stopped = is_heard
            && (frame.kind != FrameKind::Thoughtframe
                || read.iter().any(|&attribute| thinkers.has_other(attribute, frame.span)));
        let mut changes = frame.concludes().filter(|conclude| read.contains(&conclude.target.attribute));
        !may_be_stopped
            && changes.all(|conclude| keeps_guard(frame, conclude))
            && (!frame.can_be_futile() || frame.concludes().any(counts))
    };
    model.frames.iter().filter(|(_, frame)| frame.repeat && spins(frame)).map(|(key, _)| key).collect()
}

/// For each attribute, its one user, or `None` if it has several.
#[derive(Default)]
struct Users(FxHashMap<AttributeId, Option<Span>>);

impl Users {
    fn add(&mut self, attribute: AttributeId, user: Span) {
        self.0.entry(attribute).or_insert(Some(user)).take_if(|first| *first != user);
    }

    fn has_other(&self, attribute: AttributeId, user: Span) -> bool {
        self.0.get(&attribute).is_some_and(|&only| only != Some(user))
    }
}

/// Whether it takes no time, and does no more than conclude, send, print and create.
fn is_instant(model: &Model, frame: &Frame) -> bool {
    let is_instant = |call: &Call| {
        let activity = &model.activities[call.activity];
        call.given(&activity.max_duration).is_zero()
            && match &activity.kind {
                ActivityKind::Primitive | ActivityKind::Print { .. } | ActivityKind::PrintBelief { .. } => {
                    true
                }
                ActivityKind::Communicate { about, .. } | ActivityKind::Broadcast { about, .. } => about
                    .iter()
                    .all(|it| matches!((it.direction, &it.topic), (Direction::Send, Topic::Slots(_)))),
                _ => created_by(model, call).is_some(),
            }
    };
    frame.detectables.iter().all(|&key| model.detectables[key].action != Action::Impasse)
        && !frame.body.iter().any(|step| matches!(step, Step::Delete(..)))
        && frame.calls().all(is_instant)
}

/// The type of what a call creates, if that is fixed and has no frames.
fn created_by<'m>(model: &'m Model, call: &Call) -> Option<&'m Template> {
    let ActivityKind::Create(create) = &model.activities[call.activity].kind else { return None };
    let template = match &create.source {
        Source::Template(template) => *template,
        Source::Concept { source, .. } => match call.given(source).constant()? {
            Value::Concept(source) => model.concept(source).template?,
            _ => return None,
        },
    };
    Some(&model.templates[template]).filter(|it| it.behaviour.is_none())
}

/// Whether a new concept may give it a new instance.
fn ranges(frame: &Frame) -> bool {
    let mut ranges = false;
    let is_concept = |variable: usize| frame.variables[variable].of_type.is_concept();
    frame
        .guard
        .iter()
        .for_each(|it| it.test.walk(&mut |expr| ranges |= expr.variable().is_some_and(is_concept)));
    ranges
}

/// Whether a conclude misses the store that the guard reads, or writes just what the guard asks for.
fn keeps_guard(frame: &Frame, conclude: &Conclude) -> bool {
    let reads_facts = frame.kind == FrameKind::Factframe;
    let attribute = conclude.target.attribute;
    let mut tests =
        frame.guard.iter().filter(|it| it.test.slots().iter().any(|slot| slot.attribute == attribute));
    (if reads_facts { &conclude.fact_certainty } else { &conclude.belief_certainty }).is_zero()
        || tests.all(|condition| {
            matches!(&condition.test, Test::Compare(Expr::Slot(_), Comparison::Equal, wanted)
                if !condition.negated && wanted.constant().is_some() && *wanted == conclude.value)
        })
}

/// Whether it computes a slot from itself, and so is never futile.
fn counts(conclude: &Conclude) -> bool {
    let target = &conclude.target;
    let is_target = |slot: &&SlotRef| {
        (&slot.subject, slot.attribute, &slot.key) == (&target.subject, target.attribute, &target.key)
    };
    matches!(conclude.value, Expr::Binary(_))
        && !conclude.belief_certainty.is_zero()
        && conclude.value.slots().iter().any(is_target)
}
