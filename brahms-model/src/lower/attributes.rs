//! Declaring attributes and relations, and finding the one that a slot names.

use brahms_syntax::{Span, ast, did_you_mean};
use rustc_hash::FxHashMap;

use super::body::section;
use super::names::tight_minus;
use super::types::{Typed, any_concept, describe_type, instance_kind};
use super::{Lowerer, error_at, warning_at};
use crate::ir::vocabulary::{Member, is_orphan, lineage, member_of};
use crate::ir::{Attribute, AttributeId, AttributeKind, ConceptId, Expr, Type, Value};

impl<'a> Lowerer<'a> {
    pub(super) fn declare_attributes(&mut self) {
        for owner in self.model.concept_ids() {
            let body = &self.trees[owner.index()].body;
            let mut names = FxHashMap::default();
            let attributes = section!(body, Attributes).map(|member| (member, false));
            for (member, in_relations) in
                attributes.chain(section!(body, Relations).map(|member| (member, true)))
            {
                match names.insert(self.text(member.name), member.name) {
                    Some(other) => {
                        self.declared_twice("attributes", member.name.max(other), member.name.min(other))
                    }
                    None => self.declare_attribute(owner, member, in_relations),
                }
            }
        }
    }

    fn declare_attribute(&mut self, owner: ConceptId, member: &ast::Member, in_relations: bool) {
        let (kind, of_type) = match &member.declared_type {
            ast::Type::Relation(right) => {
                (AttributeKind::Relation, self.concept_type(right).unwrap_or(Type::Any))
            }
            declared if in_relations => (AttributeKind::Relation, self.declared_type(declared)),
            ast::Type::Named(word) if self.text(word.span()) == "map" => (AttributeKind::Map, Type::Any),
            declared => (AttributeKind::Plain, self.declared_type(declared)),
        };
        let name = self.text(member.name);
        if kind == AttributeKind::Relation && !of_type.is_concept() && of_type != Type::Any {
            let message =
                format!("the relation `{name}` must be to a concept, not {}", describe_type(of_type));
            self.report.add(error_at(member.name, message).with_hint("declare it under `attributes:`"));
        }
        let attributes = &mut self.model.attributes;
        let namesakes = self.model.vocabulary.attributes.entry(name.into()).or_default();
        let id = namesakes.iter().copied().find(|id| attributes[id.0 as usize].kind == kind).unwrap_or_else(
            || {
                let id = AttributeId(attributes.len() as u32);
                attributes.push(Attribute { name: name.to_owned(), kind, declarations: Vec::new() });
                namesakes.push(id);
                id
            },
        );
        attributes[id.0 as usize].declarations.push((owner, of_type));
        self.model.vocabulary.members.insert((owner, id), of_type);
        self.note_attribute(owner, id, member.name);
    }

    pub(super) fn attributes_declared_by(&self, owner: ConceptId) -> Vec<(&'a str, (Span, Option<Member>))> {
        let body = &self.trees[owner.index()].body;
        let names = section!(body, Attributes).chain(section!(body, Relations)).map(|member| member.name);
        names.map(|name| (self.text(name), (name, member_of(&self.model, owner, self.text(name))))).collect()
    }

    /// The attribute or relation that `name` is of a subject.
    pub(super) fn member(&mut self, subject: &Typed, name: ast::Name) -> Option<Member> {
        self.offer_members(name, subject.of_type);
        self.find_member(subject, name)
            .inspect(|member| self.note_member(name, subject.of_type, member.attribute))
    }

