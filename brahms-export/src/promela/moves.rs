//! Routes, moves, and carrying things.

use std::collections::BTreeSet;

use brahms_model::ir::{ActivityKind, Areas, AttributeId, ConceptId, ConceptKind, Key, Slot};
use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};

use super::code::{Code, Tag};
use super::evaluate::Scope;
use super::instances::{Level, Status, calls};
use super::term::Term;
use super::translator::Translator;
use super::variables::Store;

/// Some areas, and whether those inside them count.
#[derive(Clone)]
pub struct Region {
    pub areas: Vec<Term>,
    pub sub_areas: Code,
}

impl Region {
    fn with(&self, area: &Term) -> Self {
        Self { areas: self.areas.iter().chain([area]).cloned().collect(), ..self.clone() }
    }

    /// The watchers of a thing that is got or put.
    fn defaults() -> [Self; 2] {
        [(); 2].map(|()| Self { areas: Vec::new(), sub_areas: Code::truth(true) })
    }
}

impl Translator<'_> {
    pub fn region(&mut self, scope: &Scope, areas: &Areas) -> Region {
        let sub_areas = self.value(scope, &areas.sub_areas).has(Tag::True);
        Region { areas: areas.areas.iter().map(|area| self.value(scope, area)).collect(), sub_areas }
    }

    pub fn location(&self, concept: ConceptId) -> Term {
        self.read(Store::Facts, Slot::location(concept))
    }

    pub fn agents(&self) -> Vec<ConceptId> {
        self.model.performers().filter(|&id| self.model.concept(id).kind == ConceptKind::Agent).collect()
    }

    pub fn other_agents(&self, except: ConceptId) -> Vec<ConceptId> {
        self.agents().into_iter().filter(|&agent| agent != except).collect()
    }

    pub fn is_in(&self, concept: ConceptId, region: &Region) -> Code {
        let location = self.location(concept);
        let directly = Code::any(region.areas.iter().map(|area| location.is_concept() & location.same(area)));
        let inside = location.concepts().into_iter().map(|(is_there, part)| {
            let wholes =
                std::iter::successors(Some(part), |&area| self.model.concept(area).part_of.first().copied())
                    .skip(1);
            is_there
                & Code::any(
                    wholes
                        .flat_map(|whole| region.areas.iter().map(move |area| area.has(Tag::Concept(whole)))),
                )
        });
        directly | (&region.sub_areas & Code::any(inside))
    }

    /// The length of the shortest route from where a performer is; 0 if there is none.
    pub fn route(&mut self, performer: ConceptId, goal: &Term) -> Term {
        let paths =
            self.model.paths.iter().map(|path| (path.areas[0].0, path.areas[1].0, u128::from(path.distance)));
        let paths = UnGraph::<(), u128>::from_edges(paths);
        let (origins, mut by_goal) = (self.location(performer).concepts(), Vec::new());
        for (is_goal, to) in goal.concepts().into_iter().filter(|(_, to)| to.index() < paths.node_count()) {
            if !self.afford(origins.len()) {
                break;
            }
            let (lengths, mut by_origin) =
                (dijkstra(&paths, to.0.into(), None, |path| *path.weight()), Vec::new());
            for (is_there, from) in &origins {
                if let Some(&seconds) =
                    lengths.get(&NodeIndex::new(from.index())).filter(|&&seconds| seconds > 0)
                {
                    let seconds = self.seconds(seconds.try_into().unwrap_or(u64::MAX));
                    by_origin.push((is_there.clone(), Term::integer(seconds)));
                }
            }
            by_goal.push((is_goal, self.one_of(&by_origin, Term::integer(0))));
        }
        self.one_of(&by_goal, Term::integer(0))
    }

    /// Moves something and all that it contains. They all end in one area, so their order makes no difference.
    pub fn relocate(&mut self, mover: ConceptId, goal: &Term, regions: &[Region; 2]) {
        let goal = goal.given(
            |tag| matches!(tag, Tag::Concept(area) if self.model.concept(area).kind == ConceptKind::Area),
        );
        if goal.domain.tags.is_empty() {
            return;
        }
        self.move_one(mover, &goal, regions);
        for (carried, item) in self.find_carried(mover) {
            self.when(&carried, |this| {
                this.set_flag(&carried, false);
                this.move_one(item, &goal, regions);
            });
        }
    }

    /// Sets a flag for each thing that the holder contains, at any depth.
    fn find_carried(&mut self, holder: ConceptId) -> Vec<(Code, ConceptId)> {
        let (mut reached, mut pairs, mut next) = (vec![holder], Vec::new(), 0);
        while let Some(&outer) = reached.get(next) {
            next += 1;
            for slot in self.slots_about(Store::Facts, outer, AttributeId::CONTAINS) {
                let held = self.read(Store::Facts, slot).has(Tag::True);
                if let Key::Concept(item) = slot.key
                    && item != holder
                    && item != outer
                    && !held.is_false()
                {
                    pairs.push((outer, item, held));
                    reached.extend((!reached.contains(&item)).then_some(item));
                }
            }
        }
        let flag = |this: &mut Self, item: ConceptId| {
            this.flag(format!("carried {item:?}"), &format!("carried_{}", this.model.concept(item).name))
        };
        let inner_holders: BTreeSet<_> =
            pairs.iter().map(|pair| pair.0).filter(|&outer| outer != holder).collect();
        for round in 0..inner_holders.len().max(1) {
            for (outer, item, held) in pairs.iter().filter(|pair| round == 0 || pair.0 != holder) {
                let (outer, item) = (
                    if *outer == holder { Code::truth(true) } else { flag(self, *outer) },
                    flag(self, *item),
                );
                self.when(&(outer & held), |this| this.set_flag(&item, true));
            }
        }
        reached[1..].iter().map(|&item| (flag(self, item), item)).collect()
    }

    fn move_one(&mut self, mover: ConceptId, goal: &Term, [departure, arrival]: &[Region; 2]) {
        let (slot, concept) = (Slot::location(mover), self.model.concept(mover));
        self.note(format!("{} moves", concept.name));
        let departure = departure.with(&self.location(mover));
        for watcher in self.other_agents(mover) {
            self.when(&self.is_in(watcher, &departure), |this| {
                this.write(Store::Beliefs(watcher), slot, &Term::absent())
            });
        }
        self.store(Store::Facts, slot, goal);
        if concept.kind.is_performer() {
            self.write(Store::Beliefs(mover), slot, goal);
        }
        for watcher in self.other_agents(mover) {
            self.when(&self.is_in(watcher, &arrival.with(goal)), |this| {
                this.write(Store::Beliefs(watcher), slot, goal)
            });
        }
        if concept.kind == ConceptKind::Agent {
            self.look_around(mover, goal);
        }
        self.undo_moves(mover);
    }

    fn look_around(&mut self, agent: ConceptId, area: &Term) {
        let beliefs = Store::Beliefs(agent);
        let located = self
            .slots(Store::Facts)
            .chain(self.slots(beliefs))
            .filter(|slot| slot.attribute == AttributeId::LOCATION);
        for slot in located.filter(|slot| slot.subject != agent).collect::<BTreeSet<_>>() {
            let is_there = Code::truth(self.model.concept(slot.subject).kind.is_performer())
                & self.read(Store::Facts, slot).same(area);
            let seems_there = self.read(beliefs, slot).same(area);
            self.branch(
                &is_there,
                |this| this.write(beliefs, slot, area),
                |this| this.when(&seems_there, |this| this.write(beliefs, slot, &Term::absent())),
            );
        }
    }

    /// The mover's moves that are set aside count as not begun.
    fn undo_moves(&mut self, mover: ConceptId) {
        let performers = self.performers.clone();
        for instance in Level::of(&performers, mover).into_iter().flat_map(Level::all_work) {
            let moves = calls(&self.model.frames[instance.frame]).filter(|(_, call)| {
                matches!(self.model.activities[call.activity].kind, ActivityKind::Move { .. })
            });
            let set_aside = !instance.is(Status::Current) & &instance.progress().begun;
            self.when(&(set_aside & Code::any(moves.map(|(step, _)| instance.at(step)))), |this| {
                this.clear_activity(instance)
            });
        }
    }

    pub fn get(&mut self, holder: ConceptId, item: ConceptId) {
        self.set_contains(holder, item, Tag::True);
        let pairs = self
            .slots(Store::Facts)
            .filter(|slot| *slot == Slot::pair(slot.subject, AttributeId::CONTAINS, item));
        for slot in pairs.filter(|slot| slot.subject != holder).collect::<Vec<_>>() {
            self.when(&self.read(Store::Facts, slot).has(Tag::True), |this| {
                this.store(Store::Facts, slot, &Term::of(Tag::False))
            });
        }
        let here = self.location(holder);
        self.when(&here.is_concept(), |this| this.relocate(item, &here, &Region::defaults()));
    }

    pub fn put(&mut self, holder: ConceptId, item: ConceptId, destination: &Term) {
        let held = self.read(Store::Facts, Slot::pair(holder, AttributeId::CONTAINS, item)).has(Tag::True);
        self.when(&held, |this| {
            this.set_contains(holder, item, Tag::False);
            for (is_it, taker) in destination.concepts() {
                this.when(&is_it, |this| match this.model.concept(taker).kind {
                    ConceptKind::Area => this.relocate(item, &Term::concept(taker), &Region::defaults()),
                    _ => this.get(taker, item),
                });
            }
        });
    }

    fn set_contains(&mut self, holder: ConceptId, item: ConceptId, truth: Tag) {
        for store in [Store::Facts, Store::Beliefs(holder)] {
            self.store(store, Slot::pair(holder, AttributeId::CONTAINS, item), &Term::of(truth));
        }
    }
}
