//! Creating and deleting concepts.

use brahms_model::ir::{
    AttributeId, AttributeKind, Call, ConceptId, Create, Expr, Key, Name, Slot, SlotRef, Source, TemplateKey,
    TextId, Value,
};
use brahms_syntax::Span;
use smallvec::SmallVec;

use super::Turn;
use super::fields::{Fields, Places};
use super::pattern::combinations;
use super::scope::Scope;
use crate::error::{Result, RunError};
use crate::event::{Cause, Event};
use crate::state::{Binding, Created, Holder, Instance, Region};

/// A run that would have more concepts than this meets an error, and does not run out of memory.
const MOST_CONCEPTS: u64 = 10_000_000;

/// A `create_` activity with its fields evaluated.
pub(super) struct Creation {
    origin: Origin,
    /// Its name has no suffix yet.
    concept: Created,
    quantity: u64,
    destination: Option<u32>,
    location: Option<ConceptId>,
    inhabitants: SmallVec<[ConceptId; 4]>,
}

#[derive(Clone, Copy)]
enum Origin {
    New(TemplateKey),
    Copy(ConceptId),
}

type Statements = Vec<(Slot, Value)>;

impl Creation {
    pub fn new(fields: &Fields, create: &Create) -> Result<Self> {
        let system = fields.scope.system;
        let model = system.model();
        let origin = match &create.source {
            Source::Template(template) => Origin::New(*template),
            Source::Concept { source, action } => {
                let copies = fields.either(action, "`new` or `copy`", [TextId::COPY, TextId::NEW])?;
                fields.read(source, "a type or an instance to create from", |value| {
                    let Value::Concept(source) = value else { return None };
                    match system.kind(source).is_instance() {
                        true if copies => Some(Origin::Copy(source)),
                        true => model.concept(*system.ancestors(source).first()?).template.map(Origin::New),
                        false => model.concept(source).template.map(Origin::New),
                    }
                })?
            }
        };
        let (kind, ancestors, behaviour) = match origin {
            Origin::New(key) => {
                (model.templates[key].kind, &model.templates[key].ancestors, model.templates[key].behaviour)
            }
            Origin::Copy(source) => (system.kind(source), system.ancestors(source), system.behaviour(source)),
        };
        let name = match &create.destination_name {
            Some(name) => fields.text(name)?,
            None => ancestors.first().map_or("Concept", |&parent| system.name(parent)).to_owned(),
        };
        let area = |field: &Option<Expr>| field.as_ref().map(|field| fields.area(field)).transpose();
        let quantity = fields.count(&create.quantity, "a quantity of 0 or more")?;
        if quantity + (model.concepts.len() + system.population().created.len()) as u64 > MOST_CONCEPTS {
            let message =
                format!("`{}` would take the run past {MOST_CONCEPTS} concepts", fields.activity.name);
            return Err(RunError::new(fields.call, message));
        }
        Ok(Self {
            origin,
            concept: Created {
                name,
                kind,
                ancestors: ancestors.clone(),
                behaviour,
                part_of: area(&create.part_of)?,
            },
            quantity,
            destination: create.destination,
            location: area(&create.location)?,
            inhabitants: fields.performers(&create.inhabitants)?,
        })
    }
}

impl Turn<'_, '_> {
    pub(super) fn create(
        &mut self,
        depth: usize,
        call: &Call,
        creation: &Creation,
        cause: Cause,
    ) -> Result<()> {
        let who = self.who;
        for count in 1..=creation.quantity {
            self.system.heed_alarm(count, call.span)?;
            let concept = self.system.create(creation.concept.clone());
            self.tell(|| Event::Created { who, concept });
            let (mut facts, beliefs, home) = self.inheritance(concept, creation.origin)?;
            // The location comes as an arrival, so that it is seen.
            let placed = facts.iter().rev().find_map(|fact| match fact {
                (slot, Value::Concept(area)) if *slot == Slot::location(concept) => Some(*area),
                _ => None,
            });
            let area = creation.location.or(placed).or(home);
            facts.retain(|(slot, _)| area.is_none() || *slot != Slot::location(concept));
            facts.into_iter().try_for_each(|(slot, value)| self.write_fact(slot, Some(value), cause))?;
            beliefs
                .into_iter()
                .for_each(|(slot, value)| self.write_belief(concept, slot, Some(value), cause));
            if let Some(area) = area {
                self.arrive(concept, area, &Places::DEFAULT, cause)?;
            }
            for &inhabitant in &creation.inhabitants {
                if self.system.is_present(inhabitant) {
                    self.relocate(inhabitant, concept, &Places::DEFAULT, &Places::DEFAULT, cause)?;
                }
            }
            if let Some(Expr::Name(Name::Variable(variable))) =
                creation.destination.map(|it| &call.arguments[it as usize])
            {
                self.current_mut(depth).instance.bindings[*variable as usize] =
                    Binding::One(Value::Concept(concept));
            }
        }
        Ok(())
    }

