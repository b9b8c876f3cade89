//! Workframes, thoughtframes and detectables.

use brahms_syntax::ast::{self, ConditionKind, ExpressionKind, StepKind, TestRest};
use brahms_syntax::{Span, one_of};

use super::body::{GUARD, STEPS, section};
use super::declarations::{FrameId, Place};
use super::expression::Scope;
use super::types::any_concept;
use super::{Lowerer, all, error_at};
use crate::ir::{
    AttributeKind, Binding, ConceptKind, Conclude, Condition, Detectable, DetectableKey, Expr, Frame,
    FrameKind, Name, SlotRef, Step, Type, Value, Variable,
};

const FRAME_ENTRIES: [&str; 6] = ["display", "repeat", "priority", "variables", GUARD, STEPS];
const FRAME_TYPES: [(&str, FrameKind); 2] =
    [("factframe", FrameKind::Factframe), ("dataframe", FrameKind::Dataframe)];

impl<'a> Lowerer<'a> {
    pub(super) fn frame(&mut self, id: FrameId) -> Option<Frame> {
        let declared = &mut self.declarations.frames[id as usize];
        declared.calls.clear();
        let (tree, place, is_workframe) = (declared.tree, declared.place, declared.is_workframe);
        let body = &tree.body;
        if is_workframe {
            self.check_body(body, "a workframe", &[&FRAME_ENTRIES, &["type", "detectables"]]);
        } else {
            self.check_body(body, "a thoughtframe", &[&FRAME_ENTRIES]);
        }
        self.require_fields(body, tree.name, &[STEPS]);
        let kind = if is_workframe { self.kind_of_workframe(body, place) } else { FrameKind::Thoughtframe };
        let display = self.string_field(body, "display");
        let repeat = self.boolean_field(body, "repeat").unwrap_or(false);
        let priority = self.whole_number_field(body, "priority");

        let mut scope = self.scope(place.owner, place.composite);
        let variables = self.variables(body, &mut scope);
        let detectables = self.detectables(body, &scope);
        let conditions: Vec<_> = section!(body, Guard).collect();
        let conditions = self.within_limit(&conditions, "conditions", |condition| condition.span);
        let guard = all(conditions.iter().map(|condition| self.condition(condition, &scope)));
        if let Some(guard) = &guard {
            self.require_values_for(&variables, guard);
        }
        let steps = all(section!(body, Do).map(|step| self.step(step, id, &scope)));
        let (name, span) = (self.text(tree.name).to_owned(), tree.name);
        let (detectables, guard, body) = (detectables?, guard?, steps?);
        Some(Frame { name, span, display, kind, repeat, priority, variables, detectables, guard, body })
    }

    fn kind_of_workframe(&mut self, body: &'a ast::Body, place: Place) -> FrameKind {
        let stated = self.word_field(body, "type", &FRAME_TYPES);
        match self.model.concept(place.owner).kind {
            ConceptKind::Class | ConceptKind::Object => stated.unwrap_or(FrameKind::Factframe),
            _ => FrameKind::Dataframe,
        }
    }

    fn variables(&mut self, body: &'a ast::Body, scope: &mut Scope<'a>) -> Vec<Variable> {
        let trees: Vec<_> = section!(body, Variables).collect();
        let trees = self.within_limit(&trees, "variables", |variable| variable.name);
        self.refuse_repeated_names("variables", trees.iter().map(|variable| variable.name));
        let variable = |(index, tree): (u32, &&ast::Variable)| {
            let (name, of_type) = (self.text(tree.name), self.declared_type(&tree.declared_type));
            scope.locals.push((name, Expr::Name(Name::Variable(index)), of_type));
            Variable { name: name.to_owned(), span: tree.name, quantifier: tree.quantifier, of_type }
        };
        (0..).zip(trees).map(variable).collect()
    }

    fn condition(&mut self, tree: &ast::Condition, scope: &Scope<'a>) -> Option<Condition> {
        let is_bare =
            matches!(tree.test.rest, TestRest::Nothing | TestRest::Relation { right: None, truth: None, .. });
        let test = self.test(&tree.test, scope)?;
        let (span, quoted) = (tree.test.span, || self.quote(tree.test.span));
        match (tree.kind, is_bare) {
            (ConditionKind::Known | ConditionKind::Unknown, false) => self.fail(
                error_at(span, format!("`known` and `unknown` take a slot, but {} is a test", quoted()))
                    .with_hint("to test a value, write `knownval(...)` or `not(...)`"),
            ),
            (ConditionKind::KnownValue | ConditionKind::Not, true) => self.fail(
                error_at(span, format!("{} is a slot, but a test is needed", quoted()))
                    .with_hint("compare it with a value, or ask whether it has one with `known(...)`"),
            ),
            (kind, _) => {
                let negated = matches!(kind, ConditionKind::Not | ConditionKind::Unknown);
                Some(Condition { negated, test, span: tree.span })
            }
        }
    }

