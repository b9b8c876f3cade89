//! What is observed of a state, in terms that do not depend on the model.

use std::cell::RefCell;
use std::fmt;

use brahms_model::analysis::{Alike, Mirror, Reach, Relevance};
use brahms_model::ir::{Atom, AtomId, Claim, Double, Formula, KeyRef, NamedAtom, Properties, Time, Value};
use brahms_model::program::Program;
use brahms_syntax::Diagnostic;
use serde::Serialize;

use super::{Entry, Mode};
use crate::graph::{End, Graph, NodeId, Shape, Valuation};
use crate::interner::Interner;
use crate::space::{Detail, Question};
use crate::verify::{Plan, Verification};

/// A truth, or what a slot holds. As in the language, a whole double is an integer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Seen {
    Absent,
    Unknown {
        unknown: bool,
    },
    Boolean(bool),
    Integer(i64),
    Double(Double),
    /// A symbol, a string or a concept.
    Name(String),
}

/// Numbers for the lists of values that either model shows, from 1 on.
pub struct Observations(RefCell<Interner<Vec<Seen>>>);

/// The label of the states before the first that is observed.
pub const NOTHING: u32 = 0;

/// Reads the observations of one model from the atoms of a search.
pub struct Observer<'a> {
    /// It has the atoms, and no properties.
    pub plan: Plan,
    pub mode: Mode,
    program: &'a Program,
    parts: Vec<Part>,
    settled_only: Vec<AtomId>,
    /// Each is true where a value has more digits than there are atoms for.
    overflows: Vec<AtomId>,
}

struct Part {
    formula: Formula,
    /// If the formula is a bare slot, those of its value's code, lowest first.
    digits: Vec<AtomId>,
}

pub fn refusals(properties: &Properties) -> Vec<Diagnostic> {
    let refusal = |claim: &Claim| match claim {
        Claim::Formula(Formula::Atom(atom)) if let Some(slot) = properties.atom(*atom).bare_slot() => {
            (slot.key == KeyRef::Whole)
                .then_some(("a whole map or relation", "observe each entry that matters"))
        }
        Claim::Formula(formula) if !formula.is_temporal() => None,
        _ => Some(("something about a whole run", "observe a slot, or a formula with no temporal operator")),
    };
    let each = properties.properties.iter().filter_map(|it| Some((it, refusal(&it.claim)?)));
    each.map(|(property, (what, hint))| {
        let error = Diagnostic::error(format!("`{}` cannot be observed", property.text));
        error.with_label(property.span, format!("this is {what}")).with_hint(hint)
    })
    .collect()
}

impl<'a> Observer<'a> {
    /// It tells apart the values whose codes have no more digits than this.
    pub fn new(side: Verification<'a>, mode: Mode, digits: u8) -> Self {
        let (given, program) = (&side.plan.properties, side.program);
        let mut properties = Properties { atoms: given.atoms.clone(), properties: Vec::new() };
        let (mut parts, mut overflows) = (Vec::new(), Vec::new());
        for formula in given.properties.iter().filter_map(|it| it.claim.formula()) {
            let mut part = Part { formula, digits: Vec::new() };
            if let Formula::Atom(atom) = part.formula
                && given.atom(atom).bare_slot().is_some()
            {
                let NamedAtom { atom, text, .. } = &given.atoms[atom.index()];
                let mut add = |places| properties.intern(Atom::Digits(atom.clone().into(), places), text);
                part.digits = (0..digits).map(|place| add(place..place + 1)).collect();
                overflows.push(add(digits..Value::DIGITS));
            }
            parts.push(part);
        }
        let mut plan = Plan::new(properties, side.plan.options).expect("only a query is refused");
        if plan.options.reductions.symmetry && !plan.options.unreduced {
            plan.alike = alike(program, &plan, &parts);
        }
        let settled_only = plan.properties.atom_ids().filter(|_| !mode.every_step).collect();
        Self { plan, mode, program, parts, settled_only, overflows }
    }

