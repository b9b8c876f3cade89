//! Formulas, with each `let` written out.

use std::collections::BTreeSet;

use brahms_syntax::limits::MAX_OPERATOR_DEPTH;
use brahms_syntax::property_ast::{self as tree, Connective, FormulaKind, Prefix};
use brahms_syntax::{Span, ast, did_you_mean, suggest, token_texts};
use rustc_hash::FxHashMap;

use super::expression::Scope;
use super::{Lowerer, atom_text, error_at};
use crate::index::Kind;
use crate::ir::vocabulary::lineage;
use crate::ir::{
    Atom, AtomId, ConceptId, ConceptKind, Expr, Formula, Name, NamedAtom, Time, Type, Value, Who,
};

/// Operators and atoms, in all the formulas together.
pub const MAX_FORMULA_SIZE: usize = 1_000_000;
pub const WORDS: [&str; 4] = ["true", "false", "settled", "finished"];

pub struct FormulaLowerer<'a> {
    pub names: Lowerer<'a>,
    pub has_model: bool,
    pub atoms: Atoms,
    /// Each `let` so far; a faulty one has no formula.
    pub definitions: FxHashMap<&'a str, (Span, Option<&'a tree::Formula>)>,
    /// The same of each `reward`.
    pub rewards: FxHashMap<&'a str, (Span, Option<&'a tree::Reward>)>,
    /// The declared members of each type, and whether a run can create more.
    pub members: FxHashMap<Type, (Vec<ConceptId>, bool)>,
    /// The names of the variables of the counts that are open, outermost first.
    pub variables: Vec<String>,
    start: Time,
    size: usize,
    depth: usize,
    /// The formula that the user wrote and that is being written out, and whether it has passed a limit.
    outermost: (Span, bool),
}

#[derive(Default)]
pub struct Atoms {
    pub list: Vec<NamedAtom>,
    by_text: FxHashMap<String, AtomId>,
    /// Those with arithmetic. Properties do not share them, so that each is told of an error at its own place.
    pub of_this_property: FxHashMap<String, AtomId>,
}

impl Atoms {
    /// Different atoms have different keys.
    pub fn intern(&mut self, key: String, named: NamedAtom) -> Formula {
        let known = if named.atom.has_arithmetic() { &mut self.of_this_property } else { &mut self.by_text };
        Formula::Atom(*known.entry(key).or_insert_with(|| {
            self.list.push(named);
            AtomId(self.list.len() as u32 - 1)
        }))
    }
}

impl<'a> FormulaLowerer<'a> {
    pub fn new(names: Lowerer<'a>, has_model: bool, start: Time) -> Self {
        let (atoms, definitions, rewards, members, variables, outermost) = Default::default();
        Self {
            names,
            has_model,
            atoms,
            definitions,
            rewards,
            members,
            variables,
            start,
            size: 0,
            depth: 0,
            outermost,
        }
    }

    /// Reports a formula's errors but keeps none of its atoms, since each atom costs the explorer states.
    pub fn check(&mut self, formula: &'a tree::Formula, scope: &Scope<'a>) -> Option<()> {
        let kept = std::mem::take(&mut self.atoms);
        let lowered = self.formula(formula, scope);
        self.atoms = kept;
        lowered.map(drop)
    }

    pub fn state_formula(
        &mut self,
        formula: &'a tree::Formula,
        place: &str,
        scope: &Scope<'a>,
    ) -> Option<Formula> {
        let lowered = self.formula(formula, scope)?;
        if lowered.is_temporal() {
            let error = error_at(formula.span, format!("{place} takes a formula with no temporal operator"));
            return self
                .names
                .fail(error.with_hint("use only atoms, `not`, `and`, `or`, `->` and `<->` in it"));
        }
        Some(lowered)
    }

    pub fn formula(&mut self, formula: &'a tree::Formula, scope: &Scope<'a>) -> Option<Formula> {
        self.part(formula.span, |this| match &formula.kind {
            FormulaKind::Word(name) => {
                this.names.offer_subjects(*name, scope);
                this.word(*name)
            }
            FormulaKind::Prefix(prefix, operand) => this.prefixed(*prefix, operand, scope),
            FormulaKind::Binary(connective, sides) => this.joined(*connective, sides, scope),
            _ if !this.has_model => this.needs_a_model(formula.span),
            FormulaKind::Quantified { quantifier, variable, over, body } => {
                this.quantified(*quantifier, *variable, over, body, scope)
            }
            _ => this.atom(formula, scope),
        })
    }

