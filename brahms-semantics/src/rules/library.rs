//! The activities of `brahms.base.system`.

use brahms_model::ir::{ActivityKind, AttributeId, Expr, Key, Slot, Value};

use super::Turn;
use super::activities::Invocation;
use super::fields::Fields;
use crate::error::Result;
use crate::event::{Cause, Event};
use crate::state::{Holder, Region};

impl Turn<'_, '_> {
    pub(super) fn library_activity(&mut self, invocation: Invocation, cause: Cause) -> Result<()> {
        let who = self.who;
        let fields = invocation.fields(self.system, who);
        match &fields.activity.kind {
            ActivityKind::Print { text, argument } => {
                let mut text = fields.text(text)?;
                if let Some(argument) = argument {
                    text = text.replace("%1", &fields.text(argument)?);
                }
                self.tell(|| Event::Print { who, text });
            }
            ActivityKind::PrintBelief { concept, name } => {
                for (slot, value) in beliefs_named(&fields, concept, name, None)? {
                    let text = format!("belief({})", self.system.statement_text(slot, value));
                    self.tell(|| Event::Print { who, text });
                }
            }
            ActivityKind::RetractBelief { concept, name, key } => {
                let key = key.as_ref().map(|key| fields.read(key, "a key", Key::from_value)).transpose()?;
                for (slot, _) in beliefs_named(&fields, concept, name, key)? {
                    self.write_belief(who, slot, None, cause);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The performer's beliefs about a concept's attribute or relation of some name.
fn beliefs_named(
    fields: &Fields,
    concept: &Expr,
    name: &Expr,
    key: Option<Key>,
) -> Result<Vec<(Slot, Value)>> {
    let (subject, name) = (fields.concept(concept, "a concept", |_| true)?, fields.text(name)?);
    let (system, holder) = (fields.scope.system, Holder::Beliefs(fields.scope.who));
    let attributes =
        system.model().attributes.iter().zip(0..).filter(|(attribute, _)| attribute.name == name);
    let regions = attributes.map(|(_, index)| Region { key, ..Region::whole(subject, AttributeId(index)) });
    Ok(regions.flat_map(|region| system.scan(holder, region)).collect())
}
