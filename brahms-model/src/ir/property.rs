//! Properties and queries, with `let`, `forall` and `exists` expanded.

use brahms_syntax::Span;
use serde::Serialize;

use super::{Atom, AtomId, ConceptId, Formula, NamedAtom, Optimum, Time};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Properties {
    /// Indexed by [`AtomId`], each distinct atom once; one with arithmetic, once for each property.
    pub atoms: Vec<NamedAtom>,
    pub properties: Vec<Property>,
}

impl Properties {
    pub fn atom(&self, id: AtomId) -> &Atom {
        &self.atoms[id.index()].atom
    }

    /// Whether it is an [`Atom::Errs`].
    pub fn is_error(&self, id: AtomId) -> bool {
        self.atoms.get(id.index()).is_some_and(|named| matches!(named.atom, Atom::Errs(_)))
    }

    /// The id of an atom, which is added if it is new.
    pub fn intern(&mut self, atom: Atom, text: &str) -> AtomId {
        let index = self.atoms.iter().position(|named| named.atom == atom).unwrap_or_else(|| {
            self.atoms.push(NamedAtom::new(atom, text.to_owned(), None));
            self.atoms.len() - 1
        });
        AtomId(index as u32)
    }

    pub fn atom_ids(&self) -> impl Iterator<Item = AtomId> + use<> {
        (0..self.atoms.len() as u32).map(AtomId)
    }

    /// The times above 0 at which some of these atoms, those about the clock, may change; in order.
    pub fn time_boundaries(&self, atoms: impl IntoIterator<Item = AtomId>) -> Vec<Time> {
        let bounds = atoms.into_iter().filter_map(|atom| match self.atoms.get(atom.index())?.atom {
            Atom::Time(_, bound) => Some([bound, bound.saturating_add(1)]),
            _ => None,
        });
        let mut boundaries: Vec<Time> = bounds.flatten().filter(|&time| time > 0).collect();
        boundaries.sort_unstable();
        boundaries.dedup();
        boundaries
    }

    /// Gives an [`Atom::Waits`] each to the first `count` concepts of the [`Atom::WaitsFrom`], if there is one.
    pub fn tell_apart_waiters(&mut self, count: u32) {
        let first = self.atoms.iter_mut().find_map(|named| match &mut named.atom {
            Atom::WaitsFrom(first) => Some(std::mem::replace(first, ConceptId(first.0 + count))),
            _ => None,
        });
        for who in first.into_iter().flat_map(|first| first.0..first.0 + count) {
            self.intern(Atom::Waits(ConceptId(who)), &format!("concept {who} waits"));
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Property {
    pub name: String,
    /// As written.
    pub text: String,
    pub span: Span,
    pub expected_to_fail: bool,
    /// The `assume` lines before it in its file, for the kinds of claim that they restrict.
    pub assumptions: Vec<Formula>,
    pub claim: Claim,
    /// Those assumptions, as written.
    #[serde(skip)]
    pub assumed: Vec<String>,
    /// The `let` lines that it or they use, at any remove, as `name = formula`.
    #[serde(skip)]
    pub definitions: Vec<String>,
}

impl Property {
    /// Those of its claim, and its assumptions.
    pub fn formulas(&self) -> Vec<&Formula> {
        let claimed = match &self.claim {
            Claim::Formula(formula)
            | Claim::Possible(formula)
            | Claim::Probability { formula, .. }
            | Claim::ExpectedTime { until: formula, .. } => vec![formula],
            Claim::TimeFrom { from, to, .. } => vec![from, to],
            _ => Vec::new(),
        };
        claimed.into_iter().chain(&self.assumptions).collect()
    }

    pub fn formulas_mut(&mut self) -> Vec<&mut Formula> {
        let claimed = match &mut self.claim {
            Claim::Formula(formula)
            | Claim::Possible(formula)
            | Claim::Probability { formula, .. }
            | Claim::ExpectedTime { until: formula, .. } => vec![formula],
            Claim::TimeFrom { from, to, .. } => vec![from, to],
            _ => Vec::new(),
        };
        claimed.into_iter().chain(&mut self.assumptions).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum Claim {
    Formula(Formula),
    Possible(Formula),
    Terminates,
    DeadlockFree,
    DivergenceFree,
    RaceFree,
    Deterministic,
    /// `team` is the list between `<<` and `>>`. The solver refuses a formula that it does not support.
    Probability {
        optimum: Optimum,
        team: Option<Vec<ConceptId>>,
        formula: Formula,
    },
    /// `until` has no temporal operator.
    ExpectedTime {
        optimum: Optimum,
        team: Option<Vec<ConceptId>>,
        until: Formula,
    },
    /// Neither formula has a temporal operator.
    TimeFrom {
        optimum: Optimum,
        from: Formula,
        to: Formula,
    },
}

impl Claim {
    /// What it looks for on one run. For a time, that is that each wait ends.
    pub fn formula(&self) -> Option<Formula> {
        Some(match self.clone() {
            Self::Formula(formula) | Self::Probability { formula, .. } => formula,
            Self::Possible(goal) | Self::ExpectedTime { until: goal, .. } => goal.eventually(),
            Self::TimeFrom { from, to, .. } => Formula::Whenever(from.into(), to.eventually().into()),
            _ => return None,
        })
    }

    pub fn is_query(&self) -> bool {
        matches!(self, Self::Probability { .. } | Self::ExpectedTime { .. } | Self::TimeFrom { .. })
    }
}

/// The order of the turns in a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Any,
    Declared,
}
