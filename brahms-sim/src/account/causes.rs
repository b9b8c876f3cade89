//! What each event of a run rests on: provenance, with the frames and messages between its changes.

use brahms_model::ir::{Atom, AttributeId, ConceptId, FrameKey, Slot, SlotRef, Test};
use brahms_model::program::Program;
use brahms_semantics::{Cause, Event, Holder, Instance, Phase, Scope, System};
use brahms_syntax::Span;
use rustc_hash::FxHashMap;

use crate::provenance::{ChangeId, Provenance};
use crate::trace::Point;

/// Counts the events of a run.
pub(super) type DeedId = usize;
pub(super) type EpisodeId = usize;

/// A value that is concluded from itself again and again would otherwise rest on ever more.
const MOST_RENEWED: usize = 32;

pub(super) struct Deed {
    pub point: Point,
    /// The run of a frame that it is part of.
    pub episode: Option<EpisodeId>,
    pub needs: Vec<DeedId>,
    /// The slot that it changes or tells of. With none, it is about the progress of its frame.
    pub slot: Option<Slot>,
    /// The change that it is, if it is one.
    pub change: Option<ChangeId>,
}

/// One run of a frame.
pub(super) struct Episode {
    pub who: ConceptId,
    pub frame: FrameKey,
    pub first: DeedId,
    /// The latest deed in its progress. Each of those needs the one before.
    latest: DeedId,
}

pub(super) struct Causes<'p> {
    pub deeds: Vec<Deed>,
    pub episodes: Vec<Episode>,
    /// For each rule, from the first: who fired it, and how far that performer's work had then come.
    pub rules: Vec<(ConceptId, Option<DeedId>)>,
    provenance: Provenance<'p>,
    writes: FxHashMap<(Holder, AttributeId), FxHashMap<Slot, DeedId>>,
    /// For a slot that has been concluded since it last changed, what that conclude read.
    renewals: FxHashMap<(Holder, Slot), Vec<DeedId>>,
    workers: FxHashMap<ConceptId, Worker>,
    creation: Option<DeedId>,
}

#[derive(Default)]
struct Worker {
    /// From the outermost in. One that has ended stays until another takes its place.
    workframes: Vec<EpisodeId>,
    by_instance: FxHashMap<Instance, EpisodeId>,
    by_frame: FxHashMap<FrameKey, EpisodeId>,
    /// The one whose activity last began or ended.
    acting: Option<EpisodeId>,
    /// The latest deed in the progress of any workframe, and of any frame.
    work: Option<DeedId>,
    progress: Option<DeedId>,
    /// A suspension, until the workframe that it makes way for has started.
    giving_way: Option<DeedId>,
    creation: Option<DeedId>,
}

