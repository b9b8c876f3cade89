//! What is decided along a path of zones, with all that its timing must meet.

use std::sync::atomic::Ordering;

use brahms_model::ir::{ActivityKey, Time};
use brahms_semantics::RoundKind;

use super::Zones;
use super::moves::{Event, Row};
use super::stopwatch::Purpose;
use super::transitions::{Edge, Transitions};
use super::zone::Zone;
use crate::graph::NodeId;
use crate::search::instants::Step;
use crate::search::instants::blocks::Expansion;
use crate::search::successors::{self, Successors};
use crate::space::Decision;

impl Zones<'_, '_> {
    /// One list for each edge of a path from the start, and the activities whose suspension it blurs.
    pub fn decisions(&mut self, path: &[NodeId]) -> (Vec<Vec<Decision>>, Vec<ActivityKey>) {
        let was_retracing = self.shared.retracing.swap(true, Ordering::Relaxed);
        let mut explainer = Successors::new(self.shared, successors::Purpose::Explanation);
        let (mut transitions, mut zone, mut block) =
            (Transitions::default(), Zone::default(), Expansion::default());
        let (mut all, mut blurred) = (Vec::new(), Vec::new());
        // The node of `transitions` at which the path is, unless it is at a stored state.
        let mut within: Option<usize> = None;
        for step in path.windows(2) {
            let edges = (self.graph.first_edge(step[0])..).zip(self.graph.successors(step[0])).enumerate();
            let leading = edges.filter(|(_, (_, target))| **target == step[1]);
            let (edge, (number, _)) =
                leading.min_by_key(|(_, (it, _))| self.widens[*it]).expect("a path follows edges");
            let mut decisions = Vec::new();
            if let Some(node) = within.take().map(|node| &transitions.nodes[node]) {
                decisions.extend(node.in_block.into_iter().flat_map(|node| block.explain(node, edge).1));
                match &transitions.edges[node.edges.start + edge] {
                    Edge::Node(node) => within = Some(*node),
                    Edge::State(successor) => {
                        blurred.extend(&successor.blurred);
                        decisions.extend(successor.merges.iter().map(|it| Decision::Merge(it.who, it.first)));
                        decisions.extend(Decision::swaps(&successor.permutation));
                        let rows = &self.moves.places[successor.situation as usize].rows;
                        for (row, source) in rows.iter().zip(&transitions.sources[successor.sources.clone()])
                        {
                            if let (Row::Stopwatch(index), 0) = (*row, source) {
                                decisions.push(Decision::Mark(index));
                            }
                        }
                    }
                }
            } else if !self.widens[number] {
                let state =
                    self.nodes.binary_search(&step[0]).expect("a move begins at a stored state") as u32;
                let situation = self.store.states[state as usize].situation;
                zone.load(self.store.zone(state));
                let filled =
                    transitions.fill(&mut self.moves, self.shared.question.order, situation, &zone, true);
                filled.expect("no limit stops what was done before");
                let (event, first, _) = transitions.events[edge];
                if let Some(step) = event.step() {
                    let words = &self.moves.situations.items[situation as usize].words;
                    let words = if words.is_empty() { &[0] } else { &words[..] };
                    explainer.expand(words, words.len(), step, &mut block);
                }
                (decisions, within) = (self.before(situation, event), Some(first));
            }
            all.push(decisions);
        }
        self.shared.retracing.store(was_retracing, Ordering::Relaxed);
        (all, blurred)
    }

    /// How time passes up to an event.
    fn before(&self, situation: u32, event: Event) -> Vec<Decision> {
        let place = &self.moves.places[situation as usize];
        let since = |mark, least: Time, most| Decision::Since { mark, least, most };
        let event = event.step().map_or(event, Event::Step);
        let mut decisions = match event {
            Event::Step(Step::Think) => return vec![Decision::NobodyDue],
            Event::Step(Step::Alone { who }) => {
                vec![Decision::WaitAtLeast(1), Decision::NobodyDue, Decision::Over(who)]
            }
            Event::Step(Step::Finish { .. }) if place.settled => {
                vec![Decision::WaitAtLeast(1), Decision::Round(RoundKind::Finish)]
            }
            Event::Step(Step::Stop { .. }) => vec![Decision::WaitAtLeast(1), Decision::NobodyDue],
            Event::Late(_) if place.end.is_none() => vec![Decision::WaitAtLeast(0), Decision::NobodyDue],
            Event::Late(_) => Vec::new(),
            Event::Step(_) | Event::Early(_) | Event::End => return Vec::new(),
        };
        decisions.extend(match event {
            Event::Step(Step::Stop { clock } | Step::Finish { clock: Some(clock), .. }) => {
                Some(since(None, clock, clock))
            }
            _ => place.stop.map(|stop| since(None, 0, stop - 1)),
        });
        for (index, stopwatch) in self.moves.stopwatches.iter().enumerate() {
            match stopwatch.purpose {
                Purpose::Deadline { seconds, .. } if event == Event::Late(index) => {
                    decisions.push(since(Some(index), seconds, seconds))
                }
                Purpose::Deadline { seconds, is_claimed: false, .. }
                    if place.row(Row::Stopwatch(index)).is_some() =>
                {
                    decisions.push(since(Some(index), 0, seconds));
                }
                _ => {}
            }
        }
        decisions
    }
}
