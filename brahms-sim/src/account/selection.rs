//! Which events and choices an account tells: those that the failure rests on, with repetition folded.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::ir::{Claim, ConceptId, Formula, FrameKey, Time};
use brahms_semantics::{Ending, System};
use rustc_hash::FxHashMap;

use super::Topic;
use super::breach::{Breach, Course, FlipId};
use super::causes::{Causes, DeedId, EpisodeId};
use super::choices::{Asked, Choices, Subject};
use super::otherwise::Verdicts;
use crate::trace::{Point, Trace};

/// Of a frame that runs more often, only the first and the last run are told.
const MOST_RUNS: usize = 5;

/// Of a choice that matters more often, only the first time is told.
const MOST_CHOICES: usize = 2;

pub(super) struct Selection<'a> {
    pub causes: &'a Causes<'a>,
    pub course: &'a Course<'a>,
    pub choices: &'a Choices,
    pub verdicts: &'a Verdicts,
    pub is_told: Vec<bool>,
    pub flips: BTreeSet<FlipId>,
    /// By the start of the first run that is not told.
    pub folds: FxHashMap<DeedId, Fold>,
    /// The choices to tell, each with those like it that follow.
    pub told_choices: FxHashMap<usize, Option<Fold>>,
}

/// How many more there are, and when the last is.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    pub count: usize,
    pub until: Time,
}

impl<'a> Selection<'a> {
    pub fn new(causes: &'a Causes, course: &'a Course, choices: &'a Choices, verdicts: &'a Verdicts) -> Self {
        let (flips, folds, told_choices) = Default::default();
        Self {
            causes,
            course,
            choices,
            verdicts,
            is_told: vec![false; causes.deeds.len()],
            flips,
            folds,
            told_choices,
        }
    }

    /// `system` and `ending` are as the run left them.
    pub fn choose(&mut self, topic: Topic, breach: &Breach, trace: &Trace, system: &System, ending: &Ending) {
        let Self { causes, course, choices, .. } = *self;
        self.flips.extend(match breach {
            Breach::At { flips, .. } | Breach::Unanswered { flips, .. } => flips.clone(),
            Breach::WholeRun => course.last_flips(trace.stop),
        });
        let mut roots = Vec::from_iter(self.flips.iter().flat_map(|&flip| course.flips[flip].causes.clone()));
        if let Topic::Observed(all) = topic {
            roots.extend(all.atoms.iter().flat_map(|named| causes.of_atom(system, &named.atom)));
            let stuck = system.concepts().filter(|&who| *ending == Ending::Finished && system.waits(who));
            roots.extend(stuck.flat_map(|who| causes.of_work(system, who)));
        }
        let last_instant = Point { time: trace.stop.time, ..Point::default() };
        let endless = trace.loop_from.or(matches!(ending, Ending::Diverged(_)).then_some(last_instant));
        // What fails to happen rests on nothing, so what is done in its place is told.
        let mut meanwhile = Vec::new();
        match (topic, breach, ending) {
            (_, Breach::At { .. }, _) => {}
            (_, Breach::Unanswered { since, awaited, late, .. }, _) => {
                let (able, to) = (self.able_to_bring(awaited, system), late.unwrap_or(trace.stop));
                meanwhile = self.progress_between(*since, to, |who| able.contains(&who));
                if let Some(from) =
                    endless.filter(|&from| meanwhile.iter().all(|&it| causes.deeds[it].point <= from))
                {
                    meanwhile.extend(self.progress_between(from, to, |_| true));
                }
            }
            (Topic::Slots(names), ..) => {
                roots.extend(causes.of_slots(system, names));
                if roots.is_empty() {
                    roots = self.progress_between(last_instant, trace.stop, |_| true);
                }
                // A draw that fails leaves no change to be found by.
                let made = choices.made.iter().enumerate();
                let last = made
                    .filter(|(_, it)| it.time == trace.stop.time && !matches!(it.asked, Asked::Turn { .. }));
                self.told_choices.extend(last.map(|(index, _)| (index, None)));
            }
            (Topic::Problem, _, Ending::Error(error)) => {
                roots.extend(
                    choices.turn.into_iter().flat_map(|who| causes.of_error(system, who, error.span())),
                );
            }
            (Topic::Property(all, index), ..)
                if matches!(all.properties[index].claim, Claim::DeadlockFree) =>
            {
                let stuck = system.concepts().filter(|&who| system.waits(who));
                roots.extend(stuck.flat_map(|who| causes.of_work(system, who)));
            }
            _ => match endless {
                Some(from) => roots.extend(self.progress_between(from, trace.stop, |_| true)),
                None if roots.is_empty() => {
                    meanwhile = self.progress_between(Point::default(), trace.stop, |_| true)
                }
                None => {}
            },
        }
        let mut open = [roots.clone(), self.decisive_choices()].concat();
        while let Some(deed) = open.pop() {
            if !std::mem::replace(&mut self.is_told[deed], true) {
                open.extend(&causes.deeds[deed].needs);
            }
        }
        meanwhile.into_iter().for_each(|deed| self.is_told[deed] = true);
        roots.retain(|&root| causes.deeds[root].slot.is_some());
        self.fold(&roots, trace.loop_from);
        self.add_luck();
    }

