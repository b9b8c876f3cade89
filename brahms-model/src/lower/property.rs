//! The statements of a properties file, and the questions that they ask.

use brahms_syntax::property_ast::{self as tree, QuestionKind, Statement};
use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, ast, has_errors, parse_properties, parse_question};
use rustc_hash::FxHashMap;

use super::expression::Scope;
use super::formula::{FormulaLowerer, WORDS};
use super::{Lowerer, error_at};
use crate::analysis::{can_wait, created_behaviours};
use crate::index::Kind;
use crate::ir::{Atom, AtomId, Claim, ConceptId, Formula, Model, NamedAtom, Properties, Property, Time};

/// `deadlock free` looks at this many created concepts at first, and at more if a later one waits.
const CREATED_WAITERS: u32 = 8;

/// With no model, bare names are propositions.
pub fn properties(
    map: &SourceMap,
    mut model: Option<&mut Model>,
    file: Option<FileId>,
    formulas: &[FileId],
    start: Time,
    only_definitions: bool,
) -> (Option<Properties>, Vec<Diagnostic>) {
    let (file, errors) = file.map(|file| parse_properties(map, file)).unwrap_or_default();
    let formulas: Vec<_> = formulas.iter().map(|&formula| parse_question(map, formula)).collect();
    let mut names = Lowerer::new(map, model.as_deref_mut().map(std::mem::take).unwrap_or_default());
    names.in_model = false;
    names.report.add_syntax_errors(map, &errors, &file.skipped);
    let mut asker = Asker {
        formulas: FormulaLowerer::new(names, model.is_some(), start),
        assumptions: Vec::new(),
        asked: FxHashMap::default(),
        properties: Vec::new(),
    };
    let is_read = |it: &&Statement| !only_definitions || matches!(it, Statement::Let { .. });
    file.statements.iter().filter(is_read).for_each(|statement| asker.statement(statement));
    asker.assumptions.clear();
    for (number, formula) in (1..).zip(&formulas) {
        match formula {
            Ok(question) => asker.ask(format!("p{number}"), question.span, false, question),
            Err(errors) => asker.formulas.names.report.add_syntax_errors(map, errors, &[]),
        }
    }
    let FormulaLowerer { names, atoms, .. } = asker.formulas;
    let mut properties = Properties { atoms: atoms.list, properties: asker.properties };
    add_error_atoms(&mut properties.atoms);
    if properties.properties.iter().any(|it| matches!(it.claim, Claim::DeadlockFree)) {
        add_waiting_atoms(&mut properties, &names.model);
    }
    if let Some(model) = model {
        *model = names.model;
    }
    let diagnostics = names.report.finish();
    ((!has_errors(&diagnostics)).then_some(properties), diagnostics)
}

fn add_error_atoms(atoms: &mut Vec<NamedAtom>) {
    for index in 0..atoms.len() {
        let NamedAtom { atom, text, span, .. } = &atoms[index];
        if atom.has_arithmetic() {
            let (atom, text) = (Atom::Errs(Box::new(atom.clone())), format!("an error in {text}"));
            atoms.push(NamedAtom::new(atom, text, *span));
            atoms[index].errs = Some(AtomId(atoms.len() as u32 - 1));
        }
    }
}

/// One for each performer that has a way to wait.
fn add_waiting_atoms(properties: &mut Properties, model: &Model) {
    let mut known = FxHashMap::default();
    let mut can_wait = |it| *known.entry(it).or_insert_with(|| can_wait(model, it));
    for who in model.performers().filter(|&who| model.concept(who).behaviour.is_some_and(&mut can_wait)) {
        let text = format!("{} waits", model.concept(who).name);
        properties.atoms.push(NamedAtom::new(Atom::Waits(who), text, None));
    }
    if created_behaviours(model).any(can_wait) {
        properties.intern(Atom::WaitsFrom(ConceptId(model.concepts.len() as u32)), "a later concept waits");
        properties.tell_apart_waiters(CREATED_WAITERS);
    }
}

struct Asker<'a> {
    formulas: FormulaLowerer<'a>,
    assumptions: Vec<&'a tree::Formula>,
    asked: FxHashMap<String, Span>,
    properties: Vec<Property>,
}

