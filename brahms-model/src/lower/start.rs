//! Initial beliefs, facts and locations, and the other fields that are inherited.

use std::collections::BTreeMap;

use brahms_syntax::ast::{self, TestRest};
use brahms_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::body::section;
use super::expression::Scope;
use super::inheritance::Ancestry;
use super::types::converted;
use super::{Lowerer, error_at, warning_at};
use crate::ir::vocabulary::{lineage, member_of};
use crate::ir::{
    AttributeKind, ConceptId, ConceptKind, Expr, Key, KeyRef, Slot, SlotRef, TemplateKey, Type, Value,
};

/// Counted once for each instance that a statement applies to.
pub const MAX_INITIAL_STATEMENTS: usize = 10_000_000;

/// A start with more beliefs than this is refused.
const MOST_FIRST_BELIEFS: u64 = 100_000_000;

/// Stands for `current` until the instance is known.
const CURRENT: ConceptId = ConceptId(u32::MAX);

/// What one concept states itself.
#[derive(Default)]
pub struct Stated {
    location: Option<(ConceptId, Span)>,
    cost: Option<f64>,
    time_unit: Option<f64>,
    beliefs: Box<[Statement]>,
    facts: Box<[Statement]>,
}

#[derive(Clone, Copy)]
pub struct Statement {
    pub slot: Slot,
    pub value: Value,
    span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Initial {
    Location,
    Belief(Slot),
    Fact(Slot),
}

impl Statement {
    fn applied_to(self, instance: ConceptId) -> Self {
        let named = &mut |concept| if concept == CURRENT { instance } else { concept };
        Self { slot: self.slot.renamed(named), value: self.value.renamed(named), ..self }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn lower_fields_and_initial_statements(&mut self) {
        self.stated.resize_with(self.trees.len(), Stated::default);
        for id in self.model.concept_ids() {
            let body = &self.trees[id.index()].body;
            if body.entries.is_empty() {
                continue;
            }
            self.model.concepts[id.index()].display = self.string_field(body, "display");
            self.string_field(body, "icon");
            self.boolean_field(body, "resource");
            let scope = Scope::of(id);
            let location = self.area_field(body, "location");
            let stated = Stated {
                location: location.zip(self.list_field(body, "location").first().map(|tree| tree.span)),
                cost: self.number_field(body, "cost"),
                time_unit: self.number_field(body, "time_unit").filter(|&unit| unit > 0.0),
                beliefs: section!(body, InitialBeliefs)
                    .filter_map(|tree| self.statement(tree, &scope))
                    .collect(),
                facts: section!(body, InitialFacts).filter_map(|tree| self.statement(tree, &scope)).collect(),
            };
            self.stated[id.index()] = stated;
        }
    }

    pub(super) fn statement(&mut self, tree: &ast::Test, scope: &Scope<'a>) -> Option<Statement> {
        if let (TestRest::Comparison(ast::Comparison::NotEqual, right), true) = (&tree.rest, self.in_model) {
            self.assignment(&tree.left, right, scope)?;
            let warning = warning_at(tree.span, format!("{} sets no value", self.quote(tree.span)));
            return self.fail(warning.with_hint("a slot holds a value, never what it is not; write `=`"));
        }
        if let (TestRest::Comparison(ast::Comparison::Equal, right), true) = (&tree.rest, self.in_model)
            && self.text(right.span) == "unknown"
            && self.slot(&tree.left, scope)?.0.key == KeyRef::Whole
        {
            let warning = warning_at(tree.span, format!("{} sets no value", self.quote(tree.span)));
            return self
                .fail(warning.with_hint("a map starts with no entries; to set one, give a key in brackets"));
        }
        let (slot, of_type, value) = self.change(tree, scope)?;
        let constant = |expr: &Expr| match expr {
            Expr::Value(value) => Some(*value),
            Expr::Current => Some(Value::Concept(CURRENT)),
            _ => None,
        };
        let key = match &slot.key {
            KeyRef::None => Some(Key::None),
            KeyRef::Is(key) => constant(key).and_then(Key::from_value),
            KeyRef::Whole => None,
        };
        let (Some(Value::Concept(subject)), Some(key), Some(value)) =
            (constant(&slot.subject), key, constant(&value))
        else {
            let error = error_at(tree.span, "an initial value cannot be computed or read from a slot");
            return self.fail(error.with_hint("write the value itself, or conclude it in a thoughtframe"));
        };
        if converted(value, of_type).is_none() {
            return self.fail(error_at(tree.span, "this number is too large for an integer slot"));
        }
        Some(Statement { slot: Slot { subject, attribute: slot.attribute, key }, value, span: tree.span })
    }

    /// Each under the key by which it is overridden.
    pub(super) fn values_stated_by(
        &self,
        owner: ConceptId,
        heir: ConceptId,
    ) -> Vec<(Initial, (Span, Value))> {
        let stated = &self.stated[owner.index()];
        let keyed = |key: fn(Slot) -> Initial| {
            move |statement: &Statement| {
                let Statement { slot, value, span } = statement.applied_to(heir);
                (key(slot), (span, value))
            }
        };
        (stated.beliefs.iter().map(keyed(Initial::Belief)))
            .chain(stated.facts.iter().map(keyed(Initial::Fact)))
            .chain(stated.location.map(|(area, span)| (Initial::Location, (span, Value::Concept(area)))))
            .collect()
    }

    pub(super) fn lower_start(&mut self) {
        if self.refuse_too_many_statements().is_none() {
            return;
        }
        let mut facts: FxHashMap<Slot, (usize, Span)> = FxHashMap::default();
        for id in self.model.concept_ids() {
            let ancestry = self.ancestry_of(id);
            let cost = self.nearest_field(Some(id), &ancestry, |stated| stated.cost).unwrap_or(0.0);
            let unit = self.nearest_field(Some(id), &ancestry, |stated| stated.time_unit).unwrap_or(1.0);
            self.model.concepts[id.index()].cost_per_second = cost / unit;
            if !self.model.concept(id).kind.is_instance() {
                continue;
            }
            let location = self.nearest_field(Some(id), &ancestry, |stated| stated.location);
            self.model.start.locations.extend(location.map(|(area, _)| (id, area)));
            let beliefs = self.nearest_statements(id, &ancestry, |stated| &stated.beliefs);
            self.model.start.beliefs.extend(beliefs.into_iter().map(|each| (id, each.slot, each.value)));
            for fact in self.nearest_statements(id, &ancestry, |stated| &stated.facts) {
                self.add_fact(fact, id, &mut facts);
            }
        }
    }

    fn add_fact(&mut self, fact: Statement, giver: ConceptId, given: &mut FxHashMap<Slot, (usize, Span)>) {
        let facts = &mut self.model.start.facts;
        let (index, earlier) = given.entry(fact.slot).or_insert_with(|| {
            facts.push((fact.slot, fact.value));
            (facts.len() - 1, fact.span)
        });
        let earlier = std::mem::replace(earlier, fact.span);
        if std::mem::replace(&mut facts[*index].1, fact.value) != fact.value {
            let (subject, attribute) =
                (self.name_of(fact.slot.subject), &self.model.attribute(fact.slot.attribute).name);
            let warning = Diagnostic::warning(format!(
                "the fact `{subject}.{attribute}` is given different initial values"
            ));
            let warning = match earlier == fact.span {
                true => {
                    warning.with_label(earlier, "each instance gives its own, and the one declared last wins")
                }
                false => warning
                    .with_label(
                        fact.span,
                        format!("this replaces it, since `{}` is declared later", self.name_of(giver)),
                    )
                    .with_label(earlier, "one value"),
            };
            self.report.add(warning);
        }
    }

    pub(super) fn fill_template(&mut self, key: TemplateKey, ancestry: &Ancestry) {
        let as_expr =
            |value| if value == Value::Concept(CURRENT) { Expr::Current } else { Expr::Value(value) };
        let symbolic = |Statement { slot, value, span }| {
            let key = slot.key.value().map_or(KeyRef::None, |key| KeyRef::Is(as_expr(key)));
            (
                SlotRef {
                    subject: as_expr(Value::Concept(slot.subject)),
                    attribute: slot.attribute,
                    key,
                    span,
                },
                as_expr(value),
            )
        };
        let beliefs = self.nearest_statements(CURRENT, ancestry, |stated| &stated.beliefs);
        let facts = self.nearest_statements(CURRENT, ancestry, |stated| &stated.facts);
        let location = self.nearest_field(None, ancestry, |stated| stated.location);
        let template = &mut self.model.templates[key];
        template.location = location.map(|(area, _)| area);
        template.beliefs = beliefs.into_iter().map(symbolic).collect();
        template.facts = facts.into_iter().map(symbolic).collect();
    }

    fn nearest_field<T: Copy>(
        &self,
        own: Option<ConceptId>,
        ancestry: &Ancestry,
        field: fn(&Stated) -> Option<T>,
    ) -> Option<T> {
        let stated = |owner: ConceptId| field(&self.stated[owner.index()]).map(|value| ((), value));
        self.inherited(own, ancestry, stated).first().map(|(_, nearest, _)| nearest.item)
    }

    /// `instance` is [`CURRENT`] for one that is yet to be created.
    fn nearest_statements(
        &self,
        instance: ConceptId,
        ancestry: &Ancestry,
        store: fn(&Stated) -> &[Statement],
    ) -> Vec<Statement> {
        let stated = |owner: ConceptId| {
            let statements = store(&self.stated[owner.index()]).iter().map(|each| each.applied_to(instance));
            statements.map(|each| (each.slot, each))
        };
        let inherited = self.inherited(Some(instance).filter(|&id| id != CURRENT), ancestry, stated);
        let stored = |statement: Statement| {
            let Statement { slot, value, .. } = statement;
            let declarers = if slot.subject == CURRENT { &ancestry.ancestors[..] } else { &[slot.subject] };
            Statement { value: self.as_stored(declarers, slot, value), ..statement }
        };
        inherited.into_iter().map(|(_, nearest, _)| stored(nearest.item)).collect()
    }

    /// A number as the slot holds it, by the type that the first of `declarers` to have the attribute gives it.
    pub(super) fn as_stored(&self, declarers: &[ConceptId], slot: Slot, value: Value) -> Value {
        let attribute = self.model.attribute(slot.attribute);
        if attribute.kind != AttributeKind::Plain || !matches!(value, Value::Integer(_) | Value::Double(_)) {
            return value;
        }
        let member = declarers.iter().find_map(|&declarer| member_of(&self.model, declarer, &attribute.name));
        converted(value, member.map_or(Type::Any, |member| member.of_type)).unwrap_or(value)
    }

    fn refuse_too_many_statements(&mut self) -> Option<()> {
        let mut count = 0;
        for id in self.model.concept_ids() {
            if self.model.concept(id).kind.is_instance() {
                let stated = lineage(&self.model, id).map(|owner| &self.stated[owner.index()]);
                count += stated.map(|stated| stated.beliefs.len() + stated.facts.len()).sum::<usize>();
            }
            if count > MAX_INITIAL_STATEMENTS {
                let message = format!(
                    "the instances have more than {MAX_INITIAL_STATEMENTS} initial statements in all"
                );
                return self.fail(
                    Diagnostic::error(message)
                        .with_label(self.model.concept(id).span, "the limit is passed here"),
                );
            }
        }
        Some(())
    }

    /// Each agent starts with a belief about everything in its area, so a crowd costs its square.
    pub(super) fn refuse_crowds(&mut self) {
        let mut crowds: BTreeMap<ConceptId, (usize, usize)> = BTreeMap::new();
        for &(instance, area) in &self.model.start.locations {
            let (agents, things) = crowds.entry(area).or_default();
            *agents += usize::from(self.model.concept(instance).kind == ConceptKind::Agent);
            *things += 1;
        }
        let beliefs = self.model.start.beliefs.len()
            + crowds.values().map(|(agents, things)| agents * things).sum::<usize>();
        let largest = crowds.into_iter().max_by_key(|&(_, (agents, things))| agents * things);
        if let Some((area, (agents, things))) = largest.filter(|_| beliefs as u64 > MOST_FIRST_BELIEFS) {
            let name = self.name_of(area);
            let message =
                format!("the start would have {beliefs} beliefs, and the limit is {MOST_FIRST_BELIEFS}");
            let label = format!("each of the {agents} agents in `{name}` sees all {things} things there");
            let error = Diagnostic::error(format!("`{name}` is too crowded: {message}"));
            self.report.add(
                error
                    .with_label(self.model.concept(area).span, label)
                    .with_hint("spread them over more areas"),
            );
        }
    }
}
