//! The explored graph as a decision process or a game, for PRISM, PRISM-games and Storm: in PRISM's `language`, or
//! as `explicit` lists.

mod explicit;
mod fractions;
mod language;
mod rewards;

use std::collections::BTreeSet;

use brahms_explore::graph::{Branching, End, Graph, NodeId, summed_odds};
use brahms_explore::limits::{Limit, Pace};
use brahms_explore::minimise::{Deadlines, Kept, Rises, can_stand_still, without_standstills};
use brahms_explore::quantities::{Form, Query};
use brahms_explore::space::Detail;
use brahms_explore::verify::Plan;
use brahms_model::analysis::{Response, Trigger};
use brahms_model::ir::{AtomId, Bound, ConceptId, Formula, Model, Optimum, Properties, Property};
use brahms_syntax::Diagnostic;
pub use explicit::{Explicit, Part, Reader};
pub use language::Prism;

use self::rewards::Structure;
use crate::notation::{balanced, left_out};
use crate::one_line;

/// What both forms say.
pub struct Process<'a> {
    model: &'a Model,
    /// With an atom more for each deadline, and for each formula of `each time`.
    properties: Properties,
    graph: Graph,
    /// Each query, with the number of its property, or why the file cannot ask it.
    queries: Vec<(usize, Result<Asked<'a>, &'static str>)>,
    /// The first is time.
    rewards: Vec<Structure>,
    rises: Rises,
    /// In a game, each performer that has a tie or is in a team.
    players: Option<BTreeSet<ConceptId>>,
}

struct Asked<'a> {
    query: &'a Query,
    /// Where its response is overdue.
    late: Option<AtomId>,
    /// Whether a way of choosing can put off its goal at no cost, and still reach it.
    can_stand_still: bool,
}

