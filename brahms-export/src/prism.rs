//! The explored graph in PRISM's language, which Storm and PRISM-games read too.
//!
//! States are numbered so that those with the same atoms are neighbours, which keeps each label to a few ranges.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use brahms_explore::graph::{Branching, End, Graph, NodeId};
use brahms_explore::quantities::{Form, Query};
use brahms_model::ir::{AtomId, Claim, ConceptId, Formula, Model, Optimum, Properties, Time};

use crate::one_line;

/// Displays as a PRISM model, with each query on a comment line that starts with `//?`.
pub struct Prism<'a> {
    model: &'a Model,
    properties: &'a Properties,
    /// One for each property.
    queries: &'a [Option<Query>],
    graph: &'a Graph,
    /// The node of each state.
    nodes: Vec<NodeId>,
    /// The state of each node.
    states: Vec<usize>,
    /// In a game, each performer that has a tie or is in a team.
    players: Option<BTreeSet<ConceptId>>,
}

impl<'a> Prism<'a> {
    /// The graph must be complete, and have the detail that the queries need.
    pub fn new(
        model: &'a Model,
        properties: &'a Properties,
        queries: &'a [Option<Query>],
        graph: &'a Graph,
    ) -> Self {
        let truths: Vec<Vec<bool>> = (graph.valuations().iter())
            .map(|valuation| (0..properties.atoms.len() as u32).map(|it| valuation.get(AtomId(it))).collect())
            .collect();
        let mut nodes: Vec<NodeId> = graph.nodes().collect();
        nodes.sort_by_key(|&node| {
            let shape = graph.shape(node);
            (&truths[shape.valuation as usize], shape.delay, shape.degree == 0)
        });
        let mut states = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(state, &node)| states[node as usize] = state);
        let teams: Vec<&Vec<ConceptId>> =
            queries.iter().flatten().filter_map(|it| it.team.as_ref()).collect();
        let players = (!teams.is_empty()).then(|| {
            let choosers = graph.nodes().filter_map(|node| owner(&graph.shape(node).branching));
            choosers.chain(teams.into_iter().flatten().copied()).collect()
        });
        Self { model, properties, queries, graph, nodes, states, players }
    }
}

impl Display for Prism<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "// The state graph of a Brahms model, written by `brahms export --to prism`.")?;
        writeln!(out, "// To get the queries as a properties file: sed -n 's|^//? ||p' FILE\n")?;
        self.write_queries(out)?;
        writeln!(out, "{}\n", if self.players.is_some() { "smg" } else { "mdp" })?;
        if self.players.is_some() {
            for player in self.all_players() {
                writeln!(out, "player {} [{}] endplayer", self.player(player), self.action(player))?;
            }
            writeln!(out)?;
        }
        self.write_labels(out)?;
        self.write_module(out)?;
        for (index, query) in self.queries.iter().enumerate() {
            if let Some(Query { form: Form::Response { trigger, response, deadline: Some(most) }, .. }) =
                query
            {
                self.write_timer(out, index, trigger, response, *most)?;
            }
        }
        writeln!(out, "rewards \"time\"")?;
        let delays = self.delays();
        if delays.is_empty() {
            writeln!(out, "  true : 0;")?;
        }
        for (delay, states) in delays {
            writeln!(out, "  {states} : {delay}.0;")?;
        }
        writeln!(out, "endrewards")
    }
}

