//! The explored graph in NuSMV's language, with a specification for each property.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use brahms_explore::checks::errorless;
use brahms_explore::graph::{Branching, End, Graph, NodeId};
use brahms_explore::limits::{Limit, Limits, Pace};
use brahms_explore::minimise::{Deadlines, Kept};
use brahms_explore::space::Detail;
use brahms_explore::subject::{FINISHED, Finding, SETTLED, Stop, Subject, atom_in};
use brahms_explore::verify::{Plan, as_formula};
use brahms_model::ir::{Atom, AtomId, Claim, Formula, Properties, Property};
use brahms_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::notation::{Numbering, balanced, left_out};
use crate::one_line;

/// The most branches of one `case`. A longer one costs NuSMV the square of its length.
const CASES: usize = 64;

/// Displays as a NuSMV model.
pub struct Smv {
    /// With an atom more for each deadline.
    properties: Properties,
    /// For each property, or why it has none.
    specifications: Vec<Result<Specification, &'static str>>,
    /// Of the atoms that those read.
    names: BTreeMap<AtomId, String>,
    graph: Graph,
    numbering: Numbering,
}

enum Specification {
    EveryRun(Formula),
    /// None of those who may wait, each given by its atom, waits for ever.
    DeadlockFree(Vec<AtomId>),
}

impl Smv {
    /// The graph must be complete, and have every path.
    pub fn new(plan: &Plan, graph: &Graph, limits: &dyn Limits) -> Result<Self, Limit> {
        let (mut properties, mut deadlines) = (plan.properties.clone(), Deadlines::default());
        let (subject, mut specifications) = (Subject::new(graph, &plan.properties, true, limits), Vec::new());
        for property in &plan.properties.properties {
            specifications.push(match errorless(&subject, property) {
                Err(Stop::Limit(limit)) => return Err(limit),
                Ok(Finding::Fails(_)) | Err(Stop::TooLarge) => Err("it may read an atom that meets an error"),
                Ok(_) => specify(property, &mut properties, &mut deadlines),
            });
        }
        let atoms = specifications.iter().flatten().flat_map(|specification| match specification {
            Specification::EveryRun(formula) => formula.atoms(),
            Specification::DeadlockFree(waiters) => [&waiters[..], &[SETTLED]].concat(),
        });
        let names = names(&properties, atoms.collect());
        let atoms = names.keys().copied().filter(|&atom| atom != FINISHED).collect();
        let kept =
            Some(Kept { atoms, seconds: false, detail: Detail::Paths }).filter(|_| !plan.options.unreduced);
        let graph = deadlines.watch(graph, kept.as_ref(), &Pace::new(limits))?;
        Ok(Self { properties, specifications, names, numbering: Numbering::by(&graph, |_| ()), graph })
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let each = self.properties.properties.iter().zip(&self.specifications);
        each.filter_map(|(property, it)| Some(left_out(property, it.as_ref().err()?))).collect()
    }
}

fn specify(
    property: &Property,
    properties: &mut Properties,
    deadlines: &mut Deadlines,
) -> Result<Specification, &'static str> {
    let formula = match (&property.claim, as_formula(&property.claim)) {
        (_, Some(formula)) => formula,
        (Claim::DeadlockFree, _) if !property.assumptions.is_empty() => {
            return Err("NuSMV cannot look for a deadlock under assumptions");
        }
        (Claim::DeadlockFree, _)
            if properties.atoms.iter().any(|it| matches!(it.atom, Atom::WaitsFrom(_))) =>
        {
            return Err("the graph does not tell apart the created performers that wait");
        }
        (Claim::DeadlockFree, _) => {
            let waiters = properties.atom_ids().filter(|&it| matches!(properties.atom(it), Atom::Waits(_)));
            return Ok(Specification::DeadlockFree(waiters.collect()));
        }
        (Claim::RaceFree | Claim::Deterministic, _) => return Err("it compares whole states"),
        _ => return Err("NuSMV has no odds or times"),
    };
    let all = Vec::from_iter(property.assumptions.iter().chain([&formula]));
    if !all.iter().all(|it| Deadlines::can_watch(it)) {
        return Err("NuSMV has no seconds, and this `within` is not the deadline of a plain response");
    }
    let mut assumed = Vec::from_iter(all.into_iter().map(|it| deadlines.untimed(properties, it)));
    let claim = assumed.remove(assumed.len() - 1);
    Ok(Specification::EveryRun(brahms_explore::ltl::assuming(&assumed, claim)))
}

