//! A process in PRISM's language.
//!
//! Its readers try every command in every state. So in a large graph one command serves many states that branch
//! alike, and finds each one's successors by halving.

use std::fmt::{self, Display, Formatter};

use brahms_explore::graph::{Branching, Graph, NodeId};
use brahms_model::ir::ConceptId;

use super::fractions::fractions;
use super::{Process, choices, owner};
use crate::notation::Numbering;

/// About so many sets of states have commands of their own.
const GUARDS: usize = 256;

/// Displays as a PRISM model, with each query on a comment line that starts with `//?`.
pub struct Prism<'a> {
    process: &'a Process<'a>,
    numbering: Numbering,
}

impl<'a> Prism<'a> {
    pub fn new(process: &'a Process<'a>) -> Self {
        let graph = &process.graph;
        Self { process, numbering: Numbering::by(graph, |node| kind(graph, node)) }
    }
}

impl Display for Prism<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (process @ Process { graph, players, .. }, nodes) = (self.process, &self.numbering.nodes);
        writeln!(out, "// The state graph of a Brahms model, written by `brahms export --to prism`.")?;
        writeln!(out, "// To get the queries as a properties file: sed -n 's|^//? ||p' FILE\n")?;
        write!(out, "{}", process.queries("//? ", "R{\"time\"}"))?;
        writeln!(out, "{}\n", if players.is_some() { "smg" } else { "mdp" })?;
        if players.is_some() {
            for player in process.all_players() {
                writeln!(out, "player {} [{}] endplayer", process.player(player), self.action(player))?;
            }
            writeln!(out)?;
        }
        for label in process.labels() {
            let truth = lookup(0, nodes.iter().map(|&node| label.is_on(graph, node)));
            writeln!(
                out,
                "// {}\nlabel \"{}\" = {truth};\n",
                label.meaning(&process.properties),
                label.name()
            )?;
        }
        self.write_module(out)?;
        process.rewards.iter().try_for_each(|reward| {
            let amounts = lookup(0, nodes.iter().map(|&node| format!("{:?}", reward.at(graph, node))));
            writeln!(out, "rewards \"{}\"\n  true : {amounts};\nendrewards", reward.name)
        })
    }
}

impl Prism<'_> {
    fn write_module(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (graph, Numbering { nodes, states }) = (&self.process.graph, &self.numbering);
        // PRISM rejects a range of one value.
        let last = nodes.len().max(2) - 1;
        writeln!(out, "module runs\n  s : [0..{last}] init {};", states[Graph::START as usize])?;
        for player in self.process.players.iter().flatten() {
            writeln!(out, "  [{}] false -> true;", self.action(Some(*player)))?;
        }
        let alike = nodes.chunk_by(|&left, &right| kind(graph, left) == kind(graph, right));
        for some in alike.flat_map(|alike| alike.chunks((nodes.len() / GUARDS).max(1))) {
            let (first, action) =
                (states[some[0] as usize], self.action(owner(&graph.shape(some[0]).branching)));
            let guard = match some.len() {
                1 => format!("s={first}"),
                count => format!("s>={first} & s<{}", first + count),
            };
            let each = Vec::from_iter(some.iter().map(|&node| choices(graph, node)));
            for choice in 0..each[0].len() {
                let odds = Vec::from_iter(
                    each.iter().map(|it| fractions(it[choice].iter().map(|it| it.1).collect())),
                );
                let updates = Vec::from_iter((0..odds[0].len()).map(|branch| {
                    let target = lookup(first, each.iter().map(|it| states[it[choice][branch].0 as usize]));
                    match odds[0].len() {
                        1 => format!("(s'={target})"),
                        _ => format!("{}:(s'={target})", lookup(first, odds.iter().map(|it| &it[branch]))),
                    }
                }));
                writeln!(out, "  [{action}] {guard} -> {};", updates.join(" + "))?;
            }
        }
        writeln!(out, "endmodule\n")
    }

    fn action(&self, performer: Option<ConceptId>) -> String {
        match performer {
            Some(_) if self.process.players.is_some() => format!("by_{}", self.process.player(performer)),
            _ => "step".to_owned(),
        }
    }
}

/// States of one kind have the same chooser, and as many choices and branches.
fn kind(graph: &Graph, node: NodeId) -> (Option<ConceptId>, bool, usize) {
    let (branching, mut targets) = (&graph.shape(node).branching, graph.successors(node).to_vec());
    targets.sort_unstable();
    targets.dedup();
    (owner(branching), matches!(branching, Branching::Chance(_)), targets.len().max(1))
}

/// An expression with these values in the states from `first` on.
fn lookup<T: Display + PartialEq>(first: usize, values: impl Iterator<Item = T>) -> String {
    fn halve<T: Display>(runs: &[(usize, T)]) -> String {
        match runs.split_at(runs.len() / 2) {
            ([], [(_, only)]) => only.to_string(),
            (low, high) => format!("(s<{} ? {} : {})", high[0].0, halve(low), halve(high)),
        }
    }
    let mut runs = Vec::from_iter((first..).zip(values));
    runs.dedup_by(|later, earlier| later.1 == earlier.1);
    halve(&runs)
}
