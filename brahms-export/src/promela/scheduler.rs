//! The scheduler: rounds of turns, and the clock.
//!
//! A turn with nothing to do is never taken. A performer that has had nothing to do at some point in a round
//! is `EXCUSED`: its turn may have come then, so the round may end without it. That keeps every order.

use std::collections::BTreeSet;

use brahms_model::ir::{Atom, Order};

use super::claims::Claims;
use super::code::Code;
use super::instances::{Instance, Performer, Status};
use super::statement::Statement;
use super::term::LARGEST;
use super::translator::Translator;

/// A performer as the scheduler sees it.
pub struct Member<'p> {
    pub performer: &'p Performer,
    /// The value of `turn` that is its own.
    pub turn: Code,
    /// `GONE`, `OWED` or `EXCUSED`, in this round.
    pub place: Code,
    /// Whether a think turn would fire a rule.
    pub has_work: Code,
}

impl Translator<'_> {
    /// The body of the scheduler's atomic block. It has no loop: a round with no turn settles.
    pub fn scheduler(&mut self, members: &[Member], claims: &Claims) {
        let name = |word: &str| Code::name(word);
        let (round, settled) = (self.counter("round_kind", 3), self.counter("settled", 1));
        let (_, faults) = self.flag_values(claims, true);
        self.check(&faults);
        self.when(&faults.any(), |this| this.goto("leave"));
        self.when(&settled, |this| this.goto("Sch_rcvd"));
        self.when(&round.equals(&name("THINK")), |this| this.goto("think_round"));
        self.when(&round.equals(&name("FINISH")), |this| this.goto("finish_round"));
        self.when(&round.equals(&name("ADVANCED")), |this| this.goto("begin_finishing"));

        self.label("Sch_run");
        self.set(&round, &name("THINK"));
        members.iter().for_each(|member| self.set(&member.place, &name("OWED")));
        self.label("think_round");
        let acted = self.counter("acted", 1);
        self.think_round(members, &acted);
        self.when(&!&acted, |this| this.goto("settle"));

        self.label("begin_finishing");
        self.set_flag(&acted, false);
        self.set(&round, &name("FINISH"));
        for member in members {
            let due = Code::any(
                self.running(member.performer).into_iter().map(|(running, left, _)| running & left.is(0)),
            );
            self.set(&member.place, &due.then(&name("OWED"), &name("GONE")));
        }
        self.label("finish_round");
        self.finish_round(members);
        self.goto("Sch_run");

        self.label("settle");
        self.settle(members);
        self.goto("seen");
        self.label("Sch_rcvd");
        self.advance(members, claims);
        self.label("seen");
        self.call_observe();
        self.label("leave");
        self.set_flag(&name("must_pause"), false);
        self.stop_if_failed();
    }

    fn give_turn(&mut self, member: &Member) {
        self.set(&Code::name("turn"), &member.turn);
        self.goto("leave");
    }

    fn think_round(&mut self, members: &[Member], acted: &Code) {
        let [gone, owed, excused] = ["GONE", "OWED", "EXCUSED"].map(Code::name);
        if self.request.order == Order::Declared {
            for member in members {
                self.when(&member.place.equals(&owed), |this| {
                    this.set(&member.place, &gone);
                    this.when(&member.has_work, |this| {
                        this.set_flag(acted, true);
                        this.give_turn(member);
                    });
                });
            }
            return;
        }
        let ready: Vec<Code> =
            members.iter().map(|member| self.counter_of(&member.performer.name, "ready", 1)).collect();
        for (member, ready) in members.iter().zip(&ready) {
            self.when(&!member.place.equals(&gone), |this| {
                this.branch(
                    &member.has_work,
                    |this| this.set_flag(ready, true),
                    |this| this.set(&member.place, &excused),
                );
            });
        }
        let mut options = Vec::new();
        for (member, ready) in members.iter().zip(&ready) {
            let take = self.capture(|this| {
                this.set(&member.place, &gone);
                this.set(&Code::name("turn"), &member.turn);
            });
            options.push((ready.clone(), take));
        }
        options.push((Code::all(members.iter().map(|it| !it.place.equals(&owed))), Vec::new()));
        self.choose(options);
        ready.iter().for_each(|ready| self.set_flag(ready, false));
        self.when(&!Code::name("turn").equals(&Code::name("SCHEDULER")), |this| {
            this.set_flag(acted, true);
            this.goto("leave");
        });
    }

    fn finish_round(&mut self, members: &[Member]) {
        let mut options = Vec::new();
        for member in members {
            let take = self.capture(|this| {
                this.set(&member.place, &Code::name("GONE"));
                this.give_turn(member);
            });
            options.push((member.place.equals(&Code::name("OWED")), take));
            if self.request.order == Order::Declared {
                self.choose(std::mem::take(&mut options));
            }
        }
        self.choose(options);
    }

    /// For each workframe that can be in an activity: whether it is, and the time to its finishing time.
    fn running<'p>(&mut self, performer: &'p Performer) -> Vec<(Code, Code, &'p Instance)> {
        let timed = performer.level.all_work().map(|instance| (self.is_running(instance), instance));
        let timed: Vec<_> = timed.filter(|(running, _)| !running.is_false()).collect();
        timed.into_iter().map(|(running, instance)| (running, self.time_left(instance), instance)).collect()
    }

    fn settle(&mut self, members: &[Member]) {
        members.iter().for_each(|member| self.set(&member.place, &Code::name("GONE")));
        self.set_flag(&Code::name("settled"), true);
        self.note("Sch_Term");
        let running: Vec<_> = members.iter().flat_map(|member| self.running(member.performer)).collect();
        let (finished, deadlocked) = (self.counter("finished", 1), self.counter("deadlocked", 1));
        self.set(&finished, &!Code::any(running.into_iter().map(|(running, ..)| running)));
        let work = members.iter().flat_map(|member| &member.performer.level.work);
        self.set(&deadlocked, &(&finished & Code::any(work.map(|instance| !instance.is(Status::Inactive)))));
        self.when(&finished, |this| this.set(&Code::name("turn"), &Code::name("NOBODY")));
    }

    /// The times at which a `time` atom can change, up to the one at which the clock stops counting.
    fn stops(&mut self) -> BTreeSet<i64> {
        let until = self.request.until.map(|until| self.seconds(until));
        let atoms = self.request.properties.atoms.iter();
        let named = atoms.filter_map(|named| {
            if let Atom::Time(_, time) = named.atom { i64::try_from(time).ok() } else { None }
        });
        let stops = named.filter(|&time| time < LARGEST).flat_map(|time| [time, time + 1]).chain(until);
        stops.filter(|&stop| until.is_none_or(|until| stop <= until)).collect()
    }

    fn advance(&mut self, members: &[Member], claims: &Claims) {
        let (stops, wait) = (self.stops(), self.counter("wait_seconds", LARGEST));
        let now = stops.last().map(|&last| (self.counter("present_time", last), Code::number(last)));
        if let Some((now, until)) = now.as_ref().filter(|_| self.request.until.is_some()) {
            self.when(&now.equals(until), |this| this.cut_at_until(claims));
        }
        let running: Vec<_> = members.iter().flat_map(|member| self.running(member.performer)).collect();
        self.set_to(&wait, LARGEST);
        for (running, left, _) in &running {
            self.when(&(running & left.below(&wait)), |this| this.set(&wait, left));
        }
        if let Some((now, last)) = &now {
            for stop in stops.iter().filter(|&&stop| stop > 0).map(|&stop| Code::number(stop)) {
                let to_go = stop.with('-', now);
                self.when(&(now.below(&stop) & to_go.below(&wait)), |this| this.set(&wait, &to_go));
            }
            self.when(&now.below(last), |this| this.set(now, &now.with('+', &wait)));
        }
        self.set(&Code::name("seconds"), &Code::name("seconds").with('+', &wait));
        for deadline in &claims.deadlines {
            let to_go = Code::number(deadline.seconds).with('-', &deadline.spent);
            self.set(&deadline.missed, &(&deadline.waiting & to_go.below(&wait)));
            self.when(&deadline.missed, |this| this.stop_waiting(deadline));
            self.when(&deadline.waiting, |this| this.set(&deadline.spent, &deadline.spent.with('+', &wait)));
        }
        for (running, left, _) in &running {
            self.when(running, |this| this.set(left, &left.with('-', &wait)));
        }
        self.set_to(&wait, 0);
        for (running, _, instance) in &running {
            self.reveal(instance, running);
        }
        self.note("Where the clock stopped only for a property, the state stays settled.");
        self.when(&Code::any(running.iter().map(|(running, left, _)| running & left.is(0))), |this| {
            this.set_flag(&Code::name("settled"), false);
            this.set(&Code::name("round_kind"), &Code::name("ADVANCED"));
        });
    }

    /// A deadline that falls at the cut is missed in a state of its own, before it.
    fn cut_at_until(&mut self, claims: &Claims) {
        for deadline in &claims.deadlines {
            self.when(&(&deadline.waiting & deadline.spent.is(deadline.seconds)), |this| {
                this.set_flag(&deadline.missed, true);
                this.stop_waiting(deadline);
                this.goto("leave");
            });
        }
        self.cut();
        self.goto("leave");
    }

    fn cut(&mut self) {
        self.set_flag(&Code::name("cut"), true);
        self.set(&Code::name("turn"), &Code::name("NOBODY"));
    }

    pub fn stop_if_failed(&mut self) {
        self.when(&(Code::truth(self.variables.can_fail) & Code::name("failed")), Self::cut);
    }

    pub fn call_observe(&mut self) {
        if self.afford(Statement::parts(&self.observation)) {
            self.observation.clone().into_iter().for_each(|statement| self.emit(statement));
        }
    }
}
