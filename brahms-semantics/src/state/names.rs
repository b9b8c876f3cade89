//! The parts of a state, as a modeller writes them.

use brahms_model::ir::{AttributeKind, ConceptId, Key, Slot, Value};

use serde_json::{Value as Json, json};

use super::{Binding, Instance, System};

impl System<'_> {
    pub fn name(&self, concept: ConceptId) -> &str {
        match self.created(concept) {
            Some(created) => &created.name,
            None => self.model().concepts.get(concept.index()).map_or("(a created concept)", |it| &it.name),
        }
    }

    /// A text comes without quotes.
    pub fn value_text(&self, value: Value) -> String {
        match value {
            Value::Unknown => "unknown".to_owned(),
            Value::Boolean(truth) => truth.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Double(number) => format!("{:?}", number.get()),
            Value::Text(text) => self.model().text(text).to_owned(),
            Value::Concept(concept) => self.name(concept).to_owned(),
        }
    }

    /// The same for a reader, who could not see an empty text.
    pub fn value_shown(&self, value: Value) -> String {
        Some(self.value_text(value)).filter(|text| !text.is_empty()).unwrap_or_else(|| "\"\"".to_owned())
    }

    /// No value is `null`, and `unknown` is `{"unknown": true}`.
    pub fn value_json(&self, value: Option<Value>) -> Json {
        match value {
            None => Json::Null,
            Some(Value::Unknown) => json!({"unknown": true}),
            Some(Value::Boolean(truth)) => truth.into(),
            Some(Value::Integer(number)) => number.into(),
            Some(Value::Double(number)) => number.get().into(),
            Some(named) => self.value_text(named).into(),
        }
    }

    /// `a.x`, `a.m(1)`, `a.m("k")` or `a r b`.
    pub fn slot_text(&self, slot: Slot) -> String {
        let (subject, attribute) = (self.name(slot.subject), self.model().attribute(slot.attribute));
        let name = &attribute.name;
        match slot.key {
            Key::None => format!("{subject}.{name}"),
            Key::Concept(right) if attribute.kind == AttributeKind::Relation => {
                format!("{subject} {name} {}", self.name(right))
            }
            Key::Concept(key) => format!("{subject}.{name}({})", self.name(key)),
            Key::Integer(key) => format!("{subject}.{name}({key})"),
            Key::Text(key) => format!("{subject}.{name}({:?})", self.model().text(key)),
        }
    }

    /// `a.x = 3`, `a r b` or `a r b is false`.
    pub fn statement_text(&self, slot: Slot, value: Value) -> String {
        let slot_text = self.slot_text(slot);
        match (self.model().attribute(slot.attribute).kind, value) {
            (AttributeKind::Relation, Value::Boolean(true)) => slot_text,
            (AttributeKind::Relation, _) => format!("{slot_text} is {}", self.value_text(value)),
            _ => format!("{slot_text} = {}", self.value_shown(value)),
        }
    }

    /// `weigh`, or `weigh(parcel = Crate)`.
    pub fn instance_text(&self, instance: &Instance) -> String {
        self.instance_with(instance, Self::value_shown)
    }

    /// The same, as traces and strategies store it.
    pub fn instance_name(&self, instance: &Instance) -> String {
        self.instance_with(instance, Self::value_text)
    }

    fn instance_with(&self, instance: &Instance, text: fn(&Self, Value) -> String) -> String {
        let frame = &self.model().frames[instance.frame];
        let bound = frame.variables.iter().zip(&instance.bindings).filter_map(|(variable, binding)| {
            let text = match binding {
                Binding::Unbound => return None,
                Binding::One(value) => text(self, *value),
                Binding::All(values) => {
                    format!("[{}]", values.iter().map(|&it| text(self, it)).collect::<Vec<_>>().join(", "))
                }
            };
            Some(format!("{} = {text}", variable.name))
        });
        let bound = bound.collect::<Vec<_>>().join(", ");
        let text = if bound.is_empty() { frame.name.clone() } else { format!("{}({bound})", frame.name) };
        match &self.decisions(instance)[..] {
            [] => text,
            decisions => format!("{text} [{}]", decisions.join(", ")),
        }
    }

    /// For an option of a host's choice: what its call has decided so far, and then the option's name.
    pub fn decisions(&self, option: &Instance) -> Vec<String> {
        let beyond = option.bindings.iter().skip(self.model().frames[option.frame].variables.len());
        beyond
            .filter_map(|it| if let Binding::One(value) = it { Some(self.value_text(*value)) } else { None })
            .collect()
    }
}
