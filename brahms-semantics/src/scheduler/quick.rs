//! The scheduler for simulation. It gives a turn only to a performer that may have something to do.
//!
//! Each performer has a rank in each round, asked for when first needed. One that is woken takes its turn
//! in this round only if its rank is still to come, so every order keeps the odds that it has when no
//! turn is skipped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicBool, Ordering};

use brahms_model::ir::{ConceptId, Order, Time};
use brahms_model::program::Program;

use super::divergence::{Divergence, SUSPICIOUS, Suspect, Watch};
use crate::choice::{Ranker, RoundKind};
use crate::error::{Alarm, RunError};
use crate::event::{Event, Interest, Moment, Observer, Rule};
use crate::rules::{Start, Turn};
use crate::state::{Agenda, LONGEST_RUN, System};

#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    pub order: Order,
    /// The last instant to run.
    pub until: Option<Time>,
    /// A performer that fires this many rules at one instant has diverged.
    pub max_rules: u32,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { order: Order::Any, until: None, max_rules: 1_000_000 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The clock is at `until`, and the observer has seen the system settled there.
    Until,
    Diverged(Divergence),
    /// The observer has seen nothing of the rule that met it, though the system may be part of the way through.
    Error(RunError),
    /// By the observer or its alarm, by Ctrl-C during the call of a host, or because the clock has reached [`LONGEST_RUN`].
    Stopped,
}

/// Runs a model from its start, and returns the system as it was left.
pub fn simulate<'p>(
    program: &'p Program,
    options: RunOptions,
    chooser: &mut dyn Ranker,
    observer: &mut dyn Observer,
) -> (System<'p>, Ending) {
    let mut system = System::new(program);
    system.keep_agenda();
    system.alarm = observer.alarm().map(|flag| flag as &dyn Alarm);
    let mut scheduler = Scheduler {
        system,
        options,
        chooser,
        interest: observer.interest(),
        heeded_from: if observer.interest() > Interest::Instants {
            0
        } else {
            SUSPICIOUS.min(options.max_rules)
        },
        alarm: observer.alarm(),
        observer,
        events: Vec::new(),
        starts: Vec::new(),
        awake: Vec::new(),
        listed: Vec::new(),
        ranked: Vec::new(),
        late: BinaryHeap::new(),
        rounds: Vec::new(),
        round: 0,
        watch: Watch::default(),
    };
    let Err(ending) = scheduler.run();
    // The next run may be waiting for its host.
    scheduler.system.session.0 = None;
    scheduler.system.alarm = None;
    let is_interrupted = matches!(&ending, Ending::Error(error) if error.is_interruption());
    (scheduler.system, if is_interrupted { Ending::Stopped } else { ending })
}

struct Scheduler<'s, 'p> {
    system: System<'p>,
    options: RunOptions,
    chooser: &'s mut dyn Ranker,
    observer: &'s mut dyn Observer,
    interest: Interest,
    /// A rule is looked at if it brings those of its performer, at one instant, to this many.
    heeded_from: u32,
    alarm: Option<&'static AtomicBool>,
    events: Vec<Event>,
    /// Lent to each turn, for its room.
    starts: Vec<Start>,
    /// Those that have a turn in the next think round.
    awake: Vec<ConceptId>,
    listed: Vec<ConceptId>,
    /// Those with a turn to come in this round, the next one last.
    ranked: Vec<Place>,
    /// The same, for those that were woken during it.
    late: BinaryHeap<Reverse<Place>>,
    /// For each performer, the latest round in which it was ranked. Their numbers start again, to stay small.
    rounds: Vec<u8>,
    round: u8,
    watch: Watch,
}

/// With more performers than these, turns wait for memory unless it is fetched ahead: their own, and then all that they touch.
const FIT_IN_CACHE: [usize; 2] = [300, 3000];

/// A rank, and then who has it, in one word, as those are much the quickest to sort.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(u64);

impl Place {
    fn who(self) -> ConceptId {
        ConceptId(self.0 as u32)
    }
}

type Going<T = ()> = Result<T, Ending>;

