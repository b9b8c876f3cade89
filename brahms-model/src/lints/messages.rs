//! Messages that do not carry what they seem to, or do not go where they seem to.

use brahms_syntax::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linter, Suspects};
use crate::analysis::{Domain, Way};
use crate::ir::{
    Activity, ActivityKind, AttributeId, Direction, Expr, SlotRef, Step, Topic, Transfer, Value,
};

/// A `send` whose right side is a value that the sender cannot then believe.
pub(super) fn misleading_sends(linter: &Linter, suspects: &mut Suspects) {
    for cast in &linter.casts {
        let own = cast.behaviour;
        let could_believe = |slot: &SlotRef, value: Value| {
            let from_others = [Way::Noticed(own), Way::Told(Some(own)), Way::Told(None)];
            linter.presence.could_conclude(own, slot.attribute, value)
                || (linter.presence.could_hold(linter.model, &from_others, Some(own), None, slot)
                    && linter.values.of_attribute(slot.attribute).contains(value))
        };
        for frame in cast.frames(linter.model) {
            // What the concludes since the last activity have surely set, by attribute.
            let mut just_set = FxHashMap::default();
            for step in &frame.body {
                let call = match step {
                    Step::Call(call) => call,
                    Step::Conclude(conclude) => {
                        let is_sure = conclude.belief_certainty.number() == Some(100.0);
                        let value = conclude.value.constant().filter(|_| is_sure);
                        just_set.insert(conclude.target.attribute, (&conclude.target, value));
                        continue;
                    }
                    Step::Delete(..) => continue,
                };
                for (transfer, slot, written) in sends(&linter.model.activities[call.activity]) {
                    suspects.judge(transfer.span, || {
                        let written = call.given(written).constant().filter(|&it| it != Value::Unknown)?;
                        let differs = match just_set.get(&slot.attribute) {
                            Some(&(set, Some(value)))
                                if (&set.subject, &set.key) == (call.given(&slot.subject), &slot.key) =>
                            {
                                !Domain::of(value).contains(written)
                            }
                            _ => !could_believe(slot, written),
                        };
                        differs.then(|| misleading(linter, linter.name(cast.example), transfer, slot))
                    });
                }
                just_set.clear();
            }
        }
    }
}

fn misleading(linter: &Linter, who: &str, transfer: &Transfer, slot: &SlotRef) -> Diagnostic {
    let slot = linter.quote(slot.span);
    Diagnostic::warning(format!(
        "this sends what `{who}` believes about `{slot}`, which is not the value written"
    ))
    .with_label(transfer.span, "the right side is ignored")
    .with_hint(format!("conclude the value before the activity, or write `send({slot} = ?)`"))
}

fn sends(activity: &Activity) -> impl Iterator<Item = (&Transfer, &SlotRef, &Expr)> {
    activity.transfers().iter().filter_map(|transfer| {
        match (transfer.direction, &transfer.topic, &transfer.written_value) {
            (Direction::Send, Topic::Slots(slot), Some(written)) => Some((transfer, slot, written)),
            _ => None,
        }
    })
}

/// A broadcast with `to`, by a sender that has no location and does not move.
pub(super) fn broadcasts_from_nowhere(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    let mut placed: FxHashSet<_> = model.start.locations.iter().map(|&(who, _)| who).collect();
    let facts = model.start.facts.iter().map(|(slot, _)| slot);
    placed.extend(facts.filter(|slot| slot.attribute == AttributeId::LOCATION).map(|slot| slot.subject));
    for cast in &linter.casts {
        let Some(&nowhere) = cast.members.iter().find(|who| !placed.contains(who)) else { continue };
        let mut concludes = cast.frames(model).flat_map(|frame| frame.concludes());
        if cast.calls(model).any(|(_, activity)| matches!(activity.kind, ActivityKind::Move { .. }))
            || concludes
                .any(|it| it.target.attribute == AttributeId::LOCATION && it.target.subject == Expr::Current)
        {
            continue;
        }
        for (_, activity) in cast.calls(model) {
            if matches!(&activity.kind, ActivityKind::Broadcast { to, .. } if !to.areas.is_empty()) {
                let (name, who) = (&activity.name, linter.name(nowhere));
                suspects.judge(activity.span, || {
                    let message = format!("`{name}` reaches every agent, because `{who}` has no location");
                    let warning =
                        Diagnostic::warning(message).with_label(activity.span, "its `to` is ignored");
                    Some(warning.with_hint(format!("give `{who}` a `location:`, or leave out `to`")))
                });
            }
        }
    }
}