impl<'a> Process<'a> {
    /// The graph must be complete, and have the detail that the queries need. Only PRISM's language has games.
    pub fn new(
        model: &'a Model,
        plan: &'a Plan,
        graph: &Graph,
        has_games: bool,
        pace: &Pace,
    ) -> Result<Self, Limit> {
        let (mut properties, mut deadlines) = (plan.properties.clone(), Deadlines::default());
        let (mut rewards, mut rises) = (vec![Structure::time()], Rises::default());
        let teams = Vec::from_iter(plan.queries.iter().flatten().filter_map(|it| it.team.as_ref()));
        let is_game = has_games && !teams.is_empty();
        let each = plan.properties.properties.iter().zip(&plan.queries).enumerate();
        let each = each.filter(|(_, (property, query))| query.is_some() || property.claim.is_query());
        let mut queries = Vec::from_iter(each.map(|(index, (_, query))| {
            let asked = match query {
                None => Err("PRISM has no such query"),
                Some(Query { team: Some(_), .. }) if !is_game => Err("a game needs `--to prism`"),
                Some(
                    Query { form: Form::Response { .. } | Form::Quantile { .. }, .. }
                    | Query { trade: Some(_), .. },
                ) if is_game => Err("PRISM-games cannot answer it, and no other tool reads a game"),
                Some(query) if query.is_uniform != plan.is_uniform() => {
                    Err("its free choices are uniform, so export it apart from those with `min` or `max`")
                }
                Some(query) => {
                    rewards.extend(Structure::of(index, query, &mut rises, &mut properties));
                    let late = deadline(query).map(|it| deadlines.late(&mut properties, &it));
                    Ok(Asked { query, late, can_stand_still: false })
                }
            };
            (index, asked)
        }));

        let detail = if is_game { Detail::Game } else { Detail::Odds };
        let kept = Kept { atoms: properties.atom_ids().collect(), seconds: true, detail };
        let mut graph = deadlines.watch(graph, Some(&kept).filter(|_| !plan.options.unreduced), pace)?;
        let least_of = |query: &'a Query| match &query.form {
            Form::Expected { goal, .. } if query.optimum == Optimum::Min && !is_game => Some(goal),
            _ => None,
        };
        if queries.iter().flat_map(|it| &it.1).any(|asked| least_of(asked.query).is_some()) {
            graph = without_standstills(graph, pace)?;
        }
        let graph = rises.watch(graph, pace)?;
        for (index, asked) in &mut queries {
            if let Ok(asked) = asked
                && let Some(goal) = least_of(asked.query)
            {
                let own =
                    rewards.iter().find(|it| it.name == Structure::name(*index, 0)).unwrap_or(&rewards[0]);
                let is_free = |node| own.at(&graph, node) == 0.0 && !graph.valuation(node).satisfies(goal);
                asked.can_stand_still = can_stand_still(&graph, is_free, pace)?;
            }
        }
        let players = is_game.then(|| {
            let choosers = graph.nodes().filter_map(|node| owner(&graph.shape(node).branching));
            choosers.chain(teams.into_iter().flatten().copied()).collect()
        });
        Ok(Self { model, properties, graph, queries, rewards, rises, players })
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |property: &Property, asked: &Result<Asked, &str>| match asked {
            Err(cause) => Some(left_out(property, cause)),
            Ok(Asked { query: Query { form: Form::LongRun { .. }, .. }, .. }) => {
                Some(left_out(property, NO_RATIO))
            }
            Ok(asked) => asked.can_stand_still.then(|| {
                Diagnostic::warning(format!("`{}`: {STANDSTILL}", property.name))
                    .with_label(property.span, "this query")
            }),
        };
        self.queries
            .iter()
            .filter_map(|(index, asked)| warning(&self.properties.properties[*index], asked))
            .collect()
    }

    /// Each query after a comment, on a line that starts with `mark`. `time` is the operator for seconds.
    fn queries(&self, mark: &str, time: &str) -> String {
        let entry = |(index, asked): &(usize, Result<Asked, &str>)| {
            let property = &self.properties.properties[*index];
            let about = format!("// {}: {}\n", one_line(&property.name), one_line(&property.text));
            match asked {
                Err(cause) => format!("{about}// It is left out: {cause}.\n\n"),
                Ok(Asked { query: Query { form: Form::LongRun { .. }, optimum, .. }, .. }) => {
                    let [first, second] = [0, 1].map(|place| Structure::name(*index, place));
                    format!(
                        "{about}// It is left out: {NO_RATIO}.\n// ratio {} {first} {second}\n\n",
                        word(*optimum)
                    )
                }
                Ok(asked) => {
                    let caution = if asked.can_stand_still {
                        format!("// Here {STANDSTILL}.\n")
                    } else {
                        String::new()
                    };
                    let name = identifier(&property.name);
                    format!(
                        "{about}{caution}{mark}\"q{index}_{name}\": {};\n\n",
                        self.query(*index, asked, time)
                    )
                }
            }
        };
        self.queries.iter().map(entry).collect()
    }

    fn query(&self, index: usize, &Asked { query, late, .. }: &Asked, time: &str) -> String {
        let team: Vec<String> = match &query.team {
            Some(team) => team.iter().map(|&member| self.player(Some(member))).collect(),
            None => self.all_players().into_iter().map(|player| self.player(player)).collect(),
        };
        let team = if self.players.is_some() { format!("<<{}>> ", team.join(", ")) } else { String::new() };
        let objective = |place, query: &Query, bound: Option<Bound>| {
            let (operator, path) = self.path(query, late, &Structure::name(index, place), time);
            match bound {
                Some(Bound { comparison, number }) => {
                    format!("{operator}{}{number:?} [ {path} ]", comparison.word())
                }
                None => format!("{operator}{}=? [ {path} ]", word(query.optimum)),
            }
        };
        match (&query.form, query.trade.as_deref()) {
            (Form::Quantile { goal, probability }, _) => {
                let optimum = if query.optimum == Optimum::Min { "max" } else { "min" };
                format!(
                    "{team}quantile(d{index}, P{optimum}>={probability:?} [ F{{\"time\"}}<=d{index} {} ])",
                    expression(goal)
                )
            }
            (_, Some((other, bound))) => {
                format!("{team}multi({}, {})", objective(0, query, None), objective(1, other, *bound))
            }
            _ => format!("{team}{}", objective(0, query, None)),
        }
    }

    /// The operator and the path formula of one objective.
    fn path(&self, query: &Query, late: Option<AtomId>, reward_name: &str, time: &str) -> (String, String) {
        let (operator, path) = match &query.form {
            Form::Reach { goal, negated: true, .. } => ("P", format!("G (!{})", expression(goal))),
            Form::Reach { through: Formula::Constant(true), goal, .. } => {
                ("P", format!("F {}", expression(goal)))
            }
            Form::Reach { through, goal, .. } => {
                ("P", format!("{} U {}", expression(through), expression(goal)))
            }
            Form::Response { trigger, response, .. } => {
                let answered = format!("((!{}) | (F {}))", expression(trigger), expression(response));
                match late {
                    Some(late) => ("P", format!("G ((!\"a{}\") & {answered})", late.0)),
                    None => ("P", format!("G {answered}")),
                }
            }
            Form::Expected { reward, goal } => {
                let cut = if query.over_by_until { "\"error\"" } else { "\"error\" | \"until\"" };
                let goal = self
                    .rises
                    .any()
                    .map_or(goal.clone(), |it| Formula::And(vec![goal.clone(), it.negated()]));
                let operator =
                    if reward.is_time() { time.to_owned() } else { format!("R{{\"{reward_name}\"}}") };
                return (operator, format!("F ({} | {cut})", expression(&goal)));
            }
            Form::LongRun { .. } | Form::Quantile { .. } => {
                unreachable!("neither is an objective of its own")
            }
        };
        (operator.to_owned(), path)
    }

    fn labels(&self) -> impl Iterator<Item = Label> + use<> {
        self.properties.atom_ids().map(Label::Atom).chain([End::Until, End::Error].map(Label::End))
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
}

