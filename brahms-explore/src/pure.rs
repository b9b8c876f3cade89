//! Pure activities as a search needs them: whatever a host has once said, it is taken to say again.
//!
//! The cache is a tree of conversations, so a call is known if its arguments and each answer in it are. A search
//! goes through a call many times, once for each fall of chance, and the host hears only of those that are new.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use brahms_model::host::{Host, Message, Session};
use brahms_model::program::Program;
use brahms_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::limits::Limits;

/// So many new calls are each made twice. After those, one in [`THEN_ONE_IN`] is.
const ALL_REPEATED: usize = 1000;
const THEN_ONE_IN: usize = 8;
/// So many are made once more at the end, when a host that keeps a state has had time to show it.
const AUDITED: usize = 200;

const PURE_HINT: &str = "a pure activity depends on nothing but its arguments and what it asks for";

pub struct Pure {
    host: Arc<dyn Host>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// From a node and what is then said to the host, to the next node and what the host says. The root is 0.
    next: FxHashMap<(usize, Option<String>), (usize, Message)>,
    calls: usize,
    earliest: Vec<Conversation>,
    /// The first reason that no verdict can stand.
    fault: Option<Diagnostic>,
}

#[derive(Clone)]
struct Conversation {
    class: String,
    place: Span,
    /// What was said to the host before each of its messages. The first is the call.
    turns: Vec<(Option<String>, Message)>,
}

