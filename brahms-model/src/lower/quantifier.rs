//! `forall`, `exists` and `count`: written out over the declared members, or as an atom that counts.

use brahms_syntax::ast;
use brahms_syntax::property_ast::{self as tree, Quantifier};

use super::expression::Scope;
use super::formula::FormulaLowerer;
use super::{error_at, warning_at};
use crate::analysis::{Pattern, can_create, conjuncts, implication};
use crate::index::Kind;
use crate::ir::{
    Atom, AtomId, Comparison, ConceptId, Count, Expr, Formula, Name, NamedAtom, Outline, Type, Value,
};

/// Each `time`, `settled` or `finished` inside a count doubles the number of counts.
const MOST_CASES: usize = 8;

/// A quantifier that is not written out, with the atoms of its body.
struct Range<'a> {
    over: Type,
    path: &'a ast::Path,
    /// Such as `x in Group`.
    text: String,
    atoms: Vec<NamedAtom>,
}

impl<'a> FormulaLowerer<'a> {
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        variable: ast::Name,
        over: &ast::Path,
        body: &'a tree::Formula,
        scope: &Scope<'a>,
    ) -> Option<Formula> {
        self.names.note_declaration(variable, Kind::Variable);
        let of_type = self.names.concept_type(over)?;
        let (members, grows) = self.members_of(of_type);
        let mut scope = scope.clone();
        let member = Expr::Name(Name::Variable(self.variables.len() as u32));
        scope.locals.push((self.names.text(variable), member, of_type));
        let is_count = matches!(quantifier, Quantifier::Count(..));
        if !grows && !is_count && !members.is_empty() {
            let each = members.into_iter().map(|member| {
                scope.locals.last_mut()?.1 = Expr::Value(Value::Concept(member));
                self.formula(body, &scope)
            });
            let join = if quantifier == Quantifier::ForAll { Formula::And } else { Formula::Or };
            return each.collect::<Option<_>>().map(join);
        }
        let (range, body) = self.open(variable, over, of_type, is_count, body, &scope)?;
        if grows || !members.is_empty() {
            return self.over_the_population(quantifier, &range, body);
        }
        let truth = match quantifier {
            Quantifier::Count(comparison, number) => comparison.accepts(0.cmp(&number)),
            _ => quantifier == Quantifier::ForAll,
        };
        let message =
            format!("{} has no declared members, so this is {truth}", self.names.quote(over.span()));
        self.names.report.add(warning_at(over.span(), message));
        Some(Formula::Constant(truth))
    }

    /// Those that are declared, and whether a run can create more.
    pub(super) fn members_of(&mut self, of_type: Type) -> (Vec<ConceptId>, bool) {
        let model = &self.names.model;
        let declared = || model.concept_ids().filter(|&id| of_type.ranges_over(model.concept(id))).collect();
        self.members.entry(of_type).or_insert_with(|| (declared(), can_create(model, of_type))).clone()
    }

    /// Lowers a body in which the variable stays one.
    fn open<'p>(
        &mut self,
        variable: ast::Name,
        path: &'p ast::Path,
        over: Type,
        is_count: bool,
        body: &'a tree::Formula,
        scope: &Scope<'a>,
    ) -> Option<(Range<'p>, Formula)> {
        // Atoms are told apart by their texts, in which a variable must not read as anything else.
        let (word, vocabulary) = (self.names.text(variable), &self.names.model.vocabulary);
        let is_taken = vocabulary.concepts.contains_key(word) || vocabulary.texts.contains_key(word);
        let name = format!("{word}{}", if is_taken { "'" } else { "" });
        let text = format!("{name} in {}", self.one_line(path.span()));
        let outer = std::mem::take(&mut self.atoms);
        self.variables.push(name);
        let body =
            if is_count { self.state_formula(body, "`count`", scope) } else { self.formula(body, scope) };
        self.variables.pop();
        let atoms = std::mem::replace(&mut self.atoms, outer).list;
        Some((Range { over, path, text, atoms }, body?))
    }

    fn over_the_population(
        &mut self,
        quantifier: Quantifier,
        range: &Range,
        body: Formula,
    ) -> Option<Formula> {
        match quantifier {
            Quantifier::Count(comparison, number) => self.count(range, body, comparison, number),
            Quantifier::Exists if !body.is_temporal() => self.count(range, body, Comparison::Greater, 0),
            Quantifier::Exists => self.for_all(range, body.negated()).map(Formula::negated),
            Quantifier::ForAll => self.for_all(range, body),
        }
    }

    /// An invariant of each member from its creation is one of all the members that there are.
    fn for_all(&mut self, range: &Range, body: Formula) -> Option<Formula> {
        if !body.is_temporal() {
            let broken = self.count(range, body.clone().negated(), Comparison::Greater, 0)?;
            if let Formula::Atom(atom) = broken {
                self.atoms.list[atom.index()].outline = self.outline(range, &body).map(Box::new);
            }
            return Some(broken.negated());
        }
        let each = Pattern::split(&body).into_iter().map(|pattern| match pattern {
            Pattern::Invariant(invariant) => self.for_all(range, invariant).map(Formula::always),
            _ => {
                let (at, name) = (range.path.span(), self.names.quote(range.path.span()));
                let message =
                    format!("a run can create members of {name}, and this cannot be judged of each from its creation");
                self.names.fail(error_at(at, message).with_hint(
                    "over such members, `forall` takes `always F` and `exists` takes `eventually F`, where F has \
                     no temporal operator; or put the quantifier inside the temporal operators",
                ))
            }
        });
        let mut parts = each.collect::<Option<Vec<_>>>()?;
        if parts.len() == 1 { parts.pop() } else { Some(Formula::And(parts)) }
    }

    fn outline(&mut self, range: &Range, body: &Formula) -> Option<Outline> {
        let outer = std::mem::take(&mut self.atoms);
        let outline = |conjunct: &Formula| {
            // With no trigger, it is vacuous only if there is never a member.
            let (mut trigger, mut response) = (Formula::Constant(true), Formula::Constant(false));
            if let Some((first, mut rest)) = implication(conjunct) {
                trigger = first.clone();
                while let Some((also, inner)) = implication(rest) {
                    (trigger, rest) = (Formula::And(vec![trigger, also.clone()]), inner);
                }
                response = self.count(range, rest.clone().negated(), Comparison::Equal, 0)?;
            }
            Some(Formula::Implies(
                self.count(range, trigger, Comparison::Greater, 0)?.into(),
                response.into(),
            ))
        };
        let parts: Option<_> = conjuncts(body).iter().map(outline).collect();
        let atoms = std::mem::replace(&mut self.atoms, outer).list;
        Some(Outline { formula: Formula::And(parts?), atoms })
    }

    /// The scheduler's atoms are the same for every member, so they are taken out, case by case.
    fn count(
        &mut self,
        range: &Range,
        mut body: Formula,
        comparison: Comparison,
        number: u64,
    ) -> Option<Formula> {
        let (at, used) = (range.path.span(), body.atoms());
        let atom = |id: AtomId| &range.atoms[id.index()];
        let cases: Vec<AtomId> =
            used.iter().copied().filter(|&id| atom(id).atom.is_about_the_scheduler()).collect();
        if cases.len() > MOST_CASES {
            let message =
                format!("this has more than {MOST_CASES} of `time`, `settled` and `finished` inside it");
            return self.names.fail(error_at(at, message).with_hint("move them out of the quantifier"));
        }
        if let Some(&case) = cases.first() {
            let test = self.intern(atom(case).atom.clone(), atom(case).span.unwrap_or(at));
            let mut given = |truth| {
                let mut body = body.clone();
                body.replace_atoms(&mut |id| {
                    if id == case { Formula::Constant(truth) } else { Formula::Atom(id) }
                });
                self.count(range, body, comparison, number)
            };
            let (then, otherwise) = (given(true)?, given(false)?);
            let cases = [[test.clone(), then], [test.negated(), otherwise]];
            return Some(Formula::Or(cases.map(|case| Formula::And(case.into())).into()));
        }
        if body.evaluate(&mut |_| Err(())) == Ok(false) {
            return Some(Formula::Constant(comparison.accepts(0.cmp(&number))));
        }
        let inside = format!("({}: {})", range.text, body.text(&range.atoms));
        let text = match (comparison, number) {
            (Comparison::Greater, 0) => format!("(exists {}", &inside[1..]),
            _ => format!("count {inside} {} {number}", comparison.word()),
        };
        body.replace_atoms(&mut |id| Formula::Atom(AtomId(used.partition_point(|&it| it < id) as u32)));
        let atoms = used.iter().map(|&id| atom(id).atom.clone()).collect();
        let atom = Atom::Count(Box::new(Count { over: range.over, atoms, body, comparison, number }));
        Some(self.atoms.intern(text.clone(), NamedAtom::new(atom, text, Some(at))))
    }
}
