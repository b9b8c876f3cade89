//! The values of an activity's fields, for one call.

use std::collections::BTreeSet;

use brahms_model::ir::{Activity, Areas, ConceptId, ConceptKind, Expr, TextId, Time, Value};
use brahms_syntax::Span;
use smallvec::SmallVec;

use super::arithmetic::truncate;
use super::scope::Scope;
use crate::error::{Result, RunError};
use crate::state::System;

/// Reads fields, and blames the call for any that is unbound, `unknown` or of the wrong kind.
#[derive(Clone, Copy)]
pub(super) struct Fields<'s> {
    pub scope: Scope<'s>,
    pub activity: &'s Activity,
    pub call: Span,
}

impl Fields<'_> {
    #[inline(always)]
    pub fn read<T>(&self, field: &Expr, what: &str, accept: impl FnOnce(Value) -> Option<T>) -> Result<T> {
        let value = self.scope.evaluate(field)?;
        value.and_then(accept).ok_or_else(|| self.refuse(what, field, value))
    }

    #[cold]
    fn refuse(&self, what: &str, field: &Expr, value: Option<Value>) -> RunError {
        RunError::new(
            self.call,
            format!("`{}` needs {what}, but {}", self.activity.name, self.scope.blame(field, value)),
        )
    }

    #[inline(always)]
    pub fn seconds(&self, field: &Expr) -> Result<Time> {
        self.count(field, "a duration of 0 seconds or more")
    }

    #[inline(always)]
    pub fn count(&self, field: &Expr, what: &str) -> Result<u64> {
        self.read(field, what, |value| match value {
            Value::Integer(number) => u64::try_from(number).ok(),
            Value::Double(number) => u64::try_from(truncate(number.get())?).ok(),
            _ => None,
        })
    }

    #[inline(always)]
    pub fn flag(&self, field: &Expr) -> Result<bool> {
        self.read(field, "`true` or `false`", |value| {
            if let Value::Boolean(flag) = value { Some(flag) } else { None }
        })
    }

    /// Whether the field is the first of two words, and not the second.
    #[inline(always)]
    pub fn either(&self, field: &Expr, what: &str, words: [TextId; 2]) -> Result<bool> {
        self.read(field, what, |value| {
            words.iter().position(|&word| value == Value::Text(word)).map(|it| it == 0)
        })
    }

    pub fn text(&self, field: &Expr) -> Result<String> {
        self.read(field, "a text", |value| Some(self.scope.system.value_text(value)))
    }

    #[inline(always)]
    pub fn concept(
        &self,
        field: &Expr,
        what: &str,
        accept: impl Fn(ConceptKind) -> bool,
    ) -> Result<ConceptId> {
        self.read(field, what, |value| match value {
            Value::Concept(concept) if accept(self.scope.system.kind(concept)) => Some(concept),
            _ => None,
        })
    }

    pub fn area(&self, field: &Expr) -> Result<ConceptId> {
        self.concept(field, "an area", |kind| kind == ConceptKind::Area)
    }

    #[inline(always)]
    pub fn performers(&self, fields: &[Expr]) -> Result<SmallVec<[ConceptId; 4]>> {
        let mut performers = SmallVec::new();
        for field in fields {
            performers.push(self.concept(field, "an agent or an object", ConceptKind::is_performer)?);
        }
        Ok(performers)
    }

    pub fn places(&self, areas: &Areas) -> Result<Places> {
        let listed = areas.areas.iter().map(|area| self.area(area)).collect::<Result<_>>()?;
        Ok(Places { listed, sub_areas: self.flag(&areas.sub_areas)? })
    }
}

/// A list of areas, with its `...SubAreas` flag.
pub(super) struct Places {
    pub listed: Vec<ConceptId>,
    pub sub_areas: bool,
}

impl Places {
    pub const DEFAULT: Self = Self { listed: Vec::new(), sub_areas: true };

    /// The agents in the listed areas and in `also`, except one, who speaks or `moves`; in declaration order.
    pub fn agents(
        &self,
        system: &System,
        also: Option<ConceptId>,
        except: ConceptId,
        moves: bool,
    ) -> Vec<ConceptId> {
        let mut waiting: Vec<_> = self.listed.iter().copied().chain(also).collect();
        let mut areas = BTreeSet::new();
        while let Some(area) = waiting.pop() {
            if areas.insert(area) && self.sub_areas {
                waiting.extend(system.program().geography().parts(area));
                waiting.extend(system.created_parts(area));
            }
        }
        let mut agents = system.agents_in(&areas, moves.then_some(except));
        agents.retain(|&it| it != except);
        agents
    }
}