impl<'p> Causes<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (deeds, episodes, rules, writes, renewals, workers, creation) = Default::default();
        let provenance = Provenance::new(System::new(program));
        Self { deeds, episodes, rules, provenance, writes, renewals, workers, creation }
    }

    pub fn record(&mut self, system: &System, point: Point, events: &[Event]) {
        let numbered = || (self.deeds.len()..).zip(events);
        let detection = numbered().find(|it| matches!(it.1, Event::Detect { .. })).map(|it| it.0);
        let messages = FxHashMap::from_iter(numbered().filter_map(|(deed, event)| match *event {
            Event::Message { to, slot, .. } => Some(((to, slot), deed)),
            _ => None,
        }));
        for event in events {
            let change = self.provenance.record(point.time, event);
            let mut deed = Deed { point, episode: None, needs: Vec::new(), slot: None, change };
            match *event {
                Event::Fact { who, slot, cause, .. } | Event::Belief { who, slot, cause, .. } => {
                    let change = change.expect("a store has changed");
                    self.change(&mut deed, change, who, cause);
                    if let Cause::Message { .. } = cause {
                        deed.needs.extend(messages.get(&(who, slot)));
                    }
                }
                Event::Message { by, from, slot, .. } => {
                    deed.slot = Some(slot);
                    deed.needs.extend(self.write_to(Holder::Beliefs(from), slot));
                    let acting = self.worker(by).acting;
                    self.join(&mut deed, acting);
                }
                Event::Detect { who, detectable } => {
                    let read = system.model().detectables[detectable].pattern.slots();
                    deed.needs.extend(self.latest_writes(Holder::Beliefs(who), read));
                    let watching = self.worker(who).workframes.last().copied();
                    self.join(&mut deed, watching);
                }
                Event::Created { who, concept } | Event::Deleted { who, concept } => {
                    let acting = self.worker(who).workframes.last().copied();
                    self.join(&mut deed, acting);
                    self.creation = Some(self.deeds.len());
                    self.worker(concept).creation = self.creation;
                }
                Event::Workframe { .. } | Event::Activity { .. } | Event::Thoughtframe { .. } => {
                    deed.needs.extend(detection);
                    self.progress(&mut deed, event);
                }
                Event::Served(ref served) => {
                    deed.needs.extend(self.behind(self.provenance.behind_call(served.who)));
                    let (id, worker) = (self.deeds.len(), self.worker(served.who));
                    let episode = worker.by_frame.get(&served.instance.frame).copied();
                    // Its workframe goes by its new bindings from now on.
                    worker.by_instance.extend(episode.map(|episode| (served.instance.clone(), episode)));
                    worker.acting = episode;
                    self.join(&mut deed, episode);
                    episode.into_iter().for_each(|episode| self.episodes[episode].latest = id);
                }
                Event::Notice { .. } | Event::Print { .. } | Event::Warning { .. } => {}
            }
            self.deeds.push(deed);
        }
        for event in events {
            if let Event::Thoughtframe { who, instance }
            | Event::Workframe { who, instance, phase: Phase::End, .. } = event
            {
                self.renew(system, *who, instance);
            }
        }
    }

    pub fn after_rule(&mut self, actor: ConceptId) {
        let progress = self.worker(actor).progress;
        self.rules.push((actor, progress));
    }

    fn change(&mut self, deed: &mut Deed, id: ChangeId, who: ConceptId, cause: Cause) {
        let change = &self.provenance.changes()[id];
        deed.slot = Some(change.slot);
        deed.needs.extend(self.behind(&change.inputs));
        self.writes
            .entry((change.holder, change.slot.attribute))
            .or_default()
            .insert(change.slot, self.deeds.len());
        self.renewals.remove(&(change.holder, change.slot));
        let episode = match cause {
            Cause::Conclude(frame, _) | Cause::Delete(frame, _) => {
                self.worker(who).by_frame.get(&frame).copied()
            }
            Cause::Message { from: by, .. } | Cause::Activity { by, .. } => self.worker(by).acting,
            Cause::Notice(_) => self.worker(who).workframes.last().copied(),
        };
        self.join(deed, episode);
    }

    fn progress(&mut self, deed: &mut Deed, event: &Event) {
        let id = self.deeds.len();
        let (who, episode) = match *event {
            Event::Thoughtframe { who, ref instance } => (who, Some(self.begin(deed, who, instance.frame))),
            Event::Workframe { who, ref instance, depth, phase } => {
                let episode = match phase {
                    Phase::Start => Some(self.begin(deed, who, instance.frame)),
                    _ => self.worker(who).by_instance.get(instance).copied(),
                };
                let worker = self.workers.entry(who).or_default();
                if let (Phase::Start | Phase::Resume, Some(episode)) = (phase, episode) {
                    worker.workframes.truncate(depth);
                    deed.needs.extend(worker.workframes.last().map(|&outer| self.episodes[outer].latest));
                    worker.workframes.push(episode);
                    worker.by_instance.insert(instance.clone(), episode);
                    worker.by_frame.insert(instance.frame, episode);
                    if let Some(suspension) = worker.giving_way.take() {
                        self.deeds[suspension].needs.push(id);
                    }
                } else if phase == Phase::Suspend {
                    worker.giving_way = Some(id);
                }
                worker.work = Some(id);
                (who, episode)
            }
            Event::Activity { who, depth, .. } => {
                let worker = self.worker(who);
                (worker.acting, worker.work) = (worker.workframes.get(depth).copied(), Some(id));
                (who, worker.acting)
            }
            _ => return,
        };
        self.join(deed, episode);
        episode.into_iter().for_each(|episode| self.episodes[episode].latest = id);
        self.worker(who).progress = Some(id);
    }

    fn begin(&mut self, deed: &mut Deed, who: ConceptId, frame: FrameKey) -> EpisodeId {
        let (first, episode) = (self.deeds.len(), self.episodes.len());
        deed.needs.extend(self.behind(self.provenance.guard_of(who, frame)));
        deed.needs.extend(self.worker(who).creation);
        self.worker(who).by_frame.insert(frame, episode);
        self.episodes.push(Episode { who, frame, first, latest: first });
        episode
    }

    /// The deeds behind some values that are read now.
    fn behind(&self, changes: &[ChangeId]) -> Vec<DeedId> {
        let changes = changes.iter().map(|&change| &self.provenance.changes()[change]);
        changes.flat_map(|change| self.read(change.holder, change.slot)).collect()
    }

    fn read(&self, holder: Holder, slot: Slot) -> impl Iterator<Item = DeedId> {
        let renewal = self.renewals.get(&(holder, slot)).into_iter().flatten().copied();
        self.write_to(holder, slot).into_iter().chain(renewal)
    }

    /// A conclude that changes nothing has no event, yet from then on the value rests on its inputs.
    fn renew(&mut self, system: &System, who: ConceptId, instance: &Instance) {
        let Some(&episode) = self.worker(who).by_frame.get(&instance.frame) else { return };
        let scope = Scope::of_instance(system, who, instance);
        for conclude in system.model().frames[instance.frame].concludes() {
            let Ok(Some(slot)) = scope.slot(&conclude.target) else { continue };
            let inputs = conclude.inputs().into_iter().filter_map(|input| scope.slot(input).ok()?);
            let mut deeds = Vec::from_iter(inputs.flat_map(|input| self.read(scope.store, input)));
            deeds.sort_unstable_by(|left, right| right.cmp(left));
            deeds.dedup();
            deeds.truncate(MOST_RENEWED);
            for (holder, certainty) in [
                (Holder::Beliefs(who), &conclude.belief_certainty),
                (Holder::Facts, &conclude.fact_certainty),
            ] {
                let is_unchanged =
                    self.write_to(holder, slot).is_none_or(|deed| deed < self.episodes[episode].first);
                if is_unchanged && certainty.number() == Some(100.0) {
                    self.renewals.insert((holder, slot), deeds.clone());
                }
            }
        }
    }

    fn join(&self, deed: &mut Deed, episode: Option<EpisodeId>) {
        deed.episode = episode;
        deed.needs.extend(episode.map(|episode| self.episodes[episode].latest));
    }

    fn worker(&mut self, who: ConceptId) -> &mut Worker {
        self.workers.entry(who).or_default()
    }

    /// The deeds that gave an atom what it now reads.
    pub fn of_atom(&self, system: &System, atom: &Atom) -> Vec<DeedId> {
        let reads = atom.reads();
        let facts = reads.facts.iter().map(|&test| (Some(Holder::Facts), test));
        let mut deeds = Vec::from_iter(self.creation.filter(|_| reads.population));
        for (holder, test) in
            facts.chain(reads.beliefs.iter().map(|&(who, test)| (who.map(Holder::Beliefs), test)))
        {
            match holder.filter(|_| !reads.population) {
                Some(holder) => deeds.extend(self.of_test(system, holder, test)),
                // A count may read the attribute of anyone.
                None => deeds.extend(self.writes.iter().flat_map(|(&(store, attribute), writes)| {
                    let is_read = holder.map_or(store != Holder::Facts, |holder| holder == store)
                        && test.slots().iter().any(|slot| slot.attribute == attribute);
                    writes.values().filter(move |_| is_read)
                })),
            }
        }
        let actor = self.rules.last().map(|&(actor, _)| actor);
        deeds.extend(reads.work.iter().filter_map(|who| self.workers.get(&who.or(actor)?)?.work));
        deeds
    }

    fn of_test(&self, system: &System, holder: Holder, test: &Test) -> Vec<DeedId> {
        let scope = Scope::new(system, holder.believer().unwrap_or(ConceptId(0)), holder);
        let deeds = |read: &SlotRef| match scope.slot(read) {
            Ok(Some(slot)) => Vec::from_iter(self.read(holder, slot)),
            _ => self.latest_writes(holder, vec![read]).collect(),
        };
        test.slots().into_iter().flat_map(deeds).collect()
    }

    /// How far a performer has come with each workframe that it has under way.
    pub fn of_work(&self, system: &System, who: ConceptId) -> Vec<DeedId> {
        let Some(worker) = self.workers.get(&who) else { return Vec::new() };
        let under_way = system.performer(who).work.active().flat_map(|level| level.under_way());
        under_way
            .filter_map(|it| Some(self.episodes[*worker.by_instance.get(&it.instance)?].latest))
            .collect()
    }

    /// That, and what the source at the place of an error read.
    pub fn of_error(&self, system: &System, who: ConceptId, place: Span) -> Vec<DeedId> {
        let is_there = |span: Span| span.contains(place);
        let mut read = Vec::new();
        for frame in system.model().frames.values() {
            read.extend(frame.guard.iter().filter(|it| is_there(it.span)).flat_map(|it| it.test.slots()));
            read.extend(frame.concludes().filter(|it| is_there(it.span)).flat_map(|it| it.inputs()));
            let calls = frame.calls().filter(|it| is_there(it.span));
            read.extend(calls.flat_map(|call| &call.arguments).flat_map(|argument| argument.slots()));
        }
        let holders = [Holder::Beliefs(who), Holder::Facts];
        let writes = holders.map(|holder| Vec::from_iter(self.latest_writes(holder, read.clone())));
        [self.of_work(system, who), writes.concat()].concat()
    }

    /// The latest change, in each store, to each slot that has one of these names.
    pub fn of_slots(&self, system: &System, names: &[String]) -> Vec<DeedId> {
        let writes = self.writes.values().flatten();
        writes.filter(|(slot, _)| names.contains(&system.slot_text(**slot))).map(|(_, &deed)| deed).collect()
    }

    fn write_to(&self, holder: Holder, slot: Slot) -> Option<DeedId> {
        self.writes.get(&(holder, slot.attribute))?.get(&slot).copied()
    }

    /// For each reference, the latest change to any slot of its attribute.
    fn latest_writes(&self, holder: Holder, read: Vec<&SlotRef>) -> impl Iterator<Item = DeedId> {
        read.into_iter()
            .filter_map(move |it| self.writes.get(&(holder, it.attribute))?.values().copied().max())
    }
}