    fn find_member(&mut self, subject: &Typed, name: ast::Name) -> Option<Member> {
        let word = self.text(name);
        if !subject.of_type.is_concept() && subject.of_type != Type::Any {
            let (quoted, sort) = (self.quote(subject.span), describe_type(subject.of_type));
            return self.fail(error_at(subject.span, format!("{quoted} is {sort}, so it has no `{word}`")));
        }
        if let Expr::Value(Value::Concept(concept)) = subject.expr
            && !self.model.concept(concept).kind.is_instance()
        {
            let message = format!("{}, but is used as if it were an instance", self.kind_of(concept));
            self.report.add(warning_at(subject.span, message).with_hint(format!(
                "this `{word}` belongs to none of its instances, and has a value only if it is given one by this name"
            )));
        }
        if let Type::Instance(concept) = subject.of_type {
            let member = member_of(&self.model, concept, word);
            if member.is_some() || is_orphan(&self.model, concept) {
                return member;
            }
        }
        let key = (subject.of_type, word);
        let found =
            self.of_some_members.get(&key).copied().unwrap_or_else(|| self.of_some_member(key.0, word));
        self.of_some_members.insert(key, found);
        let Some((member, in_library)) = found else {
            // A name whose type is unknown may hold anything too, and has had its error.
            let is_excused = subject.of_type == Type::Any
                && matches!(subject.expr, Expr::Name(_))
                && self.report.has_errors();
            return if is_excused { None } else { self.unknown_member(subject.of_type, name) };
        };
        if !in_library && subject.of_type != Type::Any {
            let message =
                format!("`{}` has no `{word}`; only some of its members do", self.name_of_type(key.0));
            self.report.add(warning_at(name, message).with_hint("for the others, this slot has no value"));
        }
        Some(member)
    }

    /// Also says whether the library declares it.
    fn of_some_member(&self, of_type: Type, name: &str) -> Option<(Member, bool)> {
        let model = &self.model;
        let (namesakes, is_owner) = (model.vocabulary.attributes.get(name)?, self.owners(of_type));
        let mut found = namesakes
            .iter()
            .flat_map(|&id| {
                model.attribute(id).declarations.iter().map(move |&(owner, of_type)| (id, owner, of_type))
            })
            .filter(|&(_, owner, _)| is_owner[owner.index()]);
        let (attribute, owner, first) = found.next()?;
        let wider = |so_far: Type, next: Type| match (so_far, next) {
            _ if so_far == next => so_far,
            (Type::Integer | Type::Double, Type::Integer | Type::Double) => Type::Double,
            _ if so_far.is_concept() && next.is_concept() => any_concept(),
            _ => Type::Any,
        };
        let of_type = found.filter(|each| each.0 == attribute).map(|each| each.2).fold(first, wider);
        Some((Member { attribute, of_type }, model.concept(owner).in_library))
    }

    /// For each concept, whether some concept of a type is it, or descends from it.
    pub(super) fn owners(&self, of_type: Type) -> Vec<bool> {
        let model = &self.model;
        let is_member = |id: &ConceptId| match of_type {
            Type::Instance(parent) => lineage(model, *id).any(|each| each == parent),
            Type::Meta(kinds) => {
                let kind = model.concept(*id).kind;
                kinds.contains(kind) || kinds.contains(instance_kind(kind))
            }
            _ => true,
        };
        let mut reached = vec![false; model.concepts.len()];
        model
            .concept_ids()
            .filter(is_member)
            .flat_map(|id| lineage(model, id))
            .for_each(|id| reached[id.index()] = true);
        reached
    }

    fn unknown_member(&mut self, of_type: Type, name: ast::Name) -> Option<Member> {
        let word = self.text(name);
        if !self.report.wants_unknown(word) {
            return None;
        }
        let is_owner = self.owners(of_type);
        let may_have = |&(owner, _): &(ConceptId, Type)| is_owner[owner.index()];
        let attributes = self.model.attributes.iter().filter(|each| each.declarations.iter().any(may_have));
        let existing: Vec<&str> = attributes.map(|attribute| attribute.name.as_str()).collect();
        let hint =
            tight_minus(word, |before| existing.contains(&before)).or_else(|| did_you_mean(word, existing));
        let message = match of_type {
            Type::Any => format!("nothing has an attribute or relation `{word}`"),
            _ => format!("`{}` has no attribute or relation `{word}`", self.name_of_type(of_type)),
        };
        self.fail(error_at(name, message).with_optional_hint(hint))
    }
}