const STANDSTILL: &str =
    "a loop that costs nothing could not be merged, so PRISM is right only with `-explicit`";
const NO_RATIO: &str = "neither tool divides one reward by another in the long run; the file has both";

fn word(optimum: Optimum) -> &'static str {
    if optimum == Optimum::Min { "min" } else { "max" }
}

#[derive(Clone, Copy)]
enum Label {
    Atom(AtomId),
    End(End),
}

impl Label {
    fn name(self) -> String {
        match self {
            Self::Atom(atom) => format!("a{}", atom.0),
            Self::End(End::Until) => "until".to_owned(),
            Self::End(_) => "error".to_owned(),
        }
    }

    fn meaning(self, properties: &Properties) -> String {
        match self {
            Self::Atom(atom) => format!("atom: {}", one_line(&properties.atoms[atom.index()].text)),
            Self::End(End::Until) => "a run that `until` has cut stays here for ever".to_owned(),
            Self::End(_) => "a run that has met a run-time error stays here for ever".to_owned(),
        }
    }

    fn is_on(self, graph: &Graph, node: NodeId) -> bool {
        match self {
            Self::Atom(atom) => graph.valuation(node).get(atom),
            Self::End(end) => graph.end(node) == Some(end),
        }
    }
}

fn deadline(query: &Query) -> Option<Response> {
    let Form::Response { trigger, response, deadline: deadline @ Some(_) } = query.form.clone() else {
        return None;
    };
    Some(Response { trigger: Trigger::While(trigger), response, deadline })
}

fn owner(branching: &Branching) -> Option<ConceptId> {
    if let Branching::Tie(performer) = branching { Some(*performer) } else { None }
}

/// The free choices at a node, each with the odds of its successors, in their order. A run that ends stays put.
fn choices(graph: &Graph, node: NodeId) -> Vec<Vec<(NodeId, f64)>> {
    let (all, branching) = (graph.successors(node), &graph.shape(node).branching);
    let targets = BTreeSet::from_iter(all.iter().copied()).into_iter();
    match branching {
        Branching::End(_) => vec![vec![(node, 1.0)]],
        Branching::Chance(odds) => {
            vec![targets.zip(summed_odds(all, odds).iter().map(|it| it.get())).collect()]
        }
        _ => targets.map(|target| vec![(target, 1.0)]).collect(),
    }
}

/// A formula with no temporal operator, in the connectives that both tools take everywhere.
fn expression(formula: &Formula) -> String {
    // With explicit lists, Storm takes a part that has no label in it, such as `!true`, for a label's name.
    const TRUE: &str = r#"("error" | (!"error"))"#;
    const FALSE: &str = r#"("error" & (!"error"))"#;
    let operands: Vec<String> = formula.operands().into_iter().map(expression).collect();
    match (formula, &operands[..]) {
        (Formula::Constant(truth), _) => if *truth { TRUE } else { FALSE }.to_owned(),
        (Formula::Atom(id), _) => format!("\"a{}\"", id.0),
        (Formula::Not(_), [only]) => format!("(!{only})"),
        (Formula::And(_), all) => balanced(all, " & ", TRUE),
        (Formula::Or(_), all) => balanced(all, " | ", FALSE),
        (Formula::Implies(..), [left, right]) => format!("((!{left}) | {right})"),
        (Formula::Iff(..), [left, right]) => format!("(({left} & {right}) | ((!{left}) & (!{right})))"),
        _ => unreachable!("the formulas of a prepared query have no temporal operator"),
    }
}

fn identifier(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}
