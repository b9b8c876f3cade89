//! Deadlines as atoms, for tools that count steps and not seconds.

use brahms_model::analysis::{Pattern, Response};
use brahms_model::ir::{Atom, AtomId, Formula, Properties, Time};

use super::unfolding::{Sketch, unfold};
use super::{Kept, minimise};
use crate::graph::Graph;
use crate::limits::{Limit, Pace};

/// Responses with deadlines, each with an atom that is true at the first state after it is overdue.
#[derive(Default)]
pub struct Deadlines(Vec<(Response, AtomId)>);

impl Deadlines {
    /// Whether each `within` is the deadline of a response.
    pub fn can_watch(formula: &Formula) -> bool {
        !Pattern::split(formula)
            .iter()
            .any(|it| matches!(it, Pattern::General(general) if general.counts_seconds()))
    }

    /// For such a formula, one that is true of the same runs and has no `within`.
    pub fn untimed(&mut self, properties: &mut Properties, formula: &Formula) -> Formula {
        if !formula.counts_seconds() {
            return formula.clone();
        }
        let mut parts = Vec::new();
        for mut pattern in Pattern::split(formula) {
            if let Pattern::Response(response @ Response { deadline: Some(_), .. }) = &mut pattern {
                parts.push(Formula::Atom(self.late(properties, response)).negated().always());
                response.deadline = None;
            }
            parts.push(pattern.formula());
        }
        Formula::And(parts)
    }

    pub fn late(&mut self, properties: &mut Properties, response: &Response) -> AtomId {
        if let Some(&(_, known)) = self.0.iter().find(|it| it.0 == *response) {
            return known;
        }
        let text =
            format!("late for {}", Pattern::Response(response.clone()).formula().text(&properties.atoms));
        let late = properties.intern(Atom::Proposition(format!("late {}", self.0.len())), &text);
        self.0.push((response.clone(), late));
        late
    }

    /// The graph with those atoms, minimised unless nothing is `kept`.
    pub fn watch(&self, graph: &Graph, kept: Option<&Kept>, pace: &Pace) -> Result<Graph, Limit> {
        let mut graph = match kept {
            Some(kept) => {
                minimise(graph, &Kept { seconds: kept.seconds || !self.0.is_empty(), ..kept.clone() }, pace)?
            }
            None => graph.clone(),
        };
        for (response, late) in &self.0 {
            graph = with_timer(&graph, response, *late, pace)?;
        }
        kept.filter(|_| !self.0.is_empty()).map(|kept| minimise(&graph, kept, pace)).unwrap_or(Ok(graph))
    }
}

/// Each node also has what the trigger remembers, and how long the oldest trigger had waited on coming to it.
fn with_timer(graph: &Graph, owed: &Response, late: AtomId, pace: &Pace) -> Result<Graph, Limit> {
    let most = owed.deadline.unwrap_or(Time::MAX);
    unfold(graph, (Graph::START, false, None::<Time>), pace, |(node, mut memory, waited)| {
        let is_true = |formula: &Formula| graph.valuation(node).satisfies(formula);
        let is_late = waited.is_some_and(|waited| waited > most);
        let triggered = owed.trigger.fires(&mut memory, is_true);
        let waited = waited.or(triggered.then_some(0)).filter(|_| !is_late && !is_true(&owed.response));
        let waited = waited.map(|it| it.saturating_add(graph.shape(node).delay).min(most.saturating_add(1)));
        let mut sketch = Sketch::of(graph, node, |target| (target, memory, waited));
        sketch.valuation.set(late, is_late);
        sketch
    })
}