impl Display for Smv {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (graph, Numbering { nodes, states }) = (&self.graph, &self.numbering);
        writeln!(out, "-- The state graph of a Brahms model, written by `brahms export --to smv`.")?;
        writeln!(
            out,
            "-- A run stays for ever where it ends, is cut by `until`, or meets a run-time error.\n"
        )?;
        writeln!(out, "MODULE main\n\nVAR state : 0..{};\n\nDEFINE", nodes.len().max(2) - 1)?;
        for (&atom, name) in &self.names {
            if let Some(named) = self.properties.atoms.get(atom.index()) {
                writeln!(out, "  -- {}", one_line(&named.text))?;
            }
            writeln!(
                out,
                "  {name} := {};",
                self.states_where(|node| atom_in(graph.shape(node), graph.valuation(node), atom))
            )?;
        }
        let is_cut = |node| matches!(graph.shape(node).branching, Branching::End(End::Until | End::Error));
        writeln!(out, "  cut := {};\n", self.states_where(is_cut))?;
        for (property, specification) in self.properties.properties.iter().zip(&self.specifications) {
            self.write_specification(out, property, specification)?;
        }
        write!(out, "ASSIGN\n  init(state) := {};\n  next(state) := ", states[Graph::START as usize])?;
        self.write_cases(out, nodes, 2)
    }
}

impl Smv {
    fn write_specification(
        &self,
        out: &mut Formatter<'_>,
        property: &Property,
        specification: &Result<Specification, &str>,
    ) -> fmt::Result {
        writeln!(out, "-- {}: {}", one_line(&property.name), one_line(&property.text))?;
        let name = escaped(&property.name);
        match specification {
            Err(cause) => writeln!(out, "-- It is left out: {cause}.\n"),
            Ok(Specification::EveryRun(formula)) if matches!(property.claim, Claim::Possible(_)) => {
                writeln!(out, "-- The property holds if this is false.")?;
                writeln!(out, "LTLSPEC NAME never_{name} := {};\n", self.ltl(formula))
            }
            Ok(Specification::EveryRun(formula)) => {
                writeln!(out, "LTLSPEC NAME property_{name} := {};\n", self.ltl(formula))
            }
            Ok(Specification::DeadlockFree(waiters)) => {
                let freed = waiters.iter().map(|it| format!("EF (!{} | cut)", self.names[it]));
                let freed = balanced(&Vec::from_iter(freed), " & ", "TRUE");
                writeln!(out, "CTLSPEC NAME property_{name} := AG ({} -> {freed});\n", self.names[&SETTLED])
            }
        }
    }

    fn write_cases(&self, out: &mut Formatter<'_>, nodes: &[NodeId], indent: usize) -> fmt::Result {
        let state = |node: &NodeId| self.numbering.states[*node as usize];
        writeln!(out, "case")?;
        for part in nodes.chunks(nodes.len().div_ceil(CASES)) {
            write!(out, "{:indent$}  ", "")?;
            let [node] = part else {
                write!(out, "state < {} : ", state(&part[0]) + part.len())?;
                self.write_cases(out, part, indent + 2)?;
                continue;
            };
            let mut targets = Vec::from_iter(self.graph.successors(*node).iter().map(state));
            targets.extend(targets.is_empty().then(|| state(node)));
            targets.sort_unstable();
            targets.dedup();
            let targets = Vec::from_iter(targets.iter().map(usize::to_string));
            writeln!(out, "state = {} : {{{}}};", state(node), targets.join(", "))?;
        }
        writeln!(out, "{0:indent$}  TRUE : 0;\n{0:indent$}esac;", "")
    }

