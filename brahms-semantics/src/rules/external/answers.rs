//! What a host is told, as JSON: the call, and the answers to its questions about the state.

use std::collections::BTreeMap;

use brahms_model::host::Message;
use brahms_model::ir::{AttributeKind, ConceptId, ConceptKind, Slot, Type, Value};
use serde_json::{Map, Value as Json, json};

use super::Exchange;
use super::names::{Names, Refusable};
use crate::rules::activities::Invocation;
use crate::rules::arithmetic::listing_order;
use crate::state::{Holder, Region};

impl Names<'_> {
    pub fn call_line(
        self,
        Invocation { call, arguments, .. }: Invocation,
        class: &str,
        tells_time: bool,
    ) -> String {
        let activity = &self.system.model().activities[call.activity];
        let parameters = || activity.parameters.iter().map(|it| (it.name.clone(), it.of_type));
        let values = parameters().zip(arguments).map(|((name, _), &value)| (name, self.json(value)));
        let types = parameters().map(|(name, of_type)| (name, type_name(of_type).into()));
        let time = if tells_time { format!(r#""time":{},"#, self.system.clock()) } else { String::new() };
        format!(
            r#"{{"type":"call","class":{},"activity":{},"performer":{},{time}"args":{},"types":{}}}"#,
            Json::from(class),
            Json::from(&activity.name[..]),
            self.concept_json(self.who),
            Json::Object(values.collect()),
            Json::Object(types.collect()),
        )
    }

    pub fn look_up(self, question: &Message, exchange: &mut Exchange) -> Refusable<Json> {
        let (system, model) = (self.system, self.system.model());
        let unindexed = &exchange.writes[std::mem::replace(&mut exchange.indexed, exchange.writes.len())..];
        exchange.written.extend(unindexed.iter().map(|&(holder, slot, value)| ((holder, slot), value)));
        Ok(match question {
            Message::Get(store, slot) => {
                let (holder, slot) = (self.holder(store)?, self.slot(slot)?.0);
                self.json(exchange.written.get(&(holder, slot)).copied().unwrap_or_else(|| {
                    exchange.reads.push((holder, slot));
                    system.read(holder, slot)
                }))
            }
            Message::Find(store, subject, name, key) => {
                let subject = subject.as_deref().map(|name| self.concept(name)).transpose()?;
                let attributes = match (subject, name) {
                    (_, None) => vec![None],
                    (Some(subject), Some(name)) => vec![Some(self.member(subject, name)?.0)],
                    (None, Some(name)) => model.attributes_named(name).iter().copied().map(Some).collect(),
                };
                if let (Some(name), []) = (name, &attributes[..]) {
                    return Err(format!("there is no attribute or relation `{name}`"));
                }
                let regions = attributes.into_iter().map(|attribute| {
                    let relation = attribute
                        .map(|it| model.attribute(it))
                        .filter(|it| it.kind == AttributeKind::Relation);
                    let key = key.as_ref().map(|key| match relation {
                        Some(relation) => {
                            let right = self.value(key, relation.declarations[0].1)?;
                            brahms_model::ir::Key::from_value(right)
                                .ok_or_else(|| "the key is no concept".to_owned())
                        }
                        None => self.key(key, Type::Any),
                    });
                    Ok(Region { subject, attribute, key: key.transpose()? })
                });
                self.find(self.holder(store)?, &regions.collect::<Refusable<Vec<_>>>()?, exchange)
            }
            Message::Concept(name) => self.find_concept(name).map_or(Json::Null, |concept| {
                let member = |(attribute, of_type)| {
                    let attribute = model.attribute(attribute);
                    let of_type = match attribute.kind {
                        AttributeKind::Plain => type_name(of_type),
                        AttributeKind::Map => "map",
                        AttributeKind::Relation => "relation",
                    };
                    (attribute.name.clone(), of_type.into())
                };
                let mut answer = self.concept_json(concept);
                answer["ancestors"] =
                    system.ancestors(concept).iter().map(|&it| self.concept_json(it)).collect();
                answer["attributes"] = self.members(concept).map(member).collect::<Map<_, _>>().into();
                answer
            }),
            Message::Members(name) => {
                let parent = self.concept(name)?;
                if system.kind(parent).is_instance() {
                    return Err(format!("`{name}` is no group, class or areadef"));
                }
                let members = system.concepts().filter(|&it| system.is_a(it, Type::Instance(parent)));
                members.map(|member| self.concept_json(member)).collect()
            }
            _ => unreachable!("no other message is about the state"),
        })
    }

    fn find(self, holder: Holder, regions: &[Region], exchange: &mut Exchange) -> Json {
        let model = self.system.model();
        let held = regions.iter().flat_map(|&region| self.system.scan(holder, region));
        let mut found: BTreeMap<Slot, _> = held.map(|(slot, value)| (slot, Some(value))).collect();
        exchange.reads.extend(found.keys().map(|&slot| (holder, slot)));
        let is_inside = |of: Holder, slot| of == holder && regions.iter().any(|region| region.contains(slot));
        let written = exchange.written.iter().filter(|((of, slot), _)| is_inside(*of, *slot));
        found.extend(written.map(|(&(_, slot), &value)| (slot, value)));
        let mut found: Vec<_> = found.into_iter().filter(|(_, value)| value.is_some()).collect();
        for entries in
            found.chunk_by_mut(|(a, _), (b, _)| (a.subject, a.attribute) == (b.subject, b.attribute))
        {
            let key = |slot: &Slot| slot.key.value().unwrap_or(Value::Unknown);
            entries.sort_by(|(left, _), (right, _)| listing_order(key(left), key(right), model));
        }
        let entry = |(slot, value): (Slot, _)| {
            json!({
                "subject": self.concept_json(slot.subject),
                "attribute": model.attribute(slot.attribute).name,
                "key": self.json(slot.key.value()),
                "value": self.json(value),
            })
        };
        found.into_iter().map(entry).collect()
    }

    fn json(self, value: Option<Value>) -> Json {
        match value {
            Some(Value::Concept(concept)) => self.concept_json(concept),
            other => self.system.value_json(other),
        }
    }

    fn concept_json(self, concept: ConceptId) -> Json {
        let kind = match self.system.kind(concept) {
            ConceptKind::Group => "group",
            ConceptKind::Agent => "agent",
            ConceptKind::Class => "class",
            ConceptKind::Object => "object",
            ConceptKind::ConceptualClass => "conceptual_class",
            ConceptKind::ConceptualObject => "conceptual_object",
            ConceptKind::AreaDef => "areadef",
            ConceptKind::Area => "area",
        };
        let mut json = json!({"concept": self.system.name(concept), "kind": kind});
        self.system
            .model()
            .qualified_name(concept)
            .into_iter()
            .for_each(|name| json["qualified"] = name.into());
        json
    }
}

pub(super) fn type_name(of_type: Type) -> &'static str {
    match of_type {
        Type::Integer => "int",
        Type::Double => "double",
        Type::Boolean => "boolean",
        Type::Text => "string",
        Type::Instance(_) | Type::Meta(_) => "concept",
        Type::Any => "any",
    }
}