    /// The facts and beliefs that a new concept starts with, and the area of its type.
    fn inheritance(
        &self,
        concept: ConceptId,
        origin: Origin,
    ) -> Result<(Statements, Statements, Option<ConceptId>)> {
        match origin {
            Origin::New(template) => {
                let template = &self.model().templates[template];
                let scope = Scope::new(self.system, concept, Holder::Facts);
                let resolve = |statements: &[(SlotRef, Expr)]| {
                    let each = statements
                        .iter()
                        .map(|(slot, value)| Ok(scope.slot(slot)?.zip(scope.evaluate(value)?)));
                    each.filter_map(Result::transpose).collect::<Result<Statements>>()
                };
                Ok((resolve(&template.facts)?, resolve(&template.beliefs)?, template.location))
            }
            Origin::Copy(source) => {
                let swap = |it: ConceptId| if it == source { concept } else { it };
                let replace = |(slot, value): (Slot, Value)| {
                    let key =
                        if let Key::Concept(right) = slot.key { Key::Concept(swap(right)) } else { slot.key };
                    let value = if let Value::Concept(it) = value { Value::Concept(swap(it)) } else { value };
                    (Slot { subject: swap(slot.subject), key, ..slot }, value)
                };
                let facts = self.system.scan(Holder::Facts, Region::about(source));
                let facts =
                    facts.filter(|(slot, _)| slot.attribute != AttributeId::CONTAINS).map(replace).collect();
                Ok((
                    facts,
                    self.system.scan(Holder::Beliefs(source), Region::ALL).map(replace).collect(),
                    None,
                ))
            }
        }
    }

    /// The `delete` at `step`, for each value of the `collectall` variable that it mentions.
    pub(super) fn delete(
        &mut self,
        instance: &Instance,
        step: usize,
        concept: &Expr,
        span: Span,
    ) -> Result<()> {
        let who = self.who;
        for trial in
            &combinations(&instance.bindings, &self.program().frame(instance.frame).steps[step].collected)
        {
            let scope = Scope { trial, ..Scope::of_instance(self.system, who, instance) };
            match scope.evaluate(concept)? {
                Some(Value::Concept(concept)) => {
                    self.delete_one(concept, Cause::Delete(instance.frame, step))?
                }
                value => {
                    let message = format!("a `delete` was skipped, because {}", scope.blame(concept, value));
                    self.warn(span, message);
                }
            }
        }
        Ok(())
    }

    fn delete_one(&mut self, concept: ConceptId, cause: Cause) -> Result<()> {
        let who = self.who;
        for slot in self.slots_about(Holder::Facts, concept) {
            self.write_fact(slot, None, cause)?;
        }
        for slot in self.slots_about(Holder::Beliefs(who), concept) {
            self.write_belief(who, slot, None, cause);
        }
        if self.system.is_present(concept) {
            if self.system.takes_turns(concept) {
                let work = std::mem::take(self.system.work_of_mut(concept));
                self.system.set_schedule(concept, None);
                work.under_way().for_each(|workframe| self.tell_dropped(concept, workframe, 0));
            }
            self.system.delete(concept);
            self.tell(|| Event::Deleted { who, concept });
        }
        Ok(())
    }

    /// Those whose subject, or whose pair's right side, is the concept.
    fn slots_about(&self, holder: Holder, concept: ConceptId) -> Vec<Slot> {
        let own = self.system.scan(holder, Region::about(concept));
        let is_pair = |slot: &Slot| self.model().attribute(slot.attribute).kind == AttributeKind::Relation;
        own.map(|(slot, _)| slot)
            .chain(self.system.keyed_by(holder, concept).into_iter().filter(is_pair))
            .collect()
    }
}