    fn states_where(&self, wanted: impl Fn(NodeId) -> bool) -> String {
        let states =
            Vec::from_iter((0..).zip(&self.numbering.nodes).filter(|it| wanted(*it.1)).map(|it| it.0));
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("state in {first}..{last}"),
            _ => format!("state = {}", run[0]),
        };
        balanced(
            &Vec::from_iter(states.chunk_by(|left, right| left + 1 == *right).map(range)),
            " | ",
            "FALSE",
        )
    }

    fn ltl(&self, formula: &Formula) -> String {
        let operands = Vec::from_iter(formula.operands().into_iter().map(|it| self.ltl(it)));
        match (formula, &operands[..]) {
            (Formula::Constant(truth), _) => truth.to_string().to_uppercase(),
            (Formula::Atom(atom), _) => self.names[atom].clone(),
            (Formula::Not(_), [only]) => format!("!{only}"),
            (Formula::And(_), _) => balanced(&operands, " & ", "TRUE"),
            (Formula::Or(_), _) => balanced(&operands, " | ", "FALSE"),
            (Formula::Implies(..), [left, right]) => format!("({left} -> {right})"),
            (Formula::Iff(..), [left, right]) => format!("({left} <-> {right})"),
            (Formula::Always(_), [only]) => format!("(G {only})"),
            (Formula::Eventually(_), [only]) => format!("(F {only})"),
            (Formula::Until(..), [left, right]) => format!("({left} U {right})"),
            (Formula::Unless(..), [left, right]) => format!("({right} V ({left} | {right}))"),
            (Formula::Whenever(..), [rises, body]) => {
                format!("(({rises} -> {body}) & (G ({rises} | (X ({rises} -> {body})))))")
            }
            _ => unreachable!("each deadline has become an atom"),
        }
    }
}

/// Each atom's own words, with a number after any that would clash.
fn names(properties: &Properties, mut atoms: Vec<AtomId>) -> BTreeMap<AtomId, String> {
    const WORDS: [(&str, &str); 12] = [
        ("<->", " iff "),
        ("->", " implies "),
        ("-", " minus "),
        ("+", " plus "),
        ("*", " times "),
        ("/", " over "),
        ("!=", " is not "),
        ("<=", " at most "),
        (">=", " at least "),
        ("=", " is "),
        ("<", " below "),
        (">", " above "),
    ];
    atoms.sort_unstable();
    atoms.dedup();
    let mut taken = FxHashMap::default();
    let name = |atom: AtomId| {
        let text = match (atom, properties.atoms.get(atom.index())) {
            (_, Some(named)) if matches!(named.atom, Atom::Proposition(_)) => "late",
            (_, Some(named)) => &named.text,
            (SETTLED, _) => "settled",
            _ => "finished",
        };
        let text = WORDS.iter().fold(text.to_owned(), |text, (sign, word)| text.replace(sign, word));
        let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut name = Vec::from_iter(words.take(24)).join("_");
        if !name.starts_with(|it: char| it.is_ascii_alphabetic())
            || name.starts_with("property_")
            || name.starts_with("never_")
        {
            name.insert(0, '_');
        }
        let earlier: &mut usize = taken.entry(name.clone()).or_default();
        *earlier += 1;
        (atom, if *earlier == 1 { name } else { format!("{name}#{earlier}") })
    };
    atoms.into_iter().map(name).collect()
}

/// Distinct names stay distinct.
fn escaped(name: &str) -> String {
    let escape = |it: char| {
        if it.is_ascii_alphanumeric() || it == '_' { it.to_string() } else { format!("${:x}$", it as u32) }
    };
    name.chars().map(escape).collect()
}
