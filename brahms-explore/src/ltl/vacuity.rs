//! Whether a formula that holds says anything about the model.

use brahms_model::analysis::{atoms_seen_unsettled, conjuncts, implication};
use brahms_model::ir::{Formula, NamedAtom, Outline, Properties};

use super::{MAX_OPTIONAL_STEPS, find_breach, free};
use crate::subject::{Finding, SETTLED, Subject};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Vacuity {
    /// It is true of any model at all.
    Valid,
    /// With `settled`, only the settled states matter to the formula, and only they were looked at.
    NeverTriggered {
        trigger: Formula,
        settled: bool,
    },
    /// The formula is an implication about the whole run, and its left side is false of each.
    FalseAtTheStart(Formula),
    AlwaysAnswered(Formula),
}

/// Why each conjunct of a formula that holds is vacuous, or `None` for one that is not.
pub fn vacuity(
    subject: &Subject,
    assumptions: &[Formula],
    formula: &Formula,
    of_all: &dyn Fn(&Formula) -> Formula,
) -> Vec<Option<Vacuity>> {
    let inquiry = Inquiry { subject, assumptions, of_all };
    if inquiry.is_valid(formula) {
        return vec![Some(Vacuity::Valid)];
    }
    let reasons =
        |conjunct: &Formula| match (inquiry.reason(conjunct), outlines(subject.properties, conjunct)) {
            (None, Some(outlines)) => outlines.iter().map(|it| inquiry.reason(it)).collect(),
            (reason, _) => vec![reason],
        };
    conjuncts(formula).iter().flat_map(reasons).collect()
}

/// The conjunct with each part of an outline in the place of the `forall` that it claims, if that is one atom.
pub fn outlines(properties: &Properties, conjunct: &Formula) -> Option<Vec<Formula>> {
    let inside = |body, wrap: &dyn Fn(Formula) -> Formula| {
        Some(outlines(properties, body)?.into_iter().map(wrap).collect())
    };
    match (conjunct, implication(conjunct)) {
        (_, Some((trigger, body))) => inside(body, &|it| Formula::Implies(trigger.clone().into(), it.into())),
        (Formula::Whenever(trigger, body), _) => {
            inside(body, &|it| Formula::Whenever(trigger.clone(), it.into()))
        }
        (Formula::Always(body), _) => inside(body, &Formula::always),
        (Formula::Not(only), _) if let Formula::Atom(atom) = **only => {
            let Outline { formula, atoms } = properties.atoms.get(atom.index())?.outline.as_deref()?;
            let find = |own: &NamedAtom| properties.atom_ids().find(|&id| *properties.atom(id) == own.atom);
            let (ids, mut formula) = (atoms.iter().map(find).collect::<Option<Vec<_>>>()?, formula.clone());
            formula.replace_atoms(&mut |own| Formula::Atom(ids[own.index()]));
            Some(conjuncts(&formula))
        }
        _ => None,
    }
}

struct Inquiry<'a> {
    subject: &'a Subject<'a>,
    assumptions: &'a [Formula],
    /// Says a formula of each member for which a node of the graph may stand.
    of_all: &'a dyn Fn(&Formula) -> Formula,
}

impl Inquiry<'_> {
    fn reason(&self, conjunct: &Formula) -> Option<Vacuity> {
        let (formula, everywhere) =
            if let Formula::Always(body) = conjunct { (&**body, true) } else { (conjunct, false) };
        let reason = match (formula, implication(formula)) {
            (_, Some((trigger, body))) => self.implication(formula, trigger, body, everywhere),
            (Formula::Whenever(trigger, body), _) => self.implication(formula, trigger, body, true),
            (Formula::Eventually(_) | Formula::Within(..), _) => self.response(formula),
            _ => None,
        };
        reason.or_else(|| self.is_valid(conjunct).then_some(Vacuity::Valid))
    }

    fn is_valid(&self, formula: &Formula) -> bool {
        let Subject { properties, pace, .. } = self.subject;
        matches!(free::refute(properties, formula, pace, MAX_OPTIONAL_STEPS / 10), Ok(None))
    }

    fn implication(
        &self,
        whole: &Formula,
        trigger: &Formula,
        body: &Formula,
        everywhere: bool,
    ) -> Option<Vacuity> {
        // The search may hide an atom between settled states if the whole does not depend on it there.
        let hidden = |part: &Formula| {
            let seen = atoms_seen_unsettled(self.subject.properties, whole);
            atoms_seen_unsettled(self.subject.properties, part).iter().any(|atom| !seen.contains(atom))
        };
        let settled = hidden(trigger);
        let mut absent = trigger.clone().negated();
        if settled {
            absent = Formula::Implies(Box::new(Formula::Atom(SETTLED)), Box::new(absent));
        }
        if everywhere && self.holds(&absent.clone().always()) {
            Some(Vacuity::NeverTriggered { trigger: trigger.clone(), settled })
        } else if !everywhere && !settled && self.holds(&absent) {
            Some(Vacuity::FalseAtTheStart(trigger.clone()))
        } else if let Formula::Implies(also, body) = body
            && !also.is_temporal()
        {
            self.implication(whole, &Formula::And(vec![trigger.clone(), (**also).clone()]), body, everywhere)
        } else if hidden(body) {
            None
        } else {
            self.response(body)
        }
    }

    fn response(&self, body: &Formula) -> Option<Vacuity> {
        match body {
            Formula::Eventually(response)
            | Formula::Within(_, response)
            | Formula::Always(response)
            | Formula::Until(_, response)
            | Formula::Unless(_, response) => self.response(response),
            _ if !body.is_temporal() && self.holds(&body.clone().always()) => {
                Some(Vacuity::AlwaysAnswered(body.clone()))
            }
            _ => None,
        }
    }

    fn holds(&self, formula: &Formula) -> bool {
        matches!(
            find_breach(self.subject, self.assumptions, &(self.of_all)(formula)),
            Ok(Finding::Holds | Finding::HoldsUpToCut)
        )
    }
}