impl Pure {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, cache: Mutex::default() }
    }

    /// Refuses each activity that is served, and is not pure.
    pub fn refusals(program: &Program) -> Vec<Diagnostic> {
        let (model, mut refused) = (program.model(), BTreeMap::new());
        for (call, class) in model.java_calls() {
            let is_pure = |class| program.host()?.classes().get(class).copied();
            if let Some(class) = class.filter(|&class| is_pure(class) == Some(false)) {
                refused.entry(model.activities[call.activity].span).or_insert((call.activity, class));
            }
        }
        let refusal = |(place, (activity, class))| {
            impure(&format!("`{}` ({class})", model.activities[activity].name), place)
        };
        refused.into_iter().map(refusal).collect()
    }

    /// Call it after a search. With an error, nothing that the search found can be trusted.
    pub fn audit(&self, limits: &dyn Limits) -> Result<(), Diagnostic> {
        let earliest = std::mem::take(&mut self.cache().earliest);
        earliest
            .iter()
            .take_while(|_| limits.exceeded(0, 0).is_none())
            .for_each(|conversation| drop(self.repeat(conversation)));
        self.cache().fault.clone().map_or(Ok(()), Err)
    }

    /// Takes a host through a conversation. `None` if it does not go as before.
    fn repeat(&self, conversation: &Conversation) -> Option<Box<dyn Session>> {
        if self.cache().fault.is_some() {
            return None;
        }
        let mut session = self.host.clone().open(false);
        for (index, (said, before)) in conversation.turns.iter().enumerate() {
            let now = conversation.say(&mut *session, index, said.clone());
            if now != *before {
                self.cache().fault.get_or_insert(conversation.inconsistent(before, &now));
                return None;
            }
        }
        Some(session)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Pure {
    fn classes(&self) -> &BTreeMap<String, bool> {
        self.host.classes()
    }

    fn open(self: Arc<Self>, _: bool) -> Box<dyn Session> {
        Box::new(Follower { pure: self, conversation: None, node: 0, said: None, live: None })
    }

    fn is_timeless(&self) -> bool {
        true
    }
}

/// Follows a call through the cache, and brings in the host where that ends.
struct Follower {
    pure: Arc<Pure>,
    conversation: Option<Conversation>,
    node: usize,
    said: Option<String>,
    live: Option<Box<dyn Session>>,
}

impl Session for Follower {
    fn call(&mut self, class: &str, place: Span, line: String) {
        self.conversation = Some(Conversation { class: class.to_owned(), place, turns: Vec::new() });
        (self.node, self.said, self.live) = (0, Some(line), None);
    }

    fn answer(&mut self, line: String) {
        self.said = Some(line);
    }

    fn hear(&mut self) -> Message {
        let mut conversation = self.conversation.take().expect("a call has begun");
        let key = (self.node, self.said.take());
        let known = self.pure.cache().next.get(&key).filter(|_| self.live.is_none()).cloned();
        let (node, message) = known.unwrap_or_else(|| self.learn(&conversation, key.clone()));
        self.node = node;
        conversation.turns.push((key.1, message.clone()));
        if !message.ends_call() {
            self.conversation = Some(conversation);
        } else if self.live.take().is_some() && message == Message::Done {
            self.check(&conversation);
        }
        message
    }
}

impl Follower {
    /// What another thread has learnt first stands, since a search must be able to retrace its steps.
    fn learn(&mut self, conversation: &Conversation, key: (usize, Option<String>)) -> (usize, Message) {
        let Conversation { class, place, turns } = conversation;
        if self.pure.classes().get(class) != Some(&true) {
            self.pure.cache().fault.get_or_insert(impure(&format!("`{class}`"), *place));
        }
        self.live = self.live.take().or_else(|| self.pure.repeat(conversation));
        let heard = self.live.as_mut().map(|live| conversation.say(&mut **live, turns.len(), key.1.clone()));
        let mut cache = self.pure.cache();
        let heard = match heard.map(|heard| conversation.allowed(heard)) {
            Some(Ok(heard)) => Some(heard),
            Some(Err(refusal)) => {
                cache.fault.get_or_insert(refusal);
                None
            }
            None => None,
        };
        let fault = || Message::Error(cache.fault.iter().map(|fault| fault.message.clone()).collect());
        let fresh = (cache.next.len() + 1, heard.clone().unwrap_or_else(fault));
        let (node, message) = cache.next.entry(key).or_insert(fresh).clone();
        if let Some(heard) = heard.as_ref().filter(|heard| **heard != message) {
            cache.fault.get_or_insert(conversation.inconsistent(&message, heard));
        }
        drop(cache);
        self.live.take_if(|_| heard.as_ref() != Some(&message));
        (node, message)
    }

    fn check(&self, conversation: &Conversation) {
        let mut cache = self.pure.cache();
        cache.calls += 1;
        let calls = cache.calls;
        cache.earliest.extend((calls <= AUDITED).then(|| conversation.clone()));
        drop(cache);
        if calls <= ALL_REPEATED || calls.is_multiple_of(THEN_ONE_IN) {
            self.pure.repeat(conversation);
        }
    }
}

impl Conversation {
    fn say(&self, session: &mut dyn Session, turn: usize, said: Option<String>) -> Message {
        match said {
            Some(line) if turn == 0 => session.call(&self.class, self.place, line),
            Some(line) => session.answer(line),
            None => {}
        }
        session.hear()
    }

    fn allowed(&self, message: Message) -> Result<Message, Diagnostic> {
        let (what, hint) = match &message {
            Message::Seed => (
                "uses `random`, whose outcomes cannot be listed",
                "use `chance` or `choose`, or `sample` the model",
            ),
            Message::Time => (
                "reads the time, which is no part of a state",
                "keep the time in a belief or a fact and read that, or `sample` the model",
            ),
            Message::Error(cause) if cause == Message::INTERRUPTED => {
                ("was interrupted", "its host was slow to answer")
            }
            _ => return Ok(message),
        };
        let refusal = Diagnostic::error(format!("no verdict can be given: `{}` {what}", self.class));
        Err(refusal.with_label(self.place, "called here").with_hint(hint))
    }

    fn inconsistent(&self, before: &Message, now: &Message) -> Diagnostic {
        if let Message::Error(cause) = now
            && let Err(interrupted) = self.allowed(Message::Error(cause.clone()))
        {
            return interrupted;
        }
        let [before, now] = [before, now].map(brahms_sim::message_text);
        Diagnostic::error(format!(
            "`{}` is not pure: it gave two different answers to the same call",
            self.class
        ))
        .with_label(self.place, format!("first `{before}`, and then `{now}`"))
        .with_hint(PURE_HINT)
    }
}

fn impure(what: &str, place: Span) -> Diagnostic {
    Diagnostic::error(format!("{what} is not pure, so its runs cannot be explored"))
        .with_label(place, "its host does not declare it pure")
        .with_hint(format!("{PURE_HINT}; if this one does, declare it so, and if not, `sample` the model"))
}