    /// With no views, it has every order in which the atoms can change.
    pub fn question(&self) -> Question<'_> {
        Question {
            detail: Detail::Paths,
            settled_only: &self.settled_only,
            ..self.plan.question(self.program)
        }
    }

    pub fn needs_more_digits(&self, graph: &Graph) -> bool {
        graph.valuations().iter().any(|valuation| self.overflows.iter().any(|&atom| valuation.get(atom)))
    }

    pub fn sees(&self, shape: &Shape) -> bool {
        self.mode.every_step || shape.settled
    }

    /// It fails with the atom that tells of an error.
    pub fn read(&self, valuation: &Valuation) -> Result<Vec<Seen>, AtomId> {
        let mut truth = |atom: AtomId| match self.plan.properties.atoms[atom.index()].errs {
            Some(errs) if valuation.get(errs) => Err(errs),
            _ => Ok(valuation.get(atom)),
        };
        let each = self.parts.iter().map(|Part { formula, digits }| {
            let is_true = formula.evaluate(&mut truth)?;
            let code = digits.iter().rfold(0, |code, &digit| code << 1 | u128::from(valuation.get(digit)));
            Ok(if digits.is_empty() { Seen::Boolean(is_true) } else { self.seen(Value::of_code(code)) })
        });
        each.collect()
    }

    /// The trace of a path from the start, with the place on it of each entry.
    pub fn entries(&self, graph: &Graph, path: &[NodeId]) -> impl Iterator<Item = (usize, Entry)> + use<> {
        let (mut entries, mut time) = (Vec::<(usize, Entry)>::new(), 0 as Time);
        for (place, &node) in path.iter().enumerate() {
            if self.sees(graph.shape(node)) && graph.end(node) != Some(End::Unexplored) {
                let Ok(values) = self.read(graph.valuation(node)) else { break };
                if entries.last().is_none_or(|(_, last)| last.values != values) {
                    entries.push((place, Entry { values, time: Some(time), latest: None }));
                }
            }
            time = time.saturating_add(graph.shape(node).delay);
        }
        entries.into_iter()
    }

    fn seen(&self, value: Option<Value>) -> Seen {
        let model = self.program.model();
        match value {
            None => Seen::Absent,
            Some(Value::Unknown) => Seen::Unknown { unknown: true },
            Some(Value::Boolean(truth)) => Seen::Boolean(truth),
            Some(Value::Integer(number)) => Seen::Integer(number),
            Some(Value::Double(number))
                if number.get() as i64 as i128 == number.get() as i128 && number.get().fract() == 0.0 =>
            {
                Seen::Integer(number.get() as i64)
            }
            Some(Value::Double(number)) => Seen::Double(number),
            Some(Value::Text(text)) => Seen::Name(model.text(text).to_owned()),
            Some(Value::Concept(concept)) => Seen::Name(model.concept(concept).name.clone()),
        }
    }
}

/// The members whose swapping changes no observation. A slot's value may be one of them, and a count reads in order.
fn alike(program: &Program, plan: &Plan, parts: &[Part]) -> Alike {
    let (model, values, properties) = (program.model(), program.values(), &plan.properties);
    if properties.atoms.iter().any(|named| named.errs.is_some()) {
        return Alike::default();
    }
    let read = Vec::from_iter(properties.atoms.iter().flat_map(|named| Reach::of_atom(&named.atom)));
    let (alike, _) =
        Alike::new(model, values, plan.options.order, &Relevance::new(model, values, &read, true));
    let lists = Vec::from_iter(parts.iter().map(|part| vec![part.formula.clone()]));
    let mut alike = Mirror::new(properties).keeping(&alike, &lists);
    let slots = parts.iter().filter_map(|part| properties.atom(*part.digits.first()?).tests().next());
    for domain in slots.flat_map(|test| test.slots()).map(|slot| values.of_attribute(slot.attribute)) {
        alike.0.retain(|set| !set.iter().any(|&member| domain.contains(Value::Concept(member))));
    }
    alike
}

impl Default for Observations {
    fn default() -> Self {
        Self(Interner::of(Vec::new()).into())
    }
}

impl Observations {
    pub fn label(&self, values: &Vec<Seen>) -> u32 {
        self.0.borrow_mut().intern(values)
    }

    pub fn values(&self, label: u32) -> Vec<Seen> {
        self.0.borrow().items[label as usize].clone()
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => write!(out, "{}", brahms_sim::strategy::ABSENT),
            Self::Unknown { .. } => write!(out, "unknown"),
            Self::Boolean(truth) => write!(out, "{truth}"),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Double(number) => write!(out, "{:?}", number.get()),
            Self::Name(name) if brahms_sim::is_plain_word(name) => write!(out, "{name}"),
            Self::Name(name) => write!(out, "{name:?}"),
        }
    }
}
