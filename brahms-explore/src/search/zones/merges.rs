//! Merging: an activity with no effect, and one of fixed length that follows it, are timed as one.
//!
//! The second is begun at once, and lasts as long as both, so the moment between them is never an event. Nothing can tell,
//! unless the workframe is suspended, or the performer is carried off before a move. The search looks out for those.

use brahms_model::ir::{
    ActivityKey, ActivityKind, Atom, ConceptId, FrameKey, LONGEST_DURATION, Model, Step, TextId, Value, Who,
};
use brahms_semantics::{Level, Window};

use super::moves::{Moves, Situation};
use crate::search::packing::timers;
use crate::search::shared::{Halt, Shared};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Merge {
    pub who: ConceptId,
    pub first: ActivityKey,
    frame: FrameKey,
    then_moves: bool,
}

impl Moves<'_, '_> {
    /// Goes on to the second of each pair of activities whose first has just begun.
    pub(super) fn merge(&mut self, situation: &mut Situation) -> Result<Vec<Merge>, Halt> {
        let mut merges = Vec::new();
        if !(situation.settled && self.precision.skips_instants()) {
            return Ok(merges);
        }
        let actors = self.shared.layout().actors.clone();
        for who in actors {
            let begun = {
                let layout = self.shared.layout();
                let (work, left) = layout.activity(who, &mut situation.words);
                left.filter(|&left| timers::of_token(left).is_none())
                    .and_then(|left| Some((Merge::of(self.shared, who, work)?, left)))
            };
            let Some((merge, first)) =
                begun.filter(|it| !self.precision.suspensions.contains_key(&it.0.first))
            else {
                continue;
            };
            let Some(mut words) = self.grouper.skip(&situation.words, who)? else { continue };
            let mut layout = self.shared.layout_mut();
            let is_fixed = |it: &Window| {
                it.earliest == it.latest && (1..=LONGEST_DURATION - first.latest).contains(&it.latest)
            };
            let Some(second) = layout.activity(who, &mut words).1.filter(is_fixed) else { continue };
            layout.put_time_left(who, &mut words, first.after(second.latest));
            situation.words = words;
            merges.push(merge);
            self.merges.extend((!self.merges.contains(&merge)).then_some(merge));
        }
        Ok(merges)
    }
}

impl Merge {
    /// Of the activity that the performer has just begun, if the next is sure to begin in the same way whenever it does.
    fn of(shared: &Shared, who: ConceptId, work: &Level) -> Option<Self> {
        let (model, current) = (shared.question.program.model(), work.current.as_ref()?);
        let frame = &model.frames[current.instance.frame];
        let [Step::Call(first), Step::Call(second), ..] = &frame.body[current.step as usize..] else {
            return None;
        };
        let is_named = |activity: ActivityKey| {
            let mut atoms = shared.question.properties.atoms.iter();
            atoms.any(|named| asks_about(&named.atom, who, &model.activities[activity].name))
        };
        let is_seamless = frame.detectables.is_empty()
            && matches!(model.activities[first.activity].kind, ActivityKind::Primitive)
            && begins_quietly(model, second.activity)
            && second.arguments.iter().all(|argument| argument.slots().is_empty())
            && !is_named(first.activity)
            && !is_named(second.activity);
        let then_moves = matches!(model.activities[second.activity].kind, ActivityKind::Move { .. });
        let frame = current.instance.frame;
        is_seamless.then_some(Self { who, first: first.activity, frame, then_moves })
    }

    /// Whether anything that the search has seen could have told the two apart.
    pub fn is_disturbed(&self, shared: &Shared) -> bool {
        let findings = shared.findings();
        let alike = shared.alike.set_of(self.who).unwrap_or(std::slice::from_ref(&self.who));
        findings.suspended.contains(&self.frame)
            || self.then_moves && alike.iter().any(|it| findings.carried.contains(it))
    }
}

fn begins_quietly(model: &Model, activity: ActivityKey) -> bool {
    use ActivityKind::{Broadcast, Communicate, Get, Move, Primitive, Put};
    let activity = &model.activities[activity];
    let is_plain = matches!(
        activity.kind,
        Primitive | Move { .. } | Communicate { .. } | Broadcast { .. } | Get { .. } | Put { .. }
    );
    is_plain && activity.when.constant() == Some(Value::Text(TextId::END))
}

fn asks_about(atom: &Atom, who: ConceptId, activity: &str) -> bool {
    match atom {
        Atom::Does(Who::Is(other), _) if *other != who => false,
        Atom::Does(_, name) => name == activity,
        Atom::Count(count) => count.atoms.iter().any(|atom| asks_about(atom, who, activity)),
        Atom::Errs(atom) => asks_about(atom, who, activity),
        _ => false,
    }
}