    /// Those whose work the atoms read, and those with a frame that concludes what they read.
    fn able_to_bring(&self, response: &Formula, system: &System) -> BTreeSet<ConceptId> {
        let (model, mut able, mut attributes) = (system.model(), BTreeSet::new(), BTreeSet::new());
        for atom in response.atoms().into_iter().map(|atom| self.course.properties.atom(atom)) {
            let reads = atom.reads();
            able.extend(reads.work.iter().chain(reads.beliefs.iter().map(|(who, _)| who)).flatten());
            for slot in atom.tests().flat_map(|it| it.slots()) {
                able.extend(slot.subject.concept());
                attributes.insert(slot.attribute);
            }
        }
        let concludes = |frame: FrameKey| {
            model.frames[frame].concludes().any(|it| attributes.contains(&it.target.attribute))
        };
        let mut known = FxHashMap::default();
        able.extend(system.concepts().filter(|&who| {
            let behaviour = system.behaviour(who);
            behaviour.is_some_and(|it| {
                *known.entry(it).or_insert_with(|| model.frames_within(it).into_iter().any(concludes))
            })
        }));
        able.extend(self.verdicts.better.keys().map(|&index| self.choices.made[index].who));
        able
    }

    /// The progress of frames, and their messages.
    fn progress_between(&self, from: Point, to: Point, is_wanted: impl Fn(ConceptId) -> bool) -> Vec<DeedId> {
        let Causes { deeds, episodes, .. } = self.causes;
        let is_kept = |&deed: &DeedId| {
            let deed = &deeds[deed];
            deed.change.is_none()
                && from < deed.point
                && deed.point <= to
                && deed.episode.is_some_and(|it| is_wanted(episodes[it].who))
        };
        (0..deeds.len()).filter(is_kept).collect()
    }

    /// Has them told, and gives what their performers were then doing.
    fn decisive_choices(&mut self) -> Vec<DeedId> {
        let (made, mut alike) = (&self.choices.made, BTreeMap::<Subject, Vec<usize>>::new());
        for index in BTreeSet::from_iter(self.verdicts.better.keys().copied()) {
            alike.entry(made[index].subject).or_default().push(index);
        }
        for indexes in alike.values() {
            match indexes[..] {
                [first, .., last] if indexes.len() > MOST_CHOICES => {
                    self.told_choices
                        .insert(first, Some(Fold { count: indexes.len() - 1, until: made[last].time }));
                }
                _ => self.told_choices.extend(indexes.iter().map(|&index| (index, None))),
            }
        }
        let mut deeds = Vec::new();
        for choice in self.told_choices.keys().map(|&index| &made[index]) {
            let rule = self.causes.rules.get(choice.step as usize - 1);
            deeds.extend(rule.filter(|&&(actor, _)| actor == choice.who).and_then(|&(_, progress)| progress));
            deeds.extend(self.drawn_by(choice.step, &choice.asked));
        }
        deeds
    }

    /// The changes that a draw brought about.
    fn drawn_by(&self, step: u64, asked: &Asked) -> Vec<DeedId> {
        let (deeds, &Asked::Draw { slot, kind, .. }) = (&self.causes.deeds, asked) else { return Vec::new() };
        let first = deeds.partition_point(|deed| deed.point.rules < step);
        let in_rule = (first..deeds.len()).take_while(|&deed| deeds[deed].point.rules == step);
        let is_a_hosts = matches!(kind, brahms_semantics::DrawKind::Host(_));
        in_rule.filter(|&deed| is_a_hosts || deeds[deed].slot == Some(slot)).collect()
    }

    /// A change that is told came by luck whether or not the failure needed that.
    fn add_luck(&mut self) {
        for (index, choice) in self.choices.made.iter().enumerate() {
            let is_told =
                self.drawn_by(choice.step, &choice.asked).into_iter().any(|deed| self.is_told[deed]);
            if is_told && !self.verdicts.better.contains_key(&index) {
                self.told_choices.insert(index, None);
            }
        }
    }

    /// Of the runs in a fold, only the changes that something outside it reads are still told.
    fn fold(&mut self, roots: &[DeedId], loop_from: Option<Point>) {
        let Causes { deeds, episodes, .. } = self.causes;
        let frame_of = |episode: EpisodeId| (episodes[episode].who, episodes[episode].frame);
        let mut runs: FxHashMap<_, Vec<EpisodeId>> = FxHashMap::default();
        for episode in (0..episodes.len()).filter(|&it| self.is_told[episodes[it].first]) {
            let is_in_loop = loop_from.is_some_and(|from| deeds[episodes[episode].first].point > from);
            runs.entry((frame_of(episode), is_in_loop)).or_default().push(episode);
        }
        let mut is_folded = vec![false; episodes.len()];
        for runs in runs.values().filter(|runs| runs.len() > MOST_RUNS) {
            let middle = &runs[1..runs.len() - 1];
            middle.iter().for_each(|&episode| is_folded[episode] = true);
            let until = deeds[episodes[middle[middle.len() - 1]].first].point.time;
            self.folds.insert(episodes[middle[0]].first, Fold { count: middle.len(), until });
        }
        let is_hidden = |deed: DeedId| deeds[deed].episode.is_some_and(|episode| is_folded[episode]);
        let mut open = roots.to_vec();
        for (id, deed) in deeds.iter().enumerate().filter(|&(id, _)| self.is_told[id] && !is_hidden(id)) {
            let is_outside = |&&need: &&DeedId| {
                deeds[need].slot.is_some()
                    && deeds[need].episode.map(frame_of) != deeds[id].episode.map(frame_of)
            };
            open.extend(deed.needs.iter().filter(is_outside).filter(|&&need| self.is_told[need]));
        }
        (0..deeds.len()).filter(|&deed| is_hidden(deed)).for_each(|deed| self.is_told[deed] = false);
        while let Some(deed) = open.pop() {
            // A belief that was heard is told by its message.
            if !std::mem::replace(&mut self.is_told[deed], true) {
                let is_message = |&&need: &&DeedId| {
                    (deeds[need].point, deeds[need].slot) == (deeds[deed].point, deeds[deed].slot)
                };
                open.extend(deeds[deed].needs.iter().filter(is_message));
            }
        }
    }
}
