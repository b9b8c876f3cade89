//! The bars of one lane: where its performer is, what it is doing, and what it has set aside.

use brahms_model::ir::{ActivityKey, ActivityKind, ConceptId, Value};
use brahms_semantics::{Instance, Phase, Status, System};

use super::run::{Bar, Draft, FrameId, LaneId, StepId};

/// Row 0 is the location. A workframe and its activity have two rows for each composite around them.
/// Workframes that are set aside have rows of their own, counted from 0.
pub(super) struct Bars {
    lane: LaneId,
    /// For each row, the index of the bar that is open in it.
    open: Vec<Option<usize>>,
    set_aside: Vec<Option<(Instance, usize)>>,
}

impl Bars {
    pub fn new(lane: LaneId) -> Self {
        Self { lane, open: Vec::new(), set_aside: Vec::new() }
    }

    pub fn location(&mut self, draft: &mut Draft, area: Option<&str>) {
        self.close(draft, 0, Phase::End);
        if let Some(area) = area {
            self.begin(draft, 0, "location", area, None);
        }
    }

    pub fn workframe(
        &mut self,
        draft: &mut Draft,
        system: &System,
        instance: &Instance,
        depth: usize,
        phase: Phase,
    ) {
        let (row, label) = (1 + 2 * depth, &system.instance_text(instance));
        let frame = draft.frame(system.model(), instance.frame);
        let was_aside = self.set_aside.iter_mut().find_map(|it| it.take_if(|(other, _)| other == instance));
        match (&was_aside, phase) {
            (Some((_, bar)), _) => end(draft, *bar, phase),
            (None, Phase::Start | Phase::Resume) => {}
            (None, _) => self.close(draft, row, phase),
        }
        match phase {
            Phase::Start | Phase::Resume => self.begin(draft, row, "workframe", label, Some(frame)),
            Phase::Suspend | Phase::Impasse => {
                let row = self.set_aside.iter().position(Option::is_none).unwrap_or(self.set_aside.len());
                self.set_aside.resize(self.set_aside.len().max(row + 1), None);
                let kind = if phase == Phase::Suspend { "suspended" } else { "impasse" };
                self.set_aside[row] =
                    Some((instance.clone(), self.add(draft, row, kind, label, Some(frame))));
            }
            Phase::Abort | Phase::End => {}
        }
    }

    pub fn activity(
        &mut self,
        draft: &mut Draft,
        system: &System,
        (activity, arguments): (ActivityKey, &[Option<Value>]),
        depth: usize,
        phase: Phase,
    ) {
        let (row, activity) = (2 + 2 * depth, &system.model().activities[activity]);
        let texts = arguments.iter().map(|it| it.map_or_else(|| "_".to_owned(), |it| system.value_shown(it)));
        let label = match texts.collect::<Vec<_>>() {
            texts if texts.is_empty() => activity.name.clone(),
            texts => format!("{}({})", activity.name, texts.join(", ")),
        };
        if matches!(phase, Phase::Start | Phase::Resume) {
            let kind = match activity.kind {
                ActivityKind::Composite(_) => "composite",
                ActivityKind::Move { .. } => "move",
                ActivityKind::Communicate { .. } | ActivityKind::Broadcast { .. } => "communication",
                _ => "activity",
            };
            self.begin(draft, row, kind, &label, None);
        } else if matches!(self.open.get(row), Some(&Some(bar)) if draft.run.texts[draft.run.bars[bar].3] == label)
        {
            // Otherwise it is the activity of a workframe that was set aside, and has no open bar.
            self.close(draft, row, phase);
        }
    }

    /// A release has no event, so it is read from the state.
    pub fn releases(&mut self, draft: &mut Draft, system: &System, who: ConceptId) {
        let waiting = system.performer(who).work.active().flat_map(|level| &level.set_aside);
        for released in waiting.filter(|workframe| workframe.status == Status::Released) {
            let (step, impasse, kind) = (draft.step(), draft.text("impasse"), draft.text("released"));
            for (_, bar) in self.set_aside.iter_mut().flatten().filter(|(it, _)| *it == released.instance) {
                let Bar(lane, row, old_kind, label, frame, ..) = draft.run.bars[*bar];
                if old_kind == impasse {
                    draft.run.bars[*bar].6 = Some(step);
                    *bar = draft.run.bars.len();
                    draft.run.bars.push(Bar(lane, row, kind, label, frame, step, None, None));
                }
            }
        }
    }

    /// The step at which the innermost activity began, or was last resumed.
    pub fn activity_began(&self, draft: &Draft) -> Option<StepId> {
        self.open.iter().skip(1).flatten().next_back().map(|&bar| draft.run.bars[bar].5)
    }

    fn begin(&mut self, draft: &mut Draft, row: usize, kind: &str, label: &str, frame: Option<FrameId>) {
        self.open.resize(self.open.len().max(row + 1), None);
        self.open[row] = Some(self.add(draft, row, kind, label, frame));
    }

    fn close(&mut self, draft: &mut Draft, row: usize, phase: Phase) {
        if let Some(bar) = self.open.get_mut(row).and_then(Option::take) {
            end(draft, bar, phase);
        }
    }

    fn add(&self, draft: &mut Draft, row: usize, kind: &str, label: &str, frame: Option<FrameId>) -> usize {
        let bar = Bar(self.lane, row, draft.text(kind), draft.text(label), frame, draft.step(), None, None);
        draft.run.bars.push(bar);
        draft.run.bars.len() - 1
    }
}

fn end(draft: &mut Draft, bar: usize, phase: Phase) {
    let phase = draft.text(match phase {
        Phase::Suspend => "suspend",
        Phase::Impasse => "impasse",
        Phase::Abort => "abort",
        Phase::Start | Phase::Resume | Phase::End => "end",
    });
    let step = draft.step();
    let bar = &mut draft.run.bars[bar];
    (bar.6, bar.7) = (Some(step), Some(phase));
}