impl Scheduler<'_, '_> {
    fn run(&mut self) -> Going<std::convert::Infallible> {
        self.observe(Moment::Start)?;
        loop {
            if !self.sch_run()? {
                let finish = self.sch_term()?;
                self.sch_rcvd(finish)?;
            }
            self.finish_round()?;
        }
    }

    /// `Sch_run`: a think round. Says whether any rule fired.
    fn sch_run(&mut self) -> Going<bool> {
        self.chooser.round(&self.system, RoundKind::Think);
        let news = agenda(&mut self.system);
        self.listed.clear();
        self.listed.append(&mut self.awake);
        self.listed.append(&mut news.woken);
        self.listed.append(&mut news.newborn);
        self.rank_listed();
        let mut fired = false;
        while let Some(place) = self.next_place() {
            fired |= self.think_turn(place.who())?;
            while let Some(who) = agenda(&mut self.system).woken.pop() {
                let is_new = self.enter(who);
                match is_new.then(|| self.place(who)) {
                    Some(later) if later > place => self.late.push(Reverse(later)),
                    _ => self.awake.push(who),
                }
                if is_new && self.options.order == Order::Any {
                    self.watch.branch();
                }
            }
        }
        Ok(fired)
    }

    /// `Sch_Term`: the run ends if no performer is in an activity. Otherwise gives the earliest finish.
    fn sch_term(&mut self) -> Going<Time> {
        let Some(finish) = agenda(&mut self.system).earliest_finish() else {
            self.observe(Moment::Finished)?;
            return Err(Ending::Finished);
        };
        self.observe(Moment::Settled).map(|()| finish)
    }

    /// `Sch_rcvd`: the clock advances.
    fn sch_rcvd(&mut self, finish: Time) -> Going {
        if let Some(until) = self.options.until.filter(|&until| until < finish) {
            if until > self.system.clock {
                self.system.clock = until;
                self.observe(Moment::Settled)?;
            }
            return Err(Ending::Until);
        }
        if self.system.clock >= LONGEST_RUN {
            return Err(Ending::Stopped);
        }
        self.system.clock = finish;
        agenda(&mut self.system).arrive();
        self.watch.next_instant();
        self.observe(Moment::Advanced)
    }

    fn finish_round(&mut self) -> Going {
        agenda(&mut self.system).take_due(&mut self.listed);
        self.listed.retain(|&who| self.system.is_due(who));
        if self.listed.is_empty() {
            return Ok(());
        }
        self.chooser.round(&self.system, RoundKind::Finish);
        self.rank_listed();
        while let Some(who) = self.next_ranked(RoundKind::Finish).map(Place::who) {
            self.heed_alarm()?;
            self.chooser.turn(&self.system, who);
            let events = (self.interest == Interest::Events).then_some(&mut self.events);
            let mut turn = Turn::new(&mut self.system, who, self.chooser, events, &mut self.starts);
            let rule = turn.finish().map_err(Ending::Error)?;
            if turn.branched {
                self.watch.branch();
            }
            if let Some(rule) = rule {
                let count = self.watch.count(who);
                *count = count.saturating_add(1);
                if *count >= self.heeded_from {
                    self.after_rule(who, rule, None, false)?;
                }
            }
        }
        Ok(())
    }

    fn think_turn(&mut self, who: ConceptId) -> Going<bool> {
        self.chooser.turn(&self.system, who);
        let (mut fired, mut suspicious) = (false, false);
        loop {
            self.heed_alarm()?;
            let listens = suspicious || self.interest == Interest::Events;
            let (events, count) = (listens.then_some(&mut self.events), self.watch.count(who));
            let mut turn = Turn::new(&mut self.system, who, self.chooser, events, &mut self.starts);
            // Rules follow one another here for as long as nobody needs to hear of them.
            let last = loop {
                let Some(rule) = turn.think().map_err(Ending::Error)? else { break None };
                (fired, *count) = (true, count.saturating_add(1));
                if *count >= self.heeded_from {
                    break Some(rule);
                }
            };
            let selected = turn.selected;
            if turn.branched {
                self.watch.branch();
            }
            let Some(rule) = last else { break };
            suspicious = self.after_rule(who, rule, selected, true)?;
        }
        if fired && self.interest == Interest::Events {
            self.observe(Moment::TurnEnded(who, self.system.closing_rule(who)))?;
        }
        Ok(fired)
    }

