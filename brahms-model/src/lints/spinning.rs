//! Repeating frames that, once started, go round for ever at one instant.

use brahms_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linter, Suspects, constant, is_zero};
use crate::ir::{
    Action, ActivityKind, AttributeId, Comparison, Conclude, Direction, Expr, Frame, FrameKind, Model,
    SlotRef, Step, Test, Topic,
};

pub(super) fn frames(linter: &Linter) -> Vec<Diagnostic> {
    let model = linter.model;
    let (mut readers, mut writers) = (Users::default(), Users::default());
    for frame in model.frames.values() {
        guard_attributes(frame).for_each(|attribute| readers.add(attribute, frame.span));
        frame.concludes().for_each(|conclude| writers.add(conclude.target.attribute, frame.span));
    }
    for detectable in model.detectables.values() {
        detectable.pattern.slots().iter().for_each(|slot| readers.add(slot.attribute, detectable.span));
    }
    let mut suspects = Suspects::default();
    for frame in model.frames.values().filter(|frame| frame.repeat) {
        suspects.judge(frame.span, || {
            let effects = instant_effects(model, frame)?;
            let read: FxHashSet<_> = guard_attributes(frame).collect();
            let is_heard = effects.iter().any(|&attribute| readers.has_other(attribute, frame.span));
            let may_be_stopped =
                is_heard && read.iter().any(|&attribute| writers.has_other(attribute, frame.span));
            let mut changes = frame.concludes().filter(|conclude| read.contains(&conclude.target.attribute));
            let spins = !may_be_stopped
                && changes.all(|conclude| keeps_guard(frame, conclude))
                && (!frame.can_be_futile() || frame.concludes().any(counts));
            spins.then(|| {
                Diagnostic::warning(format!(
                    "once `{}` starts, it repeats for ever at one instant",
                    frame.name
                ))
                .with_label(frame.span, "it takes no time, and does nothing to make its guard false")
                .with_hint(if frame.kind == FrameKind::Thoughtframe {
                    "conclude something that its guard tests, or leave out `repeat: true`"
                } else {
                    "give an activity a `max_duration`, or conclude something that its guard tests"
                })
            })
        });
    }
    suspects.warnings()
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

fn guard_attributes(frame: &Frame) -> impl Iterator<Item = AttributeId> {
    frame.guard.iter().flat_map(|condition| condition.test.slots()).map(|slot| slot.attribute)
}

/// The attributes that the frame concludes or sends. `None` if it may take time, or do more than that.
fn instant_effects(model: &Model, frame: &Frame) -> Option<Vec<AttributeId>> {
    let read: FxHashSet<_> = guard_attributes(frame).collect();
    for detectable in frame.detectables.iter().map(|&key| &model.detectables[key]) {
        let notices_guard = detectable.pattern.slots().iter().any(|slot| read.contains(&slot.attribute));
        if detectable.action == Action::Impasse || notices_guard {
            return None;
        }
    }
    let mut effects = Vec::new();
    for step in &frame.body {
        let call = match step {
            Step::Call(call) => call,
            Step::Conclude(conclude) => {
                effects.push(conclude.target.attribute);
                continue;
            }
            Step::Delete(..) => return None,
        };
        let activity = &model.activities[call.activity];
        match &activity.kind {
            _ if !is_zero(call.given(&activity.max_duration)) => return None,
            ActivityKind::Primitive | ActivityKind::Print { .. } | ActivityKind::PrintBelief { .. } => {}
            ActivityKind::Communicate { about, .. } | ActivityKind::Broadcast { about, .. } => {
                for transfer in about {
                    let (Direction::Send, Topic::Slots(slot)) = (transfer.direction, &transfer.topic) else {
                        return None;
                    };
                    effects.push(slot.attribute);
                }
            }
            _ => return None,
        }
    }
    Some(effects)
}

/// Whether a conclude misses the store that the guard reads, or writes just what the guard asks for.
fn keeps_guard(frame: &Frame, conclude: &Conclude) -> bool {
    let reads_facts = frame.kind == FrameKind::Factframe;
    let attribute = conclude.target.attribute;
    let mut tests =
        frame.guard.iter().filter(|it| it.test.slots().iter().any(|slot| slot.attribute == attribute));
    is_zero(if reads_facts { &conclude.fact_certainty } else { &conclude.belief_certainty })
        || tests.all(|condition| {
            matches!(&condition.test, Test::Compare(Expr::Slot(_), Comparison::Equal, wanted)
                if !condition.negated && constant(wanted).is_some() && *wanted == conclude.value)
        })
}

/// Whether it computes a slot from itself, and so is never futile.
fn counts(conclude: &Conclude) -> bool {
    let target = &conclude.target;
    let is_target = |slot: &&SlotRef| {
        (&slot.subject, slot.attribute, &slot.key) == (&target.subject, target.attribute, &target.key)
    };
    matches!(conclude.value, Expr::Binary(_))
        && !is_zero(&conclude.belief_certainty)
        && conclude.value.slots().iter().any(is_target)
}
