//! Naming slots, and replacing their initial values, from outside the model.

use brahms_syntax::{Diagnostic, FileId, SourceMap, ast, parse_test};

use super::expression::Scope;
use super::start::Statement;
use super::{Lowerer, error_at, warning_at};
use crate::ir::vocabulary::lineage;
use crate::ir::{AttributeId, ConceptId, ConceptKind, Expr, Key, KeyRef, Model, Slot, SlotRef, Type, Value};

/// The one slot that a text such as `Board.issued` names.
pub fn load_slot(
    map: &SourceMap,
    model: &Model,
    text: FileId,
    is_number: bool,
) -> Result<Slot, Vec<Diagnostic>> {
    let (tree, mut lowerer) = (parse_test(map, text)?, Lowerer::new(map, model.clone()));
    (lowerer.in_model, lowerer.report.ignores_warnings) = (false, true);
    let (slot, of_type) =
        lowerer.slot(&tree.left, &Scope::default()).ok_or_else(|| lowerer.report.finish())?;
    let subject = slot.subject.concept().filter(|&it| model.concept(it).kind.is_instance());
    let key = match &slot.key {
        KeyRef::None => Some(Key::None),
        KeyRef::Is(key) => key.constant().and_then(Key::from_value),
        KeyRef::Whole => None,
    };
    let cause = match (subject, key, &tree.rest) {
        _ if is_number && !matches!(of_type, Type::Integer | Type::Double | Type::Any) => {
            "this slot holds no number"
        }
        (Some(subject), Some(key), ast::TestRest::Nothing) => {
            return Ok(Slot { subject, attribute: slot.attribute, key });
        }
        _ => "this must be one slot of one agent or object, such as `Board.issued`",
    };
    Err(vec![error_at(tree.span, cause)])
}

impl Lowerer<'_> {
    pub(super) fn apply_assignment(&mut self, (text, is_stored): (FileId, bool)) {
        let tree = match parse_test(self.map, text) {
            Ok(tree) => tree,
            Err(errors) => return errors.into_iter().for_each(|error| self.report.add(error)),
        };
        // Here a group stands for its members, so the warnings about that do not apply.
        self.report.ignores_warnings = true;
        let Some(statement) = self.statement(&tree, &Scope::default()) else { return };
        let stored = [self.replace_in_start(statement), self.replace_in_templates(statement)].concat();
        let has_decimals = matches!(statement.value, Value::Double(number) if number.get().fract() != 0.0);
        if has_decimals && stored.iter().any(|value| matches!(value, Value::Integer(_))) {
            let message =
                format!("{} is an integer, so it cannot hold these decimals", self.quote(tree.left.span));
            let report = if is_stored {
                warning_at(tree.span, message + ", and they are cut off")
            } else {
                error_at(tree.span, message)
            };
            self.report.ignores_warnings = false;
            self.report.add(report.with_hint("give a whole number, or declare the attribute as a `double`"));
            self.report.ignores_warnings = true;
        }
        match self.replace_locations(statement) {
            None => self.report.add(error_at(tree.span, "a `location:` can only be set to an area")),
            Some(false) if stored.is_empty() => {
                let message = format!("{} has no initial value to replace", self.quote(tree.left.span));
                let hint = "give it one in the model, under `initial_beliefs:` or `initial_facts:`";
                self.report.add(error_at(tree.left.span, message).with_hint(hint));
            }
            Some(_) => {}
        }
    }

    fn stands_for(&self, target: Slot, slot: Slot) -> bool {
        let is_member = |subject: ConceptId| {
            self.model.concept(subject).kind.is_instance()
                && lineage(&self.model, subject).any(|id| id == target.subject)
        };
        (slot.attribute, slot.key) == (target.attribute, target.key)
            && (slot.subject == target.subject || is_member(slot.subject))
    }

    /// Gives the values as they were stored.
    fn replace_in_start(&mut self, Statement { slot: target, value, .. }: Statement) -> Vec<Value> {
        let mut start = std::mem::take(&mut self.model.start);
        let beliefs = start.beliefs.iter_mut().map(|(_, slot, value)| (*slot, value));
        let facts = start.facts.iter_mut().map(|(slot, value)| (*slot, value));
        let mut stored = Vec::new();
        for (slot, old) in beliefs.chain(facts).filter(|&(slot, _)| self.stands_for(target, slot)) {
            *old = self.as_stored(&[slot.subject], slot, value);
            stored.push(*old);
        }
        self.model.start = start;
        stored
    }

    /// A member that is created during the run is a member too.
    fn replace_in_templates(&mut self, Statement { slot: target, value, .. }: Statement) -> Vec<Value> {
        let mut templates = std::mem::take(&mut self.model.templates);
        let key = target.key.value().map_or(KeyRef::None, |key| KeyRef::Is(Expr::Value(key)));
        let same_place = |slot: &SlotRef| slot.attribute == target.attribute && slot.key == key;
        let mut stored = Vec::new();
        for template in templates.values_mut() {
            for (slot, old) in
                template.beliefs.iter_mut().chain(&mut template.facts).filter(|each| same_place(&each.0))
            {
                let declarers = match &slot.subject {
                    Expr::Current if template.ancestors.contains(&target.subject) => &template.ancestors[..],
                    Expr::Value(Value::Concept(subject))
                        if self.stands_for(target, Slot { subject: *subject, ..target }) =>
                    {
                        std::slice::from_ref(subject)
                    }
                    _ => continue,
                };
                let new = self.as_stored(declarers, target, value);
                *old = Expr::Value(new);
                stored.push(new);
            }
        }
        self.model.templates = templates;
        stored
    }

    /// `None` if there is one to replace, and the value is no area.
    fn replace_locations(&mut self, Statement { slot: target, value, .. }: Statement) -> Option<bool> {
        if (target.attribute, target.key) != (AttributeId::LOCATION, Key::None) {
            return Some(false);
        }
        let area = match value {
            Value::Concept(area) if self.model.concept(area).kind == ConceptKind::Area => Some(area),
            _ => None,
        };
        let mut replaced = false;
        for index in 0..self.model.start.locations.len() {
            if self.stands_for(target, Slot::location(self.model.start.locations[index].0)) {
                self.model.start.locations[index].1 = area?;
                replaced = true;
            }
        }
        for template in self.model.templates.values_mut() {
            if template.location.is_some() && template.ancestors.contains(&target.subject) {
                template.location = Some(area?);
                replaced = true;
            }
        }
        Some(replaced)
    }
}