    /// Writes out one more part, if that keeps within the limits.
    pub fn part<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == 0 {
            self.outermost = (span, self.size > MAX_FORMULA_SIZE);
        }
        self.size += 1;
        if self.outermost.1 {
            return None;
        }
        // A use of a `let` adds a level of its own.
        if self.size > MAX_FORMULA_SIZE || self.depth > 2 * MAX_OPERATOR_DEPTH {
            self.outermost.1 = true;
            let excess = match self.size > MAX_FORMULA_SIZE {
                true => format!("the formulas have more than {MAX_FORMULA_SIZE} parts"),
                false => format!("this is nested more than {} deep", 2 * MAX_OPERATOR_DEPTH),
            };
            return self.names.fail(error_at(
                self.outermost.0,
                format!("with `let`, `forall` and `exists` written out, {excess}"),
            ));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    pub fn needs_a_model<T>(&mut self, span: Span) -> Option<T> {
        let error = error_at(span, format!("{} is about a model, and there is none", self.names.quote(span)));
        self.names
            .fail(error.with_hint("use bare names as the propositions, as in `always (p -> eventually q)`"))
    }

    fn word(&mut self, name: ast::Name) -> Option<Formula> {
        let word = self.names.text(name);
        self.names.offer_words(name, Kind::Definition, self.definitions.keys().copied());
        self.names.offer_words(name, Kind::Word, WORDS);
        let atom = match (word, self.definitions.get(word)) {
            (_, Some(&(declaration, definition))) => {
                self.names.note_use(name, declaration);
                return self.formula(definition?, &Scope::default());
            }
            ("true" | "false", _) => return Some(Formula::Constant(word == "true")),
            _ if !self.has_model => Atom::Proposition(word.to_owned()),
            ("settled", _) => Atom::Settled,
            ("finished", _) => Atom::Finished,
            _ => return self.unknown_word(name),
        };
        Some(self.intern(atom, name))
    }

    fn unknown_word(&mut self, name: ast::Name) -> Option<Formula> {
        let word = self.names.text(name);
        if !self.names.report.wants_unknown(word) {
            return None;
        }
        let hint = match word {
            "terminates" | "deterministic" => {
                Some(format!("`{word}` is a whole property, and cannot be part of one"))
            }
            _ if !self.names.matches(&[name]).is_empty() => {
                Some("follow it with `believes (...)`, `does` or `idle`".into())
            }
            _ if self.definitions.is_empty() && suggest(word, WORDS).is_none() => {
                Some("a `let` must come first; `-p` sees those of the file that `--props` names".into())
            }
            _ => did_you_mean(word, self.definitions.keys().copied().chain(WORDS)),
        };
        self.names
            .fail(error_at(name, format!("no `let` before this defines `{word}`")).with_optional_hint(hint))
    }

    fn prefixed(&mut self, prefix: Prefix, operand: &'a tree::Formula, scope: &Scope<'a>) -> Option<Formula> {
        let wrap = match prefix {
            Prefix::Not => Formula::Not,
            Prefix::Always => Formula::Always,
            Prefix::Eventually => Formula::Eventually,
            Prefix::Within(seconds) => {
                return Some(Formula::Within(
                    seconds,
                    Box::new(self.state_formula(operand, "`within`", scope)?),
                ));
            }
        };
        Some(wrap(Box::new(self.formula(operand, scope)?)))
    }

    fn joined(
        &mut self,
        connective: Connective,
        [left, right]: &'a [tree::Formula; 2],
        scope: &Scope<'a>,
    ) -> Option<Formula> {
        let left = match connective {
            Connective::Whenever => self.state_formula(left, "the trigger of `whenever`", scope),
            _ => self.formula(left, scope),
        };
        let (right, left) = (self.formula(right, scope)?, left?);
        Some(match (connective, left) {
            (Connective::And, Formula::And(all)) => Formula::And(all.into_iter().chain([right]).collect()),
            (Connective::Or, Formula::Or(all)) => Formula::Or(all.into_iter().chain([right]).collect()),
            (Connective::And, left) => Formula::And(vec![left, right]),
            (Connective::Or, left) => Formula::Or(vec![left, right]),
            (Connective::Until, left) => Formula::Until(left.into(), right.into()),
            (Connective::Unless, left) => Formula::Unless(left.into(), right.into()),
            (Connective::Implies, left) => Formula::Implies(left.into(), right.into()),
            (Connective::Iff, left) => Formula::Iff(left.into(), right.into()),
            (Connective::Whenever, left) => Formula::Whenever(left.into(), right.into()),
        })
    }

    // Inlined, its locals would be on the stack at every level of a deep formula.
    #[inline(never)]
    fn atom(&mut self, formula: &tree::Formula, scope: &Scope<'a>) -> Option<Formula> {
        let atom = match &formula.kind {
            FormulaKind::Believes(who, test) => {
                let (who, of_type) = self.performer(who, scope)?;
                let current = match who {
                    Who::Is(who) => Expr::Value(Value::Concept(who)),
                    Who::Member(variable) => Expr::Name(Name::Variable(variable)),
                };
                let scope = Scope { current: Some((current, of_type)), ..scope.clone() };
                Atom::Believes(who, self.names.test(test, &scope)?)
            }
            FormulaKind::Fact(test) => Atom::Fact(self.names.test(test, scope)?),
            FormulaKind::Does(who, name) => {
                let (who, of_type) = self.performer(who, scope)?;
                Atom::Does(who, self.work(who, of_type, *name)?)
            }
            FormulaKind::Idle(who) => Atom::Idle(self.performer(who, scope)?.0),
            FormulaKind::Time(comparison, time) => Atom::Time(*comparison, time.seconds_after(self.start)),
            _ => return None,
        };
        Some(self.intern(atom, formula.span))
    }

    /// With the type by which its attributes are looked up.
    pub fn performer(&mut self, path: &ast::Path, scope: &Scope<'a>) -> Option<(Who, Type)> {
        let (subject, rest) = self.names.subject(&path.0, scope)?;
        let found = match (subject.expr, subject.of_type, rest) {
            (Expr::Value(Value::Concept(who)), of_type, [])
                if self.names.model.concept(who).kind.is_performer() =>
            {
                return Some((Who::Is(who), of_type));
            }
            (Expr::Name(Name::Variable(_)), Type::Instance(parent), [])
                if !matches!(
                    self.names.model.concept(parent).kind,
                    ConceptKind::Group | ConceptKind::Class
                ) =>
            {
                format!("an instance of `{}` is not", self.names.name_of(parent))
            }
            (Expr::Name(Name::Variable(variable)), of_type, []) => {
                return Some((Who::Member(variable), of_type));
            }
            (Expr::Value(Value::Concept(other)), _, []) => format!("{}, not", self.names.kind_of(other)),
            _ => format!("{} is not the name of", self.names.quote(path.span())),
        };
        self.names.fail(error_at(path.span(), format!("{found} an agent or an object")))
    }

    fn work(&mut self, who: Who, of_type: Type, name: ast::Name) -> Option<String> {
        let (model, word) = (&self.names.model, self.names.text(name));
        let (holders, whose): (Vec<ConceptId>, _) = match (who, of_type) {
            (Who::Is(who), _) => (vec![who], format!("`{}` has no", self.names.name_of(who))),
            (_, Type::Instance(parent)) => (
                model.concept_ids().filter(|&id| lineage(model, id).any(|it| it == parent)).collect(),
                format!("no member of `{}` has a", self.names.name_of(parent)),
            ),
            _ => (model.concept_ids().collect(), "nothing has a".to_owned()),
        };
        let owners = BTreeSet::from_iter(holders.iter().flat_map(|&holder| lineage(model, holder)));
        let work = owners.iter().filter_map(|owner| model.vocabulary.work.get(owner)).flatten();
        let meant = Vec::from_iter(work.clone().filter(|each| *each.0 == *word).map(|each| each.1));
        if !meant.is_empty() {
            meant.into_iter().for_each(|declaration| self.names.note_use(name, declaration));
            return Some(word.to_owned());
        }
        let names = Vec::from_iter(work.map(|each| each.0.to_string()));
        let error = error_at(name, format!("{whose} workframe or activity `{word}`"));
        let hint = did_you_mean(word, names.iter().map(String::as_str));
        self.names.offer(name, Kind::Activity, |_| names);
        self.names.fail(error.with_optional_hint(hint))
    }

    pub fn intern(&mut self, atom: Atom, span: Span) -> Formula {
        let key = atom_text::of(&self.names.model, &self.variables, &atom);
        // A time of day reads better than its seconds.
        let written =
            || self.one_line(span).trim_start_matches(['(', ' ']).trim_end_matches([')', ' ']).to_owned();
        let text = if matches!(atom, Atom::Time(..)) { written() } else { key.clone() };
        self.atoms.intern(key, NamedAtom::new(atom, text, Some(span)))
    }

    /// Source text with each run of layout and comments as one space.
    pub fn one_line(&self, span: Span) -> String {
        let (mut line, mut end) = (String::new(), None);
        for token in token_texts(self.names.text(span)) {
            let bytes = token.as_bytes().as_ptr_range();
            if end.replace(bytes.end).is_some_and(|end| end != bytes.start) {
                line.push(' ');
            }
            line.push_str(token);
        }
        line
    }
}
