//! From a host's names to concepts, slots and values, with their types checked.

use brahms_model::host::{Datum, SlotName, StoreName};
use brahms_model::ir::{AttributeId, AttributeKind, ConceptId, Double, Key, Slot, Type, Value};
use brahms_syntax::did_you_mean;

use crate::state::{Holder, System};

/// The error is for the user, by way of the host.
pub(super) type Refusable<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Names<'s> {
    pub system: &'s System<'s>,
    pub who: ConceptId,
}

/// Past this, a whole double may have been rounded.
const EXACT: f64 = (1_u64 << 53) as f64;

impl Names<'_> {
    pub fn find_concept(self, name: &str) -> Option<ConceptId> {
        let (system, declared) = (self.system, self.system.model().concepts.len());
        let created = || system.register.all.iter().rposition(|it| it.name == name);
        (system.program().concept_named(name))
            .or((name == "current").then_some(self.who))
            .or_else(|| {
                let short = system.program().concept_named(name.rsplit_once('.')?.1)?;
                (system.model().qualified_name(short)? == name).then_some(short)
            })
            .or_else(|| Some(ConceptId((declared + created()?) as u32)))
    }

    pub fn concept(self, name: &str) -> Refusable<ConceptId> {
        self.find_concept(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.system.concepts().map(|it| self.system.name(it)));
            hinted(format!("there is no concept `{name}`"), hint)
        })
    }

    pub fn holder(self, store: &StoreName) -> Refusable<Holder> {
        let StoreName::Beliefs(name) = store else { return Ok(Holder::Facts) };
        let believer = self.concept(name)?;
        match self.system.has_beliefs(believer) {
            true => Ok(Holder::Beliefs(believer)),
            false if self.system.is_present(believer) => {
                Err(format!("`{name}` is no agent or object, so it has no beliefs"))
            }
            false => Err(format!("`{name}` has been deleted")),
        }
    }

    pub fn member(self, subject: ConceptId, name: &str) -> Refusable<(AttributeId, Type)> {
        let model = self.system.model();
        model.member(self.lineage(subject), name).ok_or_else(|| {
            let hint =
                did_you_mean(name, self.members(subject).map(|(it, _)| model.attribute(it).name.as_str()));
            hinted(format!("`{}` has no attribute or relation `{name}`", self.system.name(subject)), hint)
        })
    }

    /// Every attribute and relation that a concept has.
    pub fn members(self, subject: ConceptId) -> impl Iterator<Item = (AttributeId, Type)> {
        let model = self.system.model();
        model.attributes.iter().zip(0..).filter_map(move |(attribute, index)| {
            model.member(self.lineage(subject), &attribute.name).filter(|it| it.0 == AttributeId(index))
        })
    }

    /// With the type of what it holds.
    pub fn slot(self, SlotName(subject, name, key): &SlotName) -> Refusable<(Slot, Type)> {
        let subject = self.concept(subject)?;
        let (attribute, of_type) = self.member(subject, name)?;
        let (key, of_type) = match (self.system.model().attribute(attribute).kind, key) {
            (AttributeKind::Plain, None) => (Key::None, of_type),
            (AttributeKind::Plain, Some(_)) => return Err(format!("`{name}` is no map or relation")),
            (AttributeKind::Map, None) => return Err(format!("`{name}` is a map, so it needs a key")),
            (AttributeKind::Relation, None) => {
                return Err(format!("`{name}` is a relation, so it needs a right side"));
            }
            (AttributeKind::Map, Some(key)) => (self.key(key, Type::Any)?, Type::Any),
            (AttributeKind::Relation, Some(right)) => (self.key(right, of_type)?, Type::Boolean),
        };
        Ok((Slot { subject, attribute, key }, of_type))
    }

    pub fn key(self, key: &Datum, of_type: Type) -> Refusable<Key> {
        let value =
            self.admit(self.value(key, of_type)?, of_type).map_err(|cause| format!("the key is {cause}"))?;
        Key::from_value(value).ok_or_else(|| format!("{} cannot be a key", self.describe(value)))
    }

    pub fn write(
        self,
        store: &StoreName,
        slot: &SlotName,
        datum: Option<&Datum>,
    ) -> Refusable<(Holder, Slot, Option<Value>)> {
        let (holder, (slot, of_type)) = (self.holder(store)?, self.slot(slot)?);
        let Some(datum) = datum else { return Ok((holder, slot, None)) };
        let value = self.admit(self.value(datum, of_type)?, of_type);
        let value = value.map_err(|cause| format!("it sets `{}` to {cause}", self.system.slot_text(slot)))?;
        Ok((holder, slot, Some(value)))
    }

    /// Where a concept is `wanted`, a text is its name.
    pub fn value(self, datum: &Datum, wanted: Type) -> Refusable<Value> {
        Ok(match datum {
            Datum::Unknown => Value::Unknown,
            Datum::Boolean(truth) => Value::Boolean(*truth),
            Datum::Integer(number) => Value::Integer(*number),
            Datum::Double(number) => Value::Double(*number),
            Datum::Concept(name) => Value::Concept(self.concept(name)?),
            Datum::Text(name) | Datum::Word(name) if wanted.is_concept() => {
                Value::Concept(self.concept(name)?)
            }
            Datum::Word(name) if let Some(concept) = self.find_concept(name) => Value::Concept(concept),
            Datum::Text(text) | Datum::Word(text) => Value::Text(self.system.model().intern(text)),
        })
    }

    /// The value as this type holds it, or else words for the value and what it should have been.
    pub fn admit(self, value: Value, of_type: Type) -> Refusable<Value> {
        let admitted = match (value, of_type) {
            (Value::Unknown, _)
            | (_, Type::Any)
            | (Value::Boolean(_), Type::Boolean)
            | (Value::Integer(_), Type::Integer)
            | (Value::Double(_), Type::Double)
            | (Value::Text(_), Type::Text) => Some(value),
            (Value::Integer(number), Type::Double) => Double::new(number as f64).map(Value::Double),
            (Value::Double(number), Type::Integer) => (number.get().fract() == 0.0
                && number.get().abs() < EXACT)
                .then(|| Value::Integer(number.get() as i64)),
            (Value::Concept(concept), Type::Instance(parent)) => {
                self.lineage(concept).any(|it| it == parent).then_some(value)
            }
            (Value::Concept(concept), Type::Meta(kinds)) => {
                kinds.contains(self.system.kind(concept)).then_some(value)
            }
            _ => None,
        };
        admitted.ok_or_else(|| {
            let wanted = match of_type {
                Type::Instance(parent) => format!("`{}`", self.system.name(parent)),
                Type::Meta(_) => "concept of the right kind".to_owned(),
                plain => format!("`{}`", super::answers::type_name(plain)),
            };
            format!("{}, which is of the wrong type: it is no {wanted}", self.describe(value))
        })
    }

    fn describe(self, value: Value) -> String {
        let text = self.system.value_text(value);
        if let Value::Text(_) = value { format!("{text:?}") } else { format!("`{text}`") }
    }

    fn lineage(self, concept: ConceptId) -> impl Iterator<Item = ConceptId> {
        std::iter::once(concept).chain(self.system.ancestors(concept).iter().copied())
    }
}

pub(super) fn hinted(message: String, hint: Option<String>) -> String {
    hint.into_iter().fold(message, |message, hint| format!("{message}; {hint}"))
}
