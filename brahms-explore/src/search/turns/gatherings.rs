//! Gatherings: moves that end together in one area.
//!
//! Who sees whom arrive depends on their order, but in the end each agent believes that all the others are there.
//! So if that is all that they have in common, one order stands for all.

use brahms_model::ir::{ActivityKind, AttributeId, ConceptId, Model, Slot, Step, Value};
use brahms_semantics::{Enumerator, Holder, Progress, Region, RoundKind, Workframe};

use super::Turns;
use super::visibility::order_shows;
use crate::search::packing::bits::Bits;
use crate::search::packing::machine::Footprint;
use crate::search::packing::masks::Mask;
use crate::search::shared::Halt;

impl<B: Bits> Turns<'_, '_, B> {
    /// Of the finish turns of these actors.
    pub fn is_gathering(&mut self, actors: &B::Actors, state: &B) -> Result<bool, Halt> {
        let mut arrivals = Vec::new();
        for actor in actors.ones() {
            let Some((area, footprint)) = self.arrival(actor, state)? else { return Ok(false) };
            arrivals.push((area, footprint, self.turn(actor, RoundKind::Finish, state)?));
        }
        let cells = &self.machine.cells;
        let mut sightings = B::Mask::empty();
        for (one, other) in actors.ones().flat_map(|one| actors.ones().map(move |other| (one, other))) {
            let [believer, mover] = [one, other].map(|it| cells.actors[it].who);
            let cell = cells.slots.get(&(Holder::Beliefs(believer), Slot::location(mover)));
            cell.filter(|_| one != other).into_iter().for_each(|&it| cells.cells[it].add_to(&mut sightings));
        }
        if cells.watched.iter().any(|reads| sightings.meets_row(reads))
            || arrivals.iter().any(|it| it.0 != arrivals[0].0 || it.1.reads.overlaps(&sightings))
        {
            return Ok(false);
        }
        arrivals.iter_mut().for_each(|it| it.1.writes = it.1.writes.and_with(|index| !sightings.word(index)));
        Ok(arrivals.iter().enumerate().all(|(index, (_, own, id))| {
            let shows = |other: u32| order_shows(&self.fragments[other].shifts, &self.fragments[*id].shifts);
            !arrivals[..index].iter().any(|(_, other, id)| own.conflicts_with(other) || shows(*id))
        }))
    }

    /// If the actor's finish turn is sure to move it, and nothing else: where to, and its footprint, with no read of who is where.
    fn arrival(&mut self, actor: usize, state: &B) -> Result<Option<(ConceptId, Footprint<B>)>, Halt> {
        let id = self.turn(actor, RoundKind::Finish, state)?;
        let (fragment, mut footprint) = (&self.fragments[id], Footprint::default());
        let (who, machine) = (self.machine.cells.actors[actor].who, &mut self.machine);
        machine.restore(state);
        let system = &machine.system;
        let is_move = system.innermost_workframe(who).is_some_and(|it| ends_with_a_move(system.model(), it));
        let load = Region::whole(who, AttributeId::CONTAINS);
        let is_laden = system.scan(Holder::Facts, load).any(|(_, truth)| truth == Value::Boolean(true));
        machine.system.take_accesses(&mut Vec::new());
        let place = machine.cells.slots.get(&(Holder::Facts, Slot::location(who)));
        let mut moved = B::Mask::empty();
        place.into_iter().for_each(|&cell| machine.cells.cells[cell].add_to(&mut moved));
        let is_sure = !(fragment.has_chance || fragment.has_free_choice || fragment.may_not_end);
        if !(is_move && is_sure && fragment.writes.overlaps(&moved)) || is_laden {
            return Ok(None);
        }
        machine.unseen = Some(who);
        let fired = machine.fire(
            &Mask::empty(),
            actor,
            RoundKind::Finish,
            &mut Enumerator::default(),
            &mut footprint,
        );
        machine.unseen = None;
        fired?;
        Ok(match machine.system.peek(Holder::Facts, Slot::location(who)) {
            Some(Value::Concept(area)) => Some((area, footprint)),
            _ => None,
        })
    }
}

/// Whether it is in a move, and the steps that its finish turn goes on to say nothing more of where anything is.
fn ends_with_a_move(model: &Model, workframe: &Workframe) -> bool {
    let is_move = |it: &Progress| {
        it.marks.is_none() && matches!(model.activities[it.activity].kind, ActivityKind::Move { .. })
    };
    let later = model.frames[workframe.instance.frame].body.iter().skip(workframe.step as usize + 1);
    let mut steps = later.take_while(|step| !matches!(step, Step::Call(_)));
    workframe.progress.as_ref().is_some_and(is_move)
        && steps
            .all(|step| matches!(step, Step::Conclude(it) if it.target.attribute != AttributeId::LOCATION))
}
