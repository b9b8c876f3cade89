//! Properties and queries, with `let`, `forall` and `exists` expanded.

use brahms_syntax::Span;
use serde::Serialize;

use super::{
    Atom, AtomId, Bound, ConceptId, Earning, Formula, Measure, NamedAtom, Optimum, Query, Term, Time, Unit,
    Wait,
};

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
    /// What makes a property of a query.
    pub threshold: Option<Bound>,
    /// Those assumptions, as written.
    #[serde(skip)]
    pub assumed: Vec<String>,
    /// The `let` and `reward` lines that it or they use, at any remove, as `name = formula` or `reward name = sum`.
    #[serde(skip)]
    pub definitions: Vec<String>,
}

impl Property {
    /// Those of its claim, and its assumptions.
    pub fn formulas(&self) -> Vec<&Formula> {
        let claimed = match &self.claim {
            Claim::Formula(formula) | Claim::Possible(formula) => vec![formula],
            Claim::Query(query) => query.objectives().flat_map(|it| it.measure.formulas()).collect(),
            Claim::TimeFrom { from, to, .. } => vec![from, to],
            Claim::Waits(waits) => waits.iter().flat_map(|it| [&it.from, &it.to]).collect(),
            _ => Vec::new(),
        };
        claimed.into_iter().chain(&self.assumptions).collect()
    }

    /// All but the rates of its rewards, which only settled states earn.
    pub fn formulas_of_every_state(&self) -> Vec<&Formula> {
        let Claim::Query(_) = &self.claim else { return self.formulas() };
        let counted = self.claim.terms(Earning::EachTime).into_iter().flat_map(|term| &term.formulas);
        self.claim.measures().into_iter().filter_map(Measure::subject).chain(counted).collect()
    }

    pub fn formulas_mut(&mut self) -> Vec<&mut Formula> {
        let claimed = match &mut self.claim {
            Claim::Formula(formula) | Claim::Possible(formula) => vec![formula],
            Claim::Query(query) => query.objectives_mut().flat_map(|it| it.measure.formulas_mut()).collect(),
            Claim::TimeFrom { from, to, .. } => vec![from, to],
            Claim::Waits(waits) => waits.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]).collect(),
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
    Query(Box<Query>),
    /// Neither formula has a temporal operator.
    TimeFrom {
        optimum: Optimum,
        from: Formula,
        to: Formula,
    },
    /// One for each member, or just one.
    Waits(Vec<Wait>),
}

impl Claim {
    /// What it looks for on one run. For a time, that is that each wait ends; for two objectives, it is the first's.
    pub fn formula(&self) -> Option<Formula> {
        let ends = |from: Formula, to: Formula| Formula::Whenever(from.into(), to.eventually().into());
        Some(match self.clone() {
            Self::Formula(formula) => formula,
            Self::Possible(goal) => goal.eventually(),
            Self::Query(query) => query.objective.measure.formula()?,
            Self::TimeFrom { from, to, .. } => ends(from, to),
            Self::Waits(waits) => Formula::And(waits.into_iter().map(|it| ends(it.from, it.to)).collect()),
            _ => return None,
        })
    }

    pub fn is_query(&self) -> bool {
        self.unit().is_some()
    }

    /// That of a query's value.
    pub fn unit(&self) -> Option<Unit> {
        match self {
            Self::Query(query) => Some(query.objective.measure.unit()),
            Self::TimeFrom { .. } | Self::Waits(_) => Some(Unit::Seconds),
            _ => None,
        }
    }

    /// Those of a [`Query`].
    pub fn measures(&self) -> Vec<&Measure> {
        if let Self::Query(query) = self {
            query.objectives().map(|it| &it.measure).collect()
        } else {
            Vec::new()
        }
    }

    /// Those of its rewards that are earned in one way.
    pub fn terms(&self, earning: Earning) -> Vec<&Term> {
        self.measures().into_iter().flat_map(Measure::terms).filter(|term| term.earning == earning).collect()
    }

    /// See [`Query::lone_measure`].
    pub fn lone_measure(&self) -> Option<&Measure> {
        if let Self::Query(query) = self { query.lone_measure() } else { None }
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
