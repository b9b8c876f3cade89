//! A run as the page's script reads it. `page/types.d.ts` describes the same rows from the other side.

use std::sync::Arc;

use brahms_model::ir::{FrameKey, FrameKind, Model, Time};
use brahms_sim::{Point, Trace};
use brahms_syntax::{SourceMap, Span};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// One recorded run. Rows are arrays, and texts are given by index, to keep the file small.
#[derive(Default, Serialize)]
pub struct Run {
    /// The earlier state to which the run has come back at its end.
    loop_from: Option<Point>,
    /// Whether it had more than [`super::MOST_RECORDS`] or met a limit, and so only its first part is here.
    pub(super) is_cut: bool,
    pub(super) ending: String,
    pub(super) end: Time,
    pub(super) texts: Vec<String>,
    /// A place and its text.
    pub(super) sources: Vec<(String, String)>,
    /// The start, then each rule fired: its time, its lane and its name.
    pub(super) steps: Vec<(Time, Option<LaneId>, TextId)>,
    pub(super) lanes: Vec<Lane>,
    /// A name, a kind and a source.
    pub(super) frames: Vec<(TextId, TextId, SourceId)>,
    pub(super) bars: Vec<Bar>,
    /// From, to, the step at which it left, the one at which it came, and what it said.
    pub(super) messages: Vec<(LaneId, LaneId, StepId, StepId, TextId)>,
    /// A lane, a step, a kind and a label.
    pub(super) marks: Vec<(LaneId, StepId, TextId, TextId)>,
    pub(super) changes: Vec<ChangeRow>,
    /// The changes that a guard read. All that one run of a frame changes share the list.
    guards: Vec<Arc<[usize]>>,
    /// From this step on, why a frame of a lane is not running.
    pub(super) obstacles: Vec<(LaneId, FrameId, StepId, ReasonId)>,
    pub(super) reasons: Vec<Reason>,
}

impl Run {
    pub fn mark_loop_of(&mut self, trace: &Trace) {
        self.loop_from = trace.loop_from.filter(|_| !self.is_cut);
    }

    /// The time up to which it was recorded, if it was too long.
    pub fn cut_at(&self) -> Option<Time> {
        self.is_cut.then_some(self.end)
    }
}

pub(super) type LaneId = usize;
pub(super) type StepId = usize;
pub(super) type TextId = usize;
pub(super) type SourceId = usize;
pub(super) type FrameId = usize;
pub(super) type ReasonId = usize;
pub(super) type GuardId = usize;

/// A name, `agent` or `object`, the step from which it exists, and any at which it is deleted.
pub(super) type Lane = (String, TextId, StepId, Option<StepId>);

/// A lane, a row in it, a kind, a label, its frame, its first step, its last, and the phase that ended it.
#[derive(Serialize)]
pub(super) struct Bar(
    pub LaneId,
    pub usize,
    pub TextId,
    pub TextId,
    pub Option<FrameId>,
    pub StepId,
    pub Option<StepId>,
    pub Option<TextId>,
);

/// A holder (none for a fact), a slot, a value, a step, an origin, a source, the earlier changes that it was made from,
/// and its frame's guard.
pub(super) type ChangeRow =
    (Option<LaneId>, TextId, Option<TextId>, StepId, TextId, Option<SourceId>, Vec<usize>, GuardId);

/// Its words, its source, whether it is about the facts, and the slots that were read.
pub(super) type Reason = (TextId, Option<SourceId>, bool, Vec<TextId>);

/// The source that an explanation quotes, on one line. For a lone name, that is the line which it is on.
pub fn excerpt(map: &SourceMap, span: Span) -> String {
    let snippet = map.snippet(span);
    let text = if snippet.contains(['(', ' ', '.']) { snippet } else { map.line(span) };
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Of a longer piece of source, a reader needs only the beginning.
const LONGEST_SOURCE: usize = 300;

/// A run that is being written, with each text and source in it once.
pub(super) struct Draft<'a> {
    pub run: Run,
    map: &'a SourceMap,
    texts: FxHashMap<String, TextId>,
    sources: FxHashMap<Span, SourceId>,
    frames: FxHashMap<FrameKey, FrameId>,
    /// By the address of its list, which the run keeps alive.
    guards: FxHashMap<Option<*const usize>, GuardId>,
}

impl<'a> Draft<'a> {
    pub fn new(map: &'a SourceMap) -> Self {
        let (run, texts, sources, frames, guards) = Default::default();
        Self { run, map, texts, sources, frames, guards }
    }

    /// The step being recorded.
    pub fn step(&self) -> StepId {
        self.run.steps.len() - 1
    }

    pub fn text(&mut self, text: &str) -> TextId {
        self.texts.get(text).copied().unwrap_or_else(|| {
            self.run.texts.push(text.to_owned());
            self.texts.insert(text.to_owned(), self.texts.len());
            self.texts.len() - 1
        })
    }

    pub fn source(&mut self, span: Span) -> SourceId {
        *self.sources.entry(span).or_insert_with(|| {
            let place = self.map.location(span);
            let text = excerpt(self.map, span).chars().take(LONGEST_SOURCE).collect();
            // The folders above a model are nobody's business in a file that is passed around.
            let file = place.file.rsplit(['/', '\\']).next().unwrap_or_default();
            self.run.sources.push((format!("{file}:{}", place.line), text));
            self.run.sources.len() - 1
        })
    }

    pub fn frame(&mut self, model: &Model, key: FrameKey) -> FrameId {
        self.frames.get(&key).copied().unwrap_or_else(|| {
            let frame = &model.frames[key];
            let kind = if frame.kind == FrameKind::Thoughtframe { "thoughtframe" } else { "workframe" };
            let row = (self.text(&frame.name), self.text(kind), self.source(frame.span));
            self.run.frames.push(row);
            *self.frames.entry(key).or_insert(self.run.frames.len() - 1)
        })
    }

    pub fn guard(&mut self, read: Arc<[usize]>) -> GuardId {
        *self.guards.entry(read.first().map(std::ptr::from_ref)).or_insert_with(|| {
            self.run.guards.push(read);
            self.run.guards.len() - 1
        })
    }

    pub fn records(&self) -> usize {
        let run = &self.run;
        let lists =
            [run.steps.len(), run.bars.len(), run.messages.len(), run.marks.len(), run.obstacles.len()];
        lists.iter().sum::<usize>() + run.changes.len()
    }
}
