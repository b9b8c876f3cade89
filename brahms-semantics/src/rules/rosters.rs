//! A short cut for a `foreach` frame with many instances: a change retests only those that read it.
//!
//! Among the starts, one instance stands for the whole roster until there is a tie to settle. The guards that are
//! passed over would only have asked again to be woken by what they had asked before, so the run is the same.

use brahms_model::ir::{ConceptId, FrameKey, Value};
use brahms_model::program::RosterPlan;

use super::Turn;
use super::guard::Solver;
use super::instances::{eligible, eligible_with};
use crate::choice::FreeChoiceKind;
use crate::error::Result;
use crate::state::{Binding, Instance, Roll, Roster};

impl Turn<'_, '_> {
    /// As [`eligible`], for a frame of the performer's own level.
    #[inline(never)]
    pub(super) fn test_by_roster(&mut self, frame: FrameKey, plan: &RosterPlan) -> Result<bool> {
        let (before, rosters) = (self.starts.len(), self.performer_mut().rosters.as_deref_mut());
        let roster =
            rosters.and_then(|all| Some(all.swap_remove(all.iter().position(|it| it.frame == frame)?)));
        // A plain test will meet any error again, and in its proper order.
        let revised = roster.and_then(|roster| self.revise(roster, plan).ok()?);
        let (roll, held_back) = match revised {
            Some((roll, held_back)) => (Some(roll), held_back),
            None => {
                self.starts.truncate(before);
                self.system.tries.set(0);
                let level = &self.system.performer(self.who).work;
                (None, eligible(self.system, self.who, level, frame, true, self.starts)?)
            }
        };
        if roll.is_some() || self.system.tries.get() >= self.program().many() as u64 {
            let population = (self.system.performers.len(), self.deletions().len());
            self.performer_mut().rosters.get_or_insert_default().push(Roster { frame, roll, population });
        }
        Ok(held_back)
    }

    /// Brings it up to date, and adds the starts of its first instance. `None` if it is of no more use.
    fn revise(&mut self, roster: Roster, plan: &RosterPlan) -> Result<Option<(Roll, bool)>> {
        let Roster { frame, roll, population: (concepts, deletions) } = roster;
        let mut roll = roll.map_or_else(|| self.fresh_roll(frame, plan), Ok)?;
        let (created, deleted) = (concepts..self.system.performers.len(), &self.deletions()[deletions..]);
        if plan.binds_other_concepts && !deleted.is_empty() {
            return Ok(None);
        }
        roll.doubtful.extend(created.map(|index| ConceptId(index as u32)).chain(deleted.iter().copied()));
        let under_way = self.performer().work.under_way().filter(|it| it.instance.frame == frame);
        let under_way = Vec::from_iter(under_way.filter_map(|it| value_of(&it.instance, plan)));
        // These stay in doubt, since nothing tells when one ends.
        let mut doubtful = std::mem::replace(&mut roll.doubtful, under_way.iter().copied().collect());
        doubtful.extend(under_way);
        let mut held_back = false;
        for concept in doubtful {
            held_back |= self.retest(&mut roll, frame, plan, concept)?;
        }
        // Any test asks to be woken by a change in the population, so there must be one.
        while let Some(&concept) = roll.tried.first() {
            self.retest(&mut roll, frame, plan, concept)?;
            if roll.tried.first() == Some(&concept) {
                let first = roll.eligible.first().and_then(|it| value_of(it, plan));
                first.map(|first| self.test_one(frame, plan, first)).transpose()?;
                return Ok(Some((roll, held_back)));
            }
        }
        Ok(None)
    }

    /// With each concept that the guard tries in doubt.
    fn fresh_roll(&self, frame: FrameKey, plan: &RosterPlan) -> Result<Roll> {
        let (mut roll, guard) = (Roll::default(), &self.program().frame(frame).guard);
        let solver = Solver::new(self.system, self.who, &self.model().frames[frame], true);
        solver.solve(&guard[..=plan.operation], &mut |bindings| {
            roll.doubtful.extend(concept_in(&bindings[plan.variable]))
        })?;
        Ok(roll)
    }