    /// Numbers and texts cannot be tried one by one, so the guard must say where such a variable's come from.
    fn require_values_for(&mut self, variables: &[Variable], guard: &[Condition]) {
        // An unknown type is `Any` too, and has had its error.
        let excused = |of_type| of_type == Type::Any && self.report.has_errors();
        let mut bound: Vec<bool> =
            variables.iter().map(|each| each.of_type.is_concept() || excused(each.of_type)).collect();
        let mut sources = Vec::from_iter(guard.iter().flat_map(Condition::bindings));
        // The right side of a pair is a concept, so its variable must have a concept type.
        let is_pair = |slot: &SlotRef| self.model.attribute(slot.attribute).kind != AttributeKind::Map;
        sources.retain(|(_, binding)| !matches!(binding, Binding::Key(slot) if is_pair(slot)));
        while let Some((variable, _)) = sources.iter().find(|(to, it)| !bound[*to] && it.is_ready(&bound)) {
            bound[*variable] = true;
        }
        for condition in guard {
            condition.test.walk(&mut |expr| {
                if let Some(index) =
                    expr.variable().filter(|&index| !std::mem::replace(&mut bound[index], true))
                {
                    let Variable { name, span, .. } = &variables[index];
                    let hint =
                        format!("add `knownval({name} = ...)`; only a variable of a concept type needs none");
                    let error = error_at(*span, format!("nothing gives the variable `{name}` its values"));
                    self.report.add(error.with_label(condition.span, "it is needed here").with_hint(hint));
                }
            });
        }
    }

    fn step(&mut self, tree: &ast::Step, frame: FrameId, scope: &Scope<'a>) -> Option<Step> {
        let declared = &self.declarations.frames[frame as usize];
        let (place, is_workframe, span) = (declared.place, declared.is_workframe, tree.span);
        match &tree.kind {
            StepKind::Conclude { change, certainties } => {
                let change = self.change(change, scope);
                let [belief_certainty, stated] = self.certainties(certainties, ["bc", "fc"], scope)?;
                let fact_certainty = if is_workframe { stated } else { Expr::Value(Value::Integer(0)) };
                let (target, _, value) = change?;
                Some(Step::Conclude(Conclude { target, value, belief_certainty, fact_certainty, span }))
            }
            _ if !is_workframe => self.fail(
                error_at(span, "a thoughtframe can only conclude")
                    .with_hint("make it a workframe to do anything else"),
            ),
            StepKind::Call { name, arguments } => {
                let (activity, call) = self.call((*name, arguments, span), place, scope)?;
                self.declarations.frames[frame as usize].calls.push((activity, *name));
                Some(Step::Call(call))
            }
            StepKind::Delete(concept) => {
                Some(Step::Delete(self.value_of_type(concept, any_concept(), scope)?.expr, span))
            }
        }
    }

    /// The certainty given for each of `words`, or 100.
    fn certainties<const N: usize>(
        &mut self,
        given: &[ast::Certainty],
        words: [&str; N],
        scope: &Scope<'a>,
    ) -> Option<[Expr; N]> {
        let mut values = [const { Expr::Value(Value::Integer(100)) }; N];
        let mut places: [Option<Span>; N] = [None; N];
        all(given.iter().map(|ast::Certainty { keyword, value }| {
            let word = self.text(*keyword);
            let Some(index) = words.iter().position(|&each| each == word) else {
                return self.fail(error_at(*keyword, format!("expected {}, found `{word}`", one_of(words))));
            };
            if let Some(first) = places[index].replace(*keyword) {
                return self.fail(
                    error_at(*keyword, format!("`{word}` is given twice"))
                        .with_label(first, "the first time"),
                );
            }
            values[index] = match self.value_of_type(value, Type::Double, scope)?.expr {
                percent @ (Expr::Value(Value::Integer(0..=100)) | Expr::Slot(_)) => percent,
                Expr::Value(Value::Double(percent)) if (0.0..=100.0).contains(&percent.get()) => {
                    Expr::Value(Value::Double(percent))
                }
                _ => return self.wrong_value(word, value, "a slot, or a number from 0 to 100"),
            };
            Some(())
        }))?;
        Some(values)
    }

    pub(super) fn detectables(
        &mut self,
        body: &'a ast::Body,
        scope: &Scope<'a>,
    ) -> Option<Vec<DetectableKey>> {
        all(section!(body, Detectables).map(|tree| {
            let detectable = self.detectable(tree, scope)?;
            Some(self.model.detectables.insert(detectable))
        }))
    }

    fn detectable(&mut self, tree: &ast::Detectable, scope: &Scope<'a>) -> Option<Detectable> {
        let at_percent = tree.percent.as_ref().map_or(Some(None), |percent| match percent.kind {
            ExpressionKind::Integer(percent @ 0..=100) => Some(Some(percent as u8)),
            _ => self.wrong_value("when", percent, "`whenever`, or a whole number from 0 to 100"),
        });
        let pattern = self.pattern(&tree.pattern, scope);
        let [certainty] = self.certainties(&tree.certainties, ["dc"], scope)?;
        let (name, span, action) = (self.text(tree.name).to_owned(), tree.name, tree.action);
        Some(Detectable { name, span, at_percent: at_percent?, pattern: pattern?, certainty, action })
    }
}