    /// Says whether the performer has fired suspiciously many.
    fn after_rule(
        &mut self,
        who: ConceptId,
        rule: Rule,
        selected: Option<crate::ir::FrameKey>,
        thinking: bool,
    ) -> Going<bool> {
        let count = Some(*self.watch.count(who)).filter(|&it| it >= SUSPICIOUS.min(self.options.max_rules));
        let divergence = count.and_then(|count| {
            let to_come =
                self.ranked.iter().chain(self.late.iter().map(|late| &late.0)).map(|place| place.who());
            let waiting: Option<Vec<_>> =
                (thinking && self.ranked.len() + self.late.len() < 64).then(|| to_come.collect());
            let selected = selected.filter(|_| matches!(rule, Rule::TfSelect | Rule::WfSelect));
            let suspect =
                Suspect { who, count, most: self.options.max_rules, selected, waiting: waiting.as_deref() };
            self.watch.examine(&self.system, suspect, &self.events)
        });
        if self.interest < Interest::Events {
            self.events.clear();
        }
        if self.interest > Interest::Instants {
            self.observe(Moment::Rule(who, rule))?;
        }
        divergence.map_or(Ok(count.is_some()), |divergence| Err(Ending::Diverged(divergence)))
    }

    /// Begins a round with those in `self.listed`.
    fn rank_listed(&mut self) {
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.rounds.fill(0);
            1
        });
        self.rounds.resize(self.system.performers.len(), 0);
        // In two passes, so that the first waits for the memory of many at once.
        let mut listed = std::mem::take(&mut self.listed);
        listed.retain(|&who| self.enter(who));
        for &who in &listed {
            let place = self.place(who);
            self.ranked.push(place);
        }
        self.listed = listed;
        self.ranked.sort_unstable_by_key(|&place| Reverse(place));
        if self.ranked.len() > 1 && self.options.order == Order::Any {
            self.watch.branch();
        }
    }

    /// Says whether the performer has yet to be ranked in this round.
    fn enter(&mut self, who: ConceptId) -> bool {
        self.rounds
            .get_mut(who.index())
            .is_some_and(|round| std::mem::replace(round, self.round) != self.round)
    }

    fn place(&mut self, who: ConceptId) -> Place {
        let rank = if self.options.order == Order::Any { self.chooser.rank(&self.system, who) } else { 0 };
        Place(u64::from(rank) << 32 | u64::from(who.0))
    }

    fn next_place(&mut self) -> Option<Place> {
        match (self.ranked.last(), self.late.peek()) {
            (first, Some(Reverse(late))) if first.is_none_or(|first| late < first) => {
                self.late.pop().map(|Reverse(place)| place)
            }
            _ => self.next_ranked(RoundKind::Think),
        }
    }

    #[inline(always)]
    fn next_ranked(&mut self, kind: RoundKind) -> Option<Place> {
        if self.rounds.len() > FIT_IN_CACHE[1] {
            if let [.., far, _, _, nearer, _, _, near, _, _] = self.ranked[..] {
                self.watch.prefetch(near.who());
                self.system.fetch_own(far.who(), nearer.who());
                self.system.fetch_rest([far.who(), nearer.who(), near.who()], kind == RoundKind::Finish);
            }
        } else if self.rounds.len() > FIT_IN_CACHE[0]
            && let [.., far, nearer, _] = self.ranked[..]
        {
            self.system.fetch_own(far.who(), nearer.who());
        }
        self.ranked.pop()
    }

    fn heed_alarm(&self) -> Going {
        if self.alarm.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Ending::Stopped)
        } else {
            Ok(())
        }
    }

    fn observe(&mut self, moment: Moment) -> Going {
        let flow = self.observer.observe(&self.system, moment, &self.events);
        self.events.clear();
        if flow.is_break() { Err(Ending::Stopped) } else { Ok(()) }
    }
}

fn agenda<'s>(system: &'s mut System) -> &'s mut Agenda {
    system.agenda.as_mut().expect("the quick scheduler keeps an agenda")
}