    /// Says whether the instance was left out for being under way.
    fn retest(
        &mut self,
        roll: &mut Roll,
        frame: FrameKey,
        plan: &RosterPlan,
        concept: ConceptId,
    ) -> Result<bool> {
        let before = self.starts.len();
        let held_back = self.test_one(frame, plan, concept)?;
        let place = roll.eligible.binary_search_by_key(&Some(concept), |it| value_of(it, plan));
        match (place, self.starts.get(before)) {
            (Ok(index), None) => _ = roll.eligible.remove(index),
            (Err(index), Some(start)) => {
                roll.eligible.insert(index, super::identity(self.program().frame(frame), &start.instance));
            }
            _ => {}
        }
        self.starts.truncate(before);
        _ = if self.system.tries.get() > 0 {
            roll.tried.insert(concept)
        } else {
            roll.tried.remove(&concept)
        };
        Ok(held_back)
    }

    fn test_one(&mut self, frame: FrameKey, plan: &RosterPlan, concept: ConceptId) -> Result<bool> {
        let solver = Solver::new(self.system, self.who, &self.model().frames[frame], true);
        let level = &self.system.performer(self.who).work;
        eligible_with(&Solver { only: Some((plan.variable, concept)), ..solver }, level, frame, self.starts)
    }

    /// Settles a tie in which some of `tied` stand for a roster. The starts then include those of the winner.
    pub(super) fn choose_by_roster(&mut self, tied: Vec<Instance>) -> Result<Instance> {
        let mut rosters = self.performer_mut().rosters.take().unwrap_or_default();
        let length =
            |rosters: &mut [Roster], it: &Instance| roll_of(rosters, it).map_or(0, |it| it.eligible.len());
        // The longest roll lends its list, and the others are put around it.
        let longest = (0..tied.len()).max_by_key(|&index| length(&mut rosters, &tied[index])).unwrap_or(0);
        let [before, after] = [&tied[..longest], &tied[longest + 1..]].map(|some| {
            let all =
                |it: &Instance| roll_of(&mut rosters, it).map_or(vec![it.clone()], |it| it.eligible.clone());
            Vec::from_iter(some.iter().flat_map(all))
        });
        let mut alone = vec![tied[longest].clone()];
        let options = roll_of(&mut rosters, &tied[longest]).map_or(&mut alone, |roll| &mut roll.eligible);
        let own = before.len()..before.len() + options.len();
        options.splice(..0, before);
        options.extend(after);
        let chosen = options[self.choose(FreeChoiceKind::Tie, options)].clone();
        options.truncate(own.end);
        options.drain(..own.start);

        let plan = self.program().frame(chosen.frame).roster.as_ref();
        let listed =
            roll_of(&mut rosters, &chosen).zip(plan.and_then(|plan| Some((plan, value_of(&chosen, plan)?))));
        if let Some((roll, (plan, concept))) = listed {
            roll.doubtful.insert(concept);
            self.starts.clear();
            self.test_one(chosen.frame, plan, concept)?;
        }
        self.performer_mut().rosters = Some(rosters).filter(|it| !it.is_empty());
        Ok(chosen)
    }

    fn deletions(&self) -> &[ConceptId] {
        self.system.agenda.as_ref().map_or(&[], |agenda| &agenda.deletions)
    }
}

fn roll_of<'r>(rosters: &'r mut [Roster], instance: &Instance) -> Option<&'r mut Roll> {
    rosters.iter_mut().find(|roster| roster.frame == instance.frame)?.roll.as_mut()
}

fn value_of(instance: &Instance, plan: &RosterPlan) -> Option<ConceptId> {
    concept_in(&instance.bindings[plan.variable])
}

fn concept_in(binding: &Binding) -> Option<ConceptId> {
    if let Binding::One(Value::Concept(concept)) = *binding { Some(concept) } else { None }
}
