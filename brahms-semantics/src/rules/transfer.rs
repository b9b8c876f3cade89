//! Communicating and broadcasting.

use brahms_model::ir::{ActivityKey, ConceptId, ConceptKind, Direction, Expr, Slot, Topic, Transfer, Value};

use super::Turn;
use super::activities::Invocation;
use super::fields::Places;
use super::pattern::Matches;
use crate::error::Result;
use crate::event::{Cause, Event};
use crate::state::{Holder, Region};

impl Turn<'_, '_> {
    pub(super) fn communicate(
        &mut self,
        invocation: Invocation,
        with: &[ConceptId],
        about: &[Transfer],
    ) -> Result<()> {
        for &partner in with {
            if !self.system.is_present(partner) {
                continue;
            }
            for transfer in about {
                match transfer.direction {
                    Direction::Send => self.transfer(invocation, &transfer.topic, self.who, partner)?,
                    Direction::Receive => self.transfer(invocation, &transfer.topic, partner, self.who)?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn broadcast(
        &mut self,
        invocation: Invocation,
        to: &Places,
        about: &[Transfer],
    ) -> Result<()> {
        let (system, who) = (&*self.system, self.who);
        let hearers = match system.location(who) {
            Some(area) => to.agents(system, to.listed.is_empty().then_some(area), who, false),
            None => {
                let hears = |&it: &ConceptId| it != who && system.kind(it) == ConceptKind::Agent;
                system.present_concepts().filter(hears).collect()
            }
        };
        for hearer in hearers {
            for transfer in about.iter().filter(|transfer| transfer.direction == Direction::Send) {
                self.transfer(invocation, &transfer.topic, who, hearer)?;
            }
        }
        Ok(())
    }

    /// Copies the matching beliefs of one performer to another.
    #[inline(always)]
    fn transfer(
        &mut self,
        invocation: Invocation,
        topic: &Topic,
        from: ConceptId,
        to: ConceptId,
    ) -> Result<()> {
        let (by, activity) = (self.who, invocation.call.activity);
        let scope = invocation.fields(self.system, by).scope;
        let source = Holder::Beliefs(from);
        let beliefs: Matches = match topic {
            // The usual message needs no list.
            Topic::Slots(pattern) if let Some(slot) = scope.plain_slot(pattern) => {
                if let Some(value) = self.system.read(source, slot) {
                    self.deliver(activity, [from, to], slot, value);
                }
                return Ok(());
            }
            Topic::Slots(pattern) => scope.matching(source, pattern, false)?,
            Topic::Concept(concept) => match (scope.evaluate(concept)?, concept) {
                (Some(Value::Concept(subject)), _) => {
                    self.system.scan(source, Region::about(subject)).collect()
                }
                (None, Expr::Name(name)) => {
                    let all = self.system.scan(source, Region::ALL);
                    all.filter(|(slot, _)| self.system.is_a(slot.subject, scope.type_of(*name))).collect()
                }
                _ => Matches::new(),
            },
        };
        beliefs.into_iter().for_each(|(slot, value)| self.deliver(activity, [from, to], slot, value));
        Ok(())
    }

    #[inline(always)]
    fn deliver(&mut self, activity: ActivityKey, [from, to]: [ConceptId; 2], slot: Slot, value: Value) {
        let by = self.who;
        self.tell(|| Event::Message { by, from, to, activity, slot, value });
        self.write_belief(to, slot, Some(value), Cause::Message { from, activity });
    }
}
