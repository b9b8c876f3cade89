//! What the names in a question stand for. They are looked up late, since a run may create a performer.

use brahms_model::ir::{AttributeId, AttributeKind, ConceptId, FrameKey, Slot};
use brahms_semantics::System;
use brahms_syntax::{Diagnostic, did_you_mean};

/// A slot, or a whole map or relation, in one performer's beliefs.
pub struct Belief {
    pub holder: ConceptId,
    /// With its spaces as the rules write them.
    pub text: String,
    subject: ConceptId,
    attribute: AttributeId,
    has_key: bool,
}

impl Belief {
    pub fn covers(&self, system: &System, slot: Slot) -> bool {
        let bare = |text: &str| text.replace(['"', ' '], "");
        (slot.subject, slot.attribute) == (self.subject, self.attribute)
            && (!self.has_key || bare(&system.slot_text(slot)) == bare(&self.text))
    }
}

/// `Robot.wf_medicine`. Composites can each have a frame of one name.
pub fn frame(system: &System, text: &str) -> Result<Vec<(ConceptId, FrameKey)>, Diagnostic> {
    let form =
        || Diagnostic::error(format!("`{text}` is not a performer and a frame, such as `Robot.wf_medicine`"));
    let (who, name) = text.trim().rsplit_once('.').ok_or_else(form)?;
    let (model, who) = (system.model(), performer(system, who)?);
    let frames = system.behaviour(who).map_or_else(Vec::new, |behaviour| model.frames_within(behaviour));
    let named: Vec<_> =
        frames.iter().filter(|&&it| model.frames[it].name == name).map(|&it| (who, it)).collect();
    if named.is_empty() {
        let hint = did_you_mean(name, frames.iter().map(|&it| model.frames[it].name.as_str()));
        return Err(Diagnostic::error(format!("`{}` has no frame `{name}`", system.name(who)))
            .with_optional_hint(hint));
    }
    Ok(named)
}

/// `Robot: Person.location`, `Robot: Robot.queue(1)` or `Robot: Person owns Cup`.
pub fn belief(system: &System, text: &str) -> Result<Belief, Diagnostic> {
    let form = || {
        Diagnostic::error(format!("`{text}` is not a performer and a slot, such as `Robot: Person.location`"))
    };
    let (holder, slot) = text.split_once(':').ok_or_else(form)?;
    let holder = performer(system, holder.trim())?;
    let (head, key) = slot.trim().split_at(slot.trim().find('(').unwrap_or(slot.trim().len()));
    let (subject, name, right, is_relation) = match head.split_whitespace().collect::<Vec<_>>()[..] {
        [dotted] => {
            dotted.rsplit_once('.').map(|(subject, name)| (subject, name, None, false)).ok_or_else(form)?
        }
        [subject, name] => (subject, name, None, true),
        [subject, name, right] => (subject, name, Some(right), true),
        _ => return Err(form()),
    };
    let lookup =
        |name| if name == "current" { Ok(holder) } else { concept(system, name, "concept", |_| true) };
    let subject = lookup(subject)?;
    let attribute = attribute(system, subject, name, is_relation)?;
    let subject_name = system.name(subject);
    let text = match right.map(lookup).transpose()? {
        Some(right) => format!("{subject_name} {name} {}", system.name(right)),
        None if is_relation => format!("{subject_name} {name}"),
        None => format!("{subject_name}.{name}{key}"),
    };
    Ok(Belief { holder, text, subject, attribute, has_key: right.is_some() || !key.is_empty() })
}

fn attribute(
    system: &System,
    subject: ConceptId,
    name: &str,
    is_relation: bool,
) -> Result<AttributeId, Diagnostic> {
    let built_in = [AttributeId::LOCATION, AttributeId::GESTURE, AttributeId::CONTAINS];
    let own = (0..).map(AttributeId).zip(&system.model().attributes).filter(|(id, attribute)| {
        let mut declarers = attribute.declarations.iter().map(|(declarer, _)| declarer);
        (attribute.kind == AttributeKind::Relation) == is_relation
            && (built_in.contains(id)
                || declarers.any(|it| *it == subject || system.ancestors(subject).contains(it)))
    });
    own.clone().find(|(_, attribute)| attribute.name == name).map(|(id, _)| id).ok_or_else(|| {
        let kind = if is_relation { "relation" } else { "attribute" };
        Diagnostic::error(format!("`{}` has no {kind} `{name}`", system.name(subject)))
            .with_optional_hint(did_you_mean(name, own.map(|(_, attribute)| attribute.name.as_str())))
    })
}

fn performer(system: &System, name: &str) -> Result<ConceptId, Diagnostic> {
    concept(system, name, "agent or object", |it| system.kind(it).is_performer())
}

fn concept(
    system: &System,
    name: &str,
    kind: &str,
    fits: impl Fn(ConceptId) -> bool,
) -> Result<ConceptId, Diagnostic> {
    let candidates = || system.concepts().filter(|&it| fits(it));
    candidates().find(|&it| system.name(it) == name).ok_or_else(|| {
        Diagnostic::error(format!("there is no {kind} `{name}` at that time"))
            .with_optional_hint(did_you_mean(name, candidates().map(|it| system.name(it))))
    })
}
