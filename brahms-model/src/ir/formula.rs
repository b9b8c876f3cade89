//! Formulas, and their truth in one state.

use std::convert::Infallible;

use serde::Serialize;

use super::{AtomId, NamedAtom, Time};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Formula {
    Constant(bool),
    Atom(AtomId),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    Unless(Box<Formula>, Box<Formula>),
    /// The operand has no temporal operator.
    Within(Time, Box<Formula>),
    /// The first operand has no temporal operator.
    Whenever(Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn operands(&self) -> Vec<&Formula> {
        match self {
            Self::Constant(_) | Self::Atom(_) => Vec::new(),
            Self::Not(only) | Self::Always(only) | Self::Eventually(only) | Self::Within(_, only) => {
                vec![only]
            }
            Self::And(all) | Self::Or(all) => all.iter().collect(),
            Self::Implies(left, right)
            | Self::Iff(left, right)
            | Self::Until(left, right)
            | Self::Unless(left, right)
            | Self::Whenever(left, right) => vec![left, right],
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Formula> {
        match self {
            Self::Constant(_) | Self::Atom(_) => Vec::new(),
            Self::Not(only) | Self::Always(only) | Self::Eventually(only) | Self::Within(_, only) => {
                vec![only]
            }
            Self::And(all) | Self::Or(all) => all.iter_mut().collect(),
            Self::Implies(left, right)
            | Self::Iff(left, right)
            | Self::Until(left, right)
            | Self::Unless(left, right)
            | Self::Whenever(left, right) => vec![left, right],
        }
    }

    /// Its largest parts with no temporal operator.
    pub fn state_formulas(&self) -> Vec<&Formula> {
        if self.is_temporal() {
            self.operands().into_iter().flat_map(Self::state_formulas).collect()
        } else {
            vec![self]
        }
    }

    /// Whether it has a `within` anywhere.
    pub fn counts_seconds(&self) -> bool {
        matches!(self, Self::Within(..)) || self.operands().into_iter().any(Self::counts_seconds)
    }

    /// Whether it has a temporal operator anywhere.
    pub fn is_temporal(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Atom(_) => false,
            Self::Not(_) | Self::And(_) | Self::Or(_) | Self::Implies(..) | Self::Iff(..) => {
                self.operands().into_iter().any(Self::is_temporal)
            }
            _ => true,
        }
    }

    /// Its atoms, each once, in order.
    pub fn atoms(&self) -> Vec<AtomId> {
        let (mut atoms, mut open) = (Vec::new(), vec![self]);
        while let Some(formula) = open.pop() {
            if let Self::Atom(atom) = formula {
                atoms.push(*atom);
            }
            open.extend(formula.operands());
        }
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    pub fn negated(self) -> Self {
        if let Self::Not(only) = self { *only } else { Self::Not(Box::new(self)) }
    }

    pub fn always(self) -> Self {
        Self::Always(Box::new(self))
    }

    pub fn eventually(self) -> Self {
        Self::Eventually(Box::new(self))
    }

    /// Puts a formula in the place of each atom.
    pub fn replace_atoms(&mut self, replacement: &mut impl FnMut(AtomId) -> Self) {
        match self {
            Self::Atom(atom) => *self = replacement(*atom),
            _ => self.operands_mut().into_iter().for_each(|operand| operand.replace_atoms(replacement)),
        }
    }

    /// Its truth in a state that repeats for ever, which for a formula with no temporal operator is its
    /// truth in that state.
    pub fn is_true(&self, atom: &impl Fn(AtomId) -> bool) -> bool {
        let Ok(truth) = self.evaluate(&mut |id| Ok::<_, Infallible>(atom(id)));
        truth
    }

    /// The same, where an atom can fail. A right side is read only if the left has not decided.
    pub fn evaluate<E>(&self, atom: &mut impl FnMut(AtomId) -> Result<bool, E>) -> Result<bool, E> {
        Ok(match self {
            Self::Constant(truth) => *truth,
            Self::Atom(id) => atom(*id)?,
            Self::Not(only) => !only.evaluate(atom)?,
            Self::And(all) | Self::Or(all) => {
                let decisive = matches!(self, Self::Or(_));
                for each in all {
                    if each.evaluate(atom)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Self::Implies(left, right) | Self::Whenever(left, right) => {
                !left.evaluate(atom)? || right.evaluate(atom)?
            }
            Self::Iff(left, right) => left.evaluate(atom)? == right.evaluate(atom)?,
            Self::Always(only) | Self::Eventually(only) | Self::Within(_, only) | Self::Until(_, only) => {
                only.evaluate(atom)?
            }
            Self::Unless(left, right) => left.evaluate(atom)? || right.evaluate(atom)?,
        })
    }

    /// Its truth, if it has no temporal operator that matters and the atoms that have values settle it.
    pub fn truth(&self, atom: &dyn Fn(AtomId) -> Option<bool>) -> Option<bool> {
        let junction = |decisive: bool, truths: &mut dyn Iterator<Item = Option<bool>>| {
            let mut result = Some(!decisive);
            for truth in truths {
                if truth == Some(decisive) {
                    return truth;
                }
                result = result.and(truth);
            }
            result
        };
        match self {
            Self::Constant(constant) => Some(*constant),
            Self::Atom(id) => atom(*id),
            Self::Not(only) => only.truth(atom).map(|it| !it),
            Self::And(all) => junction(false, &mut all.iter().map(|each| each.truth(atom))),
            Self::Or(any) => junction(true, &mut any.iter().map(|each| each.truth(atom))),
            Self::Implies(left, right) => {
                junction(true, &mut [left.truth(atom).map(|it| !it), right.truth(atom)].into_iter())
            }
            Self::Iff(left, right) => Some(left.truth(atom)? == right.truth(atom)?),
            _ => None,
        }
    }

    /// As it could be written, with these atoms.
    pub fn text(&self, atoms: &[NamedAtom]) -> String {
        let part = |formula: &Self| match formula {
            Self::Constant(_) | Self::Atom(_) | Self::Not(_) => formula.text(atoms),
            _ => format!("({})", formula.text(atoms)),
        };
        let joined =
            |word: &str| Vec::from_iter(self.operands().into_iter().map(part)).join(&format!(" {word} "));
        match self {
            Self::Constant(truth) => truth.to_string(),
            Self::Atom(atom) => atoms[atom.index()].text.clone(),
            Self::Not(only) => format!("not {}", part(only)),
            Self::And(all) if all.is_empty() => "true".to_owned(),
            Self::Or(any) if any.is_empty() => "false".to_owned(),
            Self::And(_) => joined("and"),
            Self::Or(_) => joined("or"),
            Self::Implies(..) => joined("->"),
            Self::Iff(..) => joined("<->"),
            Self::Until(..) => joined("until"),
            Self::Unless(..) => joined("unless"),
            Self::Always(only) => format!("always {}", part(only)),
            Self::Eventually(only) => format!("eventually {}", part(only)),
            Self::Within(seconds, only) => format!("within {seconds} ({})", only.text(atoms)),
            Self::Whenever(trigger, body) => {
                format!("whenever ({}) ({})", trigger.text(atoms), body.text(atoms))
            }
        }
    }
}
