//! The activities that create concepts, and the templates that they need.

use brahms_syntax::Span;
use brahms_syntax::ast::ActivityKind;

use super::activity::{A_PERFORMER, AN_AREA, ANY_CONCEPT, Fields};
use super::names::describe_kind;
use super::{Lowerer, all, error_at};
use crate::ir::vocabulary::lineage;
use crate::ir::{ConceptId, ConceptKind, Create, Expr, Source, TextId, Type, Value};

const CLASSES: [ConceptKind; 2] = [ConceptKind::Class, ConceptKind::ConceptualClass];

impl<'a> Lowerer<'a> {
    pub(super) fn create(&mut self, fields: &Fields<'a>) -> Option<Create> {
        self.concepts(fields, "conceptual_object", ANY_CONCEPT);
        let destination = self.field(&fields.tree.body, "destination").and_then(|tree| {
            let index = self.parameter_index(fields, self.text(tree.span));
            self.note_local(tree.span, &fields.scope);
            let parameters = &self.declarations.activities[fields.id as usize].parameters;
            let takes_concept = |of_type: &Type| of_type.is_concept() || *of_type == Type::Any;
            let index = index.filter(|&index| parameters.get(index as usize).is_some_and(takes_concept));
            index.or_else(|| {
                self.wrong_value("destination", tree, "a parameter of this activity, of a concept type")
            })
        });
        Some(Create {
            quantity: self.count(fields, "quantity", 1),
            destination,
            destination_name: self.setting(fields, "destination_name", Type::Text),
            location: self.one_concept(fields, "location", AN_AREA),
            part_of: self.one_concept(fields, "partof", AN_AREA),
            inhabitants: self.concepts(fields, "inhabitants", A_PERFORMER),
            source: match fields.tree.kind {
                ActivityKind::CreateAgent => {
                    self.parents_of_new(fields, "memberof", ConceptKind::Group, "BaseGroup")?
                }
                ActivityKind::CreateArea => {
                    self.field(&fields.tree.body, "instanceof");
                    self.parents_of_new(fields, "instanceof", ConceptKind::AreaDef, "BaseAreaDef")?
                }
                _ => self.source_of_object(fields)?,
            },
        })
    }

    fn parents_of_new(
        &mut self,
        fields: &Fields<'a>,
        word: &str,
        kind: ConceptKind,
        base: &str,
    ) -> Option<Source> {
        let trees = self.list_field(&fields.tree.body, word);
        let named = self.concepts(fields, word, ANY_CONCEPT);
        if named.len() != trees.len() {
            return None;
        }
        if let [source @ Expr::Name(_)] = &named[..] {
            self.templates_for_any(&[kind], None, fields.tree.name);
            return Some(Source::Concept {
                source: source.clone(),
                action: Expr::Value(Value::Text(TextId::NEW)),
            });
        }
        let mut parents = all(named.iter().zip(trees).map(|(parent, tree)| match *parent {
            Expr::Value(Value::Concept(parent)) if self.model.concept(parent).kind == kind => Some(parent),
            Expr::Name(_) => {
                self.fail(error_at(tree.span, "a parameter cannot be one of several groups of a new agent"))
            }
            _ => self.wrong_value(word, tree, describe_kind(kind)),
        }))?;
        if parents.is_empty() {
            parents.push(self.library_concept(base));
        }
        self.template(&parents, fields.tree.name).map(Source::Template)
    }

    fn source_of_object(&mut self, fields: &Fields<'a>) -> Option<Source> {
        let action = self.choice(fields, "action", [("copy", TextId::COPY), ("new", TextId::NEW)]);
        let source = self.one_concept(fields, "source", ANY_CONCEPT)?;
        let (tree, at) = (self.field(&fields.tree.body, "source")?, fields.tree.name);
        let class_of = |concept| {
            lineage(&self.model, concept).find(|&id| CLASSES.contains(&self.model.concept(id).kind))
        };
        let class = match (&source, &fields.scope.current) {
            (Expr::Value(Value::Concept(concept)), _)
            | (Expr::Current, Some((_, Type::Instance(concept)))) => {
                let class = class_of(*concept);
                Some(class.or_else(|| self.wrong_value("source", tree, "a class or an object"))?)
            }
            _ => None,
        };
        match (class, &source) {
            (Some(class), Expr::Value(_)) => drop(self.template(&[class], at)),
            _ => self.templates_for_any(&CLASSES, class, at),
        }
        Some(Source::Concept { source, action })
    }

    /// For a source that only the run will know.
    fn templates_for_any(&mut self, kinds: &[ConceptKind], below: Option<ConceptId>, at: Span) {
        if !self.links.open_sources.insert((kinds[0], below)) {
            return;
        }
        for id in self.model.concept_ids() {
            let is_below = |above| lineage(&self.model, id).any(|each| each == above);
            if kinds.contains(&self.model.concept(id).kind) && below.is_none_or(is_below) {
                self.template(&[id], at);
            }
        }
    }
}
