//! A process as lists of transitions, labels and rewards. A state's number is its node's.

use std::fmt::{self, Display, Formatter};

use brahms_explore::graph::Graph;
use brahms_model::ir::{Measure, Properties};

use super::{Process, choices};

/// The two tools have the same kinds of file, in forms that the other cannot read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Storm,
    Prism,
}

/// One file of the export.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Queries,
    Transitions(Reader),
    Labels(Reader),
    Seconds(Reader),
    /// For Storm, whose lists have room for one reward: all of it in one file, in its direct encoding.
    Whole,
}

impl Part {
    /// All but the queries.
    pub fn lists(properties: &Properties) -> impl Iterator<Item = Self> + use<> {
        let of = |reader| [Self::Transitions(reader), Self::Labels(reader), Self::Seconds(reader)];
        [Reader::Storm, Reader::Prism]
            .into_iter()
            .flat_map(of)
            .chain(names_rewards(properties).then_some(Self::Whole))
    }

    /// How a list begins, where that is always the same.
    pub fn opening(self) -> &'static str {
        match self {
            Self::Transitions(Reader::Storm) => "mdp",
            Self::Labels(Reader::Storm) => "#DECLARATION",
            Self::Labels(Reader::Prism) => "0=\"init\"",
            Self::Seconds(Reader::Storm) => "0 ",
            _ => "",
        }
    }

    pub fn extension(self) -> String {
        let (reader, kind) = match self {
            Self::Queries => return "pctl".to_owned(),
            Self::Whole => return "drn".to_owned(),
            Self::Transitions(reader) => (reader, "tra"),
            Self::Labels(reader) => (reader, "lab"),
            Self::Seconds(reader) => (reader, "srew"),
        };
        if reader == Reader::Prism { format!("prism.{kind}") } else { kind.to_owned() }
    }
}

/// Displays as that file.
pub struct Explicit<'a>(pub &'a Process<'a>, pub Part);

impl Display for Explicit<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(process, part) = *self;
        match part {
            Part::Queries => write_queries(out, process),
            Part::Transitions(reader) => write_transitions(out, &process.graph, reader),
            Part::Labels(reader) => write_labels(out, process, reader),
            Part::Seconds(reader) => write_seconds(out, &process.graph, reader),
            Part::Whole => write_whole(out, process),
        }
    }
}

fn write_queries(out: &mut Formatter<'_>, process: &Process) -> fmt::Result {
    writeln!(out, "// The queries of a Brahms model, written by `brahms export --to explicit`.\n")?;
    for label in process.labels() {
        writeln!(out, "// \"{}\": {}", label.name(), label.meaning(&process.properties))?;
    }
    let time = if names_rewards(&process.properties) { "R{\"time\"}" } else { "R" };
    write!(out, "\n{}", process.queries("", time))
}

/// Whether some query has a reward other than time, or must name that one.
fn names_rewards(properties: &Properties) -> bool {
    properties.properties.iter().flat_map(|it| it.claim.measures()).any(|measure| match measure {
        Measure::Probability(_) => false,
        Measure::Expected { reward, .. } => !reward.is_time(),
        Measure::LongRun { .. } | Measure::Quantile { .. } => true,
    })
}

fn write_whole(out: &mut Formatter<'_>, process: &Process) -> fmt::Result {
    let Process { graph, rewards, .. } = process;
    let names = Vec::from_iter(rewards.iter().map(|it| it.name.as_str())).join(" ");
    let count: usize = graph.nodes().map(|node| choices(graph, node).len()).sum();
    writeln!(out, "// The state graph of a Brahms model, written by `brahms export --to explicit`.")?;
    writeln!(out, "@type: MDP\n@parameters\n\n@reward_models\n{names}")?;
    // A label or a reward is known only by its states. So one more state, which nothing leads to, has them all.
    let spare = graph.node_count();
    writeln!(out, "@nr_states\n{}\n@nr_choices\n{}\n@model", spare + 1, count + 1)?;
    for node in graph.nodes() {
        let amounts = Vec::from_iter(rewards.iter().map(|it| it.at(graph, node).to_string())).join(", ");
        write!(out, "state {node} [{amounts}]{}", if node == Graph::START { " init" } else { "" })?;
        process
            .labels()
            .filter(|it| it.is_on(graph, node))
            .try_for_each(|it| write!(out, " {}", it.name()))?;
        for (choice, branches) in choices(graph, node).into_iter().enumerate() {
            write!(out, "\n\taction {choice}")?;
            branches.iter().try_for_each(|(target, odds)| write!(out, "\n\t\t{target} : {odds:?}"))?;
        }
        writeln!(out)?;
    }
    let labels = Vec::from_iter(process.labels().map(|it| it.name())).join(" ");
    writeln!(out, "state {spare} [{}] {labels}\n\taction 0\n\t\t0 : 1", vec!["1"; rewards.len()].join(", "))
}

fn write_transitions(out: &mut Formatter<'_>, graph: &Graph, reader: Reader) -> fmt::Result {
    if reader == Reader::Storm {
        writeln!(out, "mdp")?;
    } else {
        let all = graph.nodes().flat_map(|node| choices(graph, node));
        let (count, branches) = all.fold((0, 0), |(count, branches), it| (count + 1, branches + it.len()));
        writeln!(out, "{} {count} {branches}", graph.node_count())?;
    }
    for node in graph.nodes() {
        for (choice, branches) in choices(graph, node).into_iter().enumerate() {
            branches
                .iter()
                .try_for_each(|(target, odds)| writeln!(out, "{node} {choice} {target} {odds:?}"))?;
        }
    }
    Ok(())
}

fn write_labels(out: &mut Formatter<'_>, process: &Process, reader: Reader) -> fmt::Result {
    let own = ["init", "deadlock"].map(str::to_owned);
    let mut names = Vec::from_iter(own.into_iter().chain(process.labels().map(|it| it.name())));
    if reader == Reader::Storm {
        writeln!(out, "#DECLARATION\n{}\n#END", names.join(" "))?;
    } else {
        let numbered =
            Vec::from_iter(names.iter().enumerate().map(|(index, name)| format!("{index}=\"{name}\"")));
        writeln!(out, "{}", numbered.join(" "))?;
        names = (0..names.len()).map(|index| index.to_string()).collect();
    }
    for node in process.graph.nodes() {
        let truths = [node == Graph::START, false].into_iter();
        let truths = truths.chain(process.labels().map(|it| it.is_on(&process.graph, node)));
        let on = Vec::from_iter(names.iter().zip(truths).filter(|it| it.1).map(|it| it.0.as_str()));
        if !on.is_empty() {
            writeln!(out, "{node}{} {}", if reader == Reader::Prism { ":" } else { "" }, on.join(" "))?;
        }
    }
    Ok(())
}

fn write_seconds(out: &mut Formatter<'_>, graph: &Graph, reader: Reader) -> fmt::Result {
    // Storm cannot open an empty file.
    let listed = || graph.nodes().filter(|&node| node == Graph::START || graph.shape(node).delay > 0);
    if reader == Reader::Prism {
        writeln!(out, "{} {}", graph.node_count(), listed().count())?;
    }
    listed().try_for_each(|node| writeln!(out, "{node} {}", graph.shape(node).delay))
}