impl<'a> Asker<'a> {
    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Let { name, formula } => self.define(*name, formula),
            Statement::Assume(formula) => {
                self.formulas.check(formula, &Scope::default());
                self.assumptions.push(formula);
            }
            Statement::Reward { name, reward } => self.formulas.define_reward(*name, reward),
            Statement::Ask { name, expected_to_fail, question } => {
                self.formulas.names.note_declaration(*name, Kind::Definition);
                self.ask(self.formulas.names.text(*name).to_owned(), *name, *expected_to_fail, question);
            }
        }
    }

    fn define(&mut self, name: ast::Name, formula: &'a tree::Formula) {
        let sound = self.formulas.check(formula, &Scope::default()).is_some();
        let names = &mut self.formulas.names;
        let word = names.text(name);
        names.note_declaration(name, Kind::Definition);
        if WORDS.contains(&word) || matches!(word, "terminates" | "deterministic") {
            names.report.add(error_at(name, format!("`{word}` already has a meaning")));
        } else if let Some(&(first, _)) = self.formulas.definitions.get(word) {
            names.declared_twice("definitions", name, first);
        } else {
            self.formulas.definitions.insert(word, (name, Some(formula).filter(|_| sound)));
        }
    }

    fn ask(&mut self, name: String, at: Span, expected_to_fail: bool, question: &'a tree::Question) {
        if let Some(first) = self.asked.insert(name.clone(), at) {
            let error = error_at(at, format!("two properties are named `{name}`"));
            self.formulas.names.report.add(error.with_label(first, "the first one"));
        }
        self.formulas.atoms.of_this_property.clear();
        let Some(claim) = self.claim(question) else { return };
        let threshold = question.threshold.and_then(|bound| self.formulas.threshold(&claim, bound));
        let restricted = matches!(
            claim,
            Claim::Formula(_)
                | Claim::Possible(_)
                | Claim::Terminates
                | Claim::DeadlockFree
                | Claim::DivergenceFree
        );
        let assumptions = self.assumptions.iter().filter(|_| restricted);
        let assumed = Vec::from_iter(assumptions.clone().map(|it| self.formulas.one_line(it.span)));
        let assumptions =
            assumptions.filter_map(|formula| self.formulas.formula(formula, &Scope::default())).collect();
        let (text, span) = (self.formulas.one_line(question.span), question.span);
        let definitions = self.definitions_in(assumed.iter().chain([&text]).cloned().collect());
        let property = Property {
            name,
            text,
            span,
            expected_to_fail,
            assumptions,
            claim,
            threshold,
            assumed,
            definitions,
        };
        self.properties.push(property);
    }

    fn definitions_in(&self, mut texts: Vec<String>) -> Vec<String> {
        let mut used = std::collections::BTreeMap::new();
        while let Some(text) = texts.pop() {
            for word in text.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it)) {
                let formula = self.formulas.definitions.get(word).and_then(|it| Some((it.0, it.1?.span)));
                let reward = self.formulas.rewards.get(word).and_then(|it| Some((it.0, it.1?.span)));
                for (keyword, (name, meaning)) in
                    formula.map(|it| ("", it)).into_iter().chain(reward.map(|it| ("reward ", it)))
                {
                    used.entry(name).or_insert_with(|| {
                        let text = self.formulas.one_line(meaning);
                        texts.push(text.clone());
                        format!("{keyword}{word} = {text}")
                    });
                }
            }
        }
        used.into_values().collect()
    }

    fn claim(&mut self, question: &'a tree::Question) -> Option<Claim> {
        if !self.formulas.has_model && !matches!(question.kind, QuestionKind::Formula(_)) {
            return self.formulas.needs_a_model(question.span);
        }
        Some(match &question.kind {
            QuestionKind::Formula(formula) => Claim::Formula(self.formula(formula)?),
            QuestionKind::Possible(formula) => Claim::Possible(self.formula(formula)?),
            QuestionKind::Terminates => Claim::Terminates,
            QuestionKind::DeadlockFree => Claim::DeadlockFree,
            QuestionKind::DivergenceFree => Claim::DivergenceFree,
            QuestionKind::RaceFree => Claim::RaceFree,
            QuestionKind::Deterministic => Claim::Deterministic,
            QuestionKind::Query(query) => self.formulas.query(query)?,
        })
    }

    fn formula(&mut self, formula: &'a tree::Formula) -> Option<Formula> {
        self.formulas.formula(formula, &Scope::default())
    }
}
