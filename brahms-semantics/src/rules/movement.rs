//! Moving, carrying and gesturing.

use std::collections::BTreeSet;

use brahms_model::ir::{ActivityKind, AttributeId, ConceptId, ConceptKind, Key, Model, Slot, Value};

use super::Turn;
use super::fields::Places;
use crate::error::Result;
use crate::event::{Cause, Phase};
use crate::state::{Holder, Level, Progress, Region, System};

impl Turn<'_, '_> {
    /// Moves something, and then all that it contains, breadth first.
    pub(super) fn relocate(
        &mut self,
        mover: ConceptId,
        area: ConceptId,
        departure: &Places,
        arrival: &Places,
        cause: Cause,
    ) -> Result<()> {
        let mut movers = vec![mover];
        let mut listed = BTreeSet::from([mover]);
        let mut next = 0;
        while let Some(&mover) = movers.get(next) {
            next += 1;
            for watcher in departure.agents(self.system, self.system.location(mover), mover, true) {
                self.write_belief(watcher, Slot::location(mover), None, cause);
            }
            self.arrive(mover, area, arrival, cause)?;
            for (slot, truth) in self.system.scan(Holder::Facts, Region::whole(mover, AttributeId::CONTAINS))
            {
                if let (Key::Concept(item), Value::Boolean(true)) = (slot.key, truth)
                    && self.system.is_present(item)
                    && listed.insert(item)
                {
                    movers.push(item);
                }
            }
        }
        Ok(())
    }

    /// All of a move that follows the departure.
    pub(super) fn arrive(
        &mut self,
        mover: ConceptId,
        area: ConceptId,
        arrival: &Places,
        cause: Cause,
    ) -> Result<()> {
        let (slot, place) = (Slot::location(mover), Some(Value::Concept(area)));
        self.write_fact(slot, place, cause)?;
        if self.system.has_beliefs(mover) {
            self.write_belief(mover, slot, place, cause);
        }
        for watcher in arrival.agents(self.system, Some(area), mover, true) {
            self.write_belief(watcher, slot, place, cause);
        }
        if self.system.kind(mover) == ConceptKind::Agent {
            self.look_around(mover, area, cause);
        }
        if self.system.takes_turns(mover) {
            let (model, mut undone) = (self.model(), Vec::new());
            undo_moves(model, self.system.work_of_mut(mover), 0, &mut undone);
            undone
                .iter()
                .for_each(|(progress, depth)| self.tell_activity(mover, progress, *depth, Phase::Abort));
        }
        Ok(())
    }

    fn look_around(&mut self, agent: ConceptId, area: ConceptId, cause: Cause) {
        let place = Value::Concept(area);
        let mut there = self.system.residents(&BTreeSet::from([area]), Some(agent));
        there.retain(|&other| self.system.kind(other).is_performer());
        let believed = self.system.scan(Holder::Beliefs(agent), Region::named(AttributeId::LOCATION));
        let gone =
            believed.filter(|(slot, value)| *value == place && there.binary_search(&slot.subject).is_err());
        for slot in gone.map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.write_belief(agent, slot, None, cause);
        }
        for other in there {
            self.write_belief(agent, Slot::location(other), Some(place), cause);
        }
    }

    pub(super) fn get(&mut self, holder: ConceptId, item: ConceptId, cause: Cause) -> Result<()> {
        if !self.system.is_present(item) || !self.system.is_present(holder) {
            return Ok(());
        }
        let earlier = self.system.holders(item);
        self.set_contains(holder, item, true, cause)?;
        for other in earlier.into_iter().filter(|&other| other != holder) {
            self.write_fact(
                Slot::pair(other, AttributeId::CONTAINS, item),
                Some(Value::Boolean(false)),
                cause,
            )?;
        }
        match self.system.location(holder) {
            Some(area) => self.relocate(item, area, &Places::DEFAULT, &Places::DEFAULT, cause),
            None => Ok(()),
        }
    }

    pub(super) fn put(
        &mut self,
        item: ConceptId,
        destination: Option<ConceptId>,
        cause: Cause,
    ) -> Result<()> {
        let held = self.system.read(Holder::Facts, Slot::pair(self.who, AttributeId::CONTAINS, item));
        if held != Some(Value::Boolean(true)) {
            return Ok(());
        }
        self.set_contains(self.who, item, false, cause)?;
        match destination {
            Some(area) if self.system.kind(area) == ConceptKind::Area => {
                self.relocate(item, area, &Places::DEFAULT, &Places::DEFAULT, cause)
            }
            Some(holder) => self.get(holder, item, cause),
            None => Ok(()),
        }
    }

    fn set_contains(&mut self, holder: ConceptId, item: ConceptId, truth: bool, cause: Cause) -> Result<()> {
        let (slot, value) = (Slot::pair(holder, AttributeId::CONTAINS, item), Some(Value::Boolean(truth)));
        self.write_fact(slot, value, cause)?;
        self.write_belief(holder, slot, value, cause);
        Ok(())
    }

    /// Sets the fact, and the belief of each agent in the performer's area, itself included.
    pub(super) fn gesture(&mut self, gesture: Value, cause: Cause) -> Result<()> {
        let slot = Slot::plain(self.who, AttributeId::GESTURE);
        self.write_fact(slot, Some(gesture), cause)?;
        for other in self.system.agents_in(&self.system.location(self.who).into_iter().collect(), None) {
            self.write_belief(other, slot, Some(gesture), cause);
        }
        Ok(())
    }
}

impl System<'_> {
    /// The area that a concept's location fact gives.
    pub fn location(&self, concept: ConceptId) -> Option<ConceptId> {
        match self.read(Holder::Facts, Slot::location(concept))? {
            Value::Concept(area) => Some(area),
            _ => None,
        }
    }
}

/// Makes each move that is set aside count as not begun.
fn undo_moves(model: &Model, level: &mut Level, depth: usize, undone: &mut Vec<(Progress, usize)>) {
    for workframe in &mut level.set_aside {
        let is_move = |progress: &mut Progress| {
            matches!(model.activities[progress.activity].kind, ActivityKind::Move { .. })
        };
        undone.extend(workframe.progress.take_if(is_move).map(|progress| (progress, depth)));
    }
    for workframe in level.current.iter_mut().chain(&mut level.set_aside) {
        if let Some(inner) = workframe.progress.as_mut().and_then(|progress| progress.inner.as_mut()) {
            undo_moves(model, inner, depth + 1, undone);
        }
    }
}