impl Prism<'_> {
    fn write_queries(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, (property, query)) in self.properties.properties.iter().zip(self.queries).enumerate() {
            let about = format!("// {}: {}", one_line(&property.name), one_line(&property.text));
            let Some(query) = query else {
                if matches!(property.claim, Claim::TimeFrom { .. }) {
                    writeln!(out, "{about}\n// PRISM has no such query.\n")?;
                }
                continue;
            };
            let team: Vec<String> = match &query.team {
                Some(team) => team.iter().map(|&member| self.player(Some(member))).collect(),
                None => self.all_players().into_iter().map(|player| self.player(player)).collect(),
            };
            let team =
                if self.players.is_some() { format!("<<{}>> ", team.join(", ")) } else { String::new() };
            let optimum = if query.optimum == Optimum::Min { "min" } else { "max" };
            let label = |formula| expression(formula, &|atom| format!("\"a{}\"", atom.0));
            let (operator, path) = match &query.form {
                Form::Reach { goal, negated: true, .. } => ("P", format!("G (!{})", label(goal))),
                Form::Reach { through: Formula::Constant(true), goal, .. } => {
                    ("P", format!("F {}", label(goal)))
                }
                Form::Reach { through, goal, .. } => ("P", format!("{} U {}", label(through), label(goal))),
                Form::Response { deadline: Some(_), .. } => ("P", format!("G (F \"met{index}\")")),
                Form::Response { trigger, response, .. } => {
                    ("P", format!("G ((!{}) | (F {}))", label(trigger), label(response)))
                }
                Form::Time { goal } => {
                    let cut = if query.over_by_until { "\"error\"" } else { "\"error\" | \"until\"" };
                    ("R{\"time\"}", format!("F ({} | {cut})", label(goal)))
                }
            };
            let name = identifier(&property.name);
            writeln!(out, "{about}\n//? \"q{index}_{name}\": {team}{operator}{optimum}=? [ {path} ];\n")?;
        }
        Ok(())
    }

    fn write_labels(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (atom, index) in self.properties.atoms.iter().zip(0..) {
            let states = self.states_where(|node| self.graph.valuation(node).get(AtomId(index)));
            writeln!(out, "// atom: {}", one_line(&atom.text))?;
            writeln!(out, "formula atom{index} = {states};\nlabel \"a{index}\" = atom{index};\n")?;
        }
        writeln!(
            out,
            "// A run stays for ever where it ends, is cut by `until`, or meets a run-time error."
        )?;
        for (name, end) in [("until", End::Until), ("error", End::Error)] {
            writeln!(
                out,
                "label \"{name}\" = {};",
                self.states_where(|node| self.graph.end(node) == Some(end))
            )?;
        }
        writeln!(out)
    }

    fn write_module(&self, out: &mut Formatter<'_>) -> fmt::Result {
        // PRISM rejects a range of one value.
        let last = self.nodes.len().max(2) - 1;
        writeln!(out, "module runs\n  s : [0..{last}] init {};", self.states[Graph::START as usize])?;
        for player in self.players.iter().flatten() {
            writeln!(out, "  [{}] false -> true;", self.action(Some(*player)))?;
        }
        for (state, &node) in self.nodes.iter().enumerate() {
            let branching = &self.graph.shape(node).branching;
            let command = format!("  [{}] s={state} ->", self.action(owner(branching)));
            let targets = self.graph.successors(node).iter().map(|&target| self.states[target as usize]);
            match branching {
                Branching::End(_) => writeln!(out, "{command} true;")?,
                Branching::Chance(odds) => {
                    let updates =
                        targets.zip(odds).map(|(target, odds)| format!("{}:(s'={target})", odds.get()));
                    writeln!(out, "{command} {};", updates.collect::<Vec<_>>().join(" + "))?;
                }
                _ => {
                    for target in targets.collect::<BTreeSet<_>>() {
                        writeln!(out, "{command} (s'={target});")?;
                    }
                }
            }
        }
        writeln!(out, "endmodule\n")
    }

    /// PRISM's own deadlines count steps, so one in seconds needs a variable.
    fn write_timer(
        &self,
        out: &mut Formatter<'_>,
        index: usize,
        trigger: &Formula,
        response: &Formula,
        most: Time,
    ) -> fmt::Result {
        let (owed, late) = (format!("owed{index}"), most.saturating_add(1));
        let [trigger, response] =
            [trigger, response].map(|it| expression(it, &|atom| format!("atom{}", atom.0)));
        let delays =
            self.delays().into_iter().map(|(delay, states)| format!("({states} ? {} : 0)", delay.min(late)));
        let delay = balanced(&delays.collect::<Vec<_>>(), " + ", "0");
        writeln!(
            out,
            "// The seconds for which a response has been owed: -1 if none is, {late} once one is late."
        )?;
        writeln!(out, "module timer{index}\n  {owed} : [-1..{late}] init -1;")?;
        let actions: BTreeSet<String> = self.all_players().into_iter().map(|it| self.action(it)).collect();
        for action in actions {
            writeln!(
                out,
                "  [{action}] true -> ({owed}'=({owed}={late} ? {late} : (({response} | ({owed}<0 & (!{trigger}))) \
                 ? -1 : min(max({owed}, 0) + {delay}, {late}))));"
            )?;
        }
        writeln!(out, "endmodule\nlabel \"met{index}\" = {owed}<0;\n")
    }

    /// `None` is the environment, which orders the turns and owns every state with no free choice.
    fn all_players(&self) -> Vec<Option<ConceptId>> {
        self.players.iter().flatten().copied().map(Some).chain([None]).collect()
    }

    /// The number keeps a name from clashing with another, or with a word of PRISM's.
    fn player(&self, performer: Option<ConceptId>) -> String {
        let Some(performer) = performer else { return "environment".to_owned() };
        let name = self.model.concepts.get(performer.index()).map_or("created", |concept| &concept.name);
        format!("p{}_{}", performer.0, identifier(name))
    }

    fn action(&self, performer: Option<ConceptId>) -> String {
        match performer {
            Some(_) if self.players.is_some() => format!("by_{}", self.player(performer)),
            _ => "step".to_owned(),
        }
    }

    /// The states of each delay above 0.
    fn delays(&self) -> Vec<(Time, String)> {
        let mut states: BTreeMap<Time, Vec<usize>> = BTreeMap::new();
        for (state, &node) in self.nodes.iter().enumerate() {
            states.entry(self.graph.shape(node).delay).or_default().push(state);
        }
        states.remove(&0);
        states.into_iter().map(|(delay, states)| (delay, ranges(&states))).collect()
    }

    fn states_where(&self, wanted: impl Fn(NodeId) -> bool) -> String {
        ranges(&(0..self.nodes.len()).filter(|&state| wanted(self.nodes[state])).collect::<Vec<_>>())
    }
}

fn owner(branching: &Branching) -> Option<ConceptId> {
    if let Branching::Tie(performer) = branching { Some(*performer) } else { None }
}

fn ranges(states: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("(s>={first} & s<={last})"),
        _ => format!("(s={})", run[0]),
    };
    balanced(
        &states.chunk_by(|left, right| left + 1 == *right).map(range).collect::<Vec<_>>(),
        " | ",
        "false",
    )
}

/// Joins terms with shallow nesting, as a long flat list overflows the stacks of PRISM and Storm.
fn balanced(terms: &[String], operator: &str, if_empty: &str) -> String {
    match terms.len() {
        0 => if_empty.to_owned(),
        1 => terms[0].clone(),
        2..=8 => format!("({})", terms.join(operator)),
        count => {
            let parts = terms.chunks(count.div_ceil(8)).map(|part| balanced(part, operator, if_empty));
            balanced(&parts.collect::<Vec<_>>(), operator, if_empty)
        }
    }
}

/// A formula with no temporal operator, in the connectives that both tools take everywhere.
fn expression(formula: &Formula, atom: &dyn Fn(AtomId) -> String) -> String {
    let operands: Vec<String> = formula.operands().into_iter().map(|it| expression(it, atom)).collect();
    match (formula, &operands[..]) {
        (Formula::Constant(truth), _) => truth.to_string(),
        (Formula::Atom(id), _) => atom(*id),
        (Formula::Not(_), [only]) => format!("(!{only})"),
        (Formula::And(_), all) => balanced(all, " & ", "true"),
        (Formula::Or(_), all) => balanced(all, " | ", "false"),
        (Formula::Implies(..), [left, right]) => format!("((!{left}) | {right})"),
        (Formula::Iff(..), [left, right]) => format!("(({left} & {right}) | ((!{left}) & (!{right})))"),
        _ => unreachable!("the formulas of a prepared query have no temporal operator"),
    }
}

fn identifier(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}
