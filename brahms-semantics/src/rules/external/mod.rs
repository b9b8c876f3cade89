//! A Java activity that a host serves. Its call is part of one rule, and its effects wait for the call's end.

mod answers;
mod names;

use brahms_model::host::{Datum, Message, Session};
use brahms_model::ir::{Call, Expr, Name, Slot, Value};
use brahms_syntax::did_you_mean;
use serde_json::{Value as Json, json};

use self::names::{Names, Refusable};
use super::Turn;
use super::activities::Invocation;
use super::fields::Fields;
use crate::choice::{Draw, DrawKind, FreeChoiceKind};
use crate::error::{Result, RunError};
use crate::event::{Cause, Event, Served};
use crate::state::{Binding, Holder, Instance};

/// A host that says more in one call is taken to be in a loop, before its effects fill the memory.
const MOST_MESSAGES: u32 = 1_000_000;

/// What a call has come to so far.
#[derive(Default)]
struct Exchange {
    /// Kept only for an observer.
    reads: Vec<(Holder, Slot)>,
    writes: Vec<(Holder, Slot, Option<Value>)>,
    /// The latest of `writes` to each slot, up to the last request that needed them.
    written: std::collections::BTreeMap<(Holder, Slot), Option<Value>>,
    indexed: usize,
    /// A depth, and a name of the workframe that is current there.
    bindings: Vec<(usize, Name, Value)>,
    /// By the index of the parameter.
    bound: Vec<(usize, Value)>,
    /// The outcome of each `chance` and `choose`.
    decided: Vec<Binding>,
    /// What was wrong with the first bad effect.
    fault: Option<String>,
}

/// The class of a Java activity, which a host must serve.
pub(super) fn served_class(fields: &Fields, class: &Expr) -> Result<String> {
    let (class, name) = (fields.text(class)?, &fields.activity.name);
    let cause = match fields.scope.system.program().host().map(|host| host.classes()) {
        Some(classes) if classes.contains_key(&class) => return Ok(class),
        Some(classes) => {
            let hint = did_you_mean(&class, classes.keys().map(String::as_str));
            format!(", which no host serves{}", hint.map(|hint| format!("; {hint}")).unwrap_or_default())
        }
        None => "; list it under `stubs` in the scenario to run it as a primitive activity".to_owned(),
    };
    Err(RunError::new(fields.call, format!("`{name}` needs the Java class `{class}`{cause}")))
}

impl Turn<'_, '_> {
    #[inline(never)]
    pub(super) fn call_host(&mut self, depth: usize, invocation: Invocation, class: &str) -> Result<()> {
        // A host has a state of its own, so a state of ours proves nothing by coming back.
        self.branched = true;
        let Invocation { call, .. } = invocation;
        let mut session = self.system.session.0.take();
        let exchange = self.converse(depth, invocation, class, &mut session);
        self.system.session.0 = session;
        let Exchange { reads, writes, bindings, bound, .. } = exchange.map_err(|cause| {
            let name = &self.model().activities[call.activity].name;
            RunError::new(call.span, format!("`{name}` ({class}) failed: {cause}"))
        })?;
        bindings.into_iter().for_each(|(depth, name, value)| self.bind(depth, name, value));
        let (who, activity) = (self.who, call.activity);
        if self.events.is_some() {
            let (instance, step) = (self.current(depth).instance.clone(), self.current(depth).step as usize);
            let class = class.to_owned();
            self.tell(|| {
                Event::Served(Box::new(Served { who, activity, class, instance, step, reads, bound }))
            });
        }
        let cause = Cause::Activity { by: who, activity };
        for (holder, slot, value) in writes {
            match holder {
                Holder::Facts => self.write_fact(slot, value, cause)?,
                Holder::Beliefs(believer) => self.write_belief(believer, slot, value, cause),
            }
        }
        Ok(())
    }

    fn converse(
        &mut self,
        depth: usize,
        invocation: Invocation,
        class: &str,
        session: &mut Option<Box<dyn Session>>,
    ) -> Refusable<Exchange> {
        let (call, host) = (invocation.call, self.program().host().expect("the class is served"));
        let mut exchange = Exchange::default();
        // A chooser that recalls the first message recalls them all.
        let mut recalled = self.chooser.recall(self.system, call.activity, class);
        let mut session = recalled.is_none().then(|| session.get_or_insert_with(|| host.clone().open(true)));
        if let Some(session) = &mut session {
            session.call(class, call.span, self.names().call_line(invocation, class, !host.is_timeless()));
        }
        for _ in 0..MOST_MESSAGES {
            let message = match &mut session {
                Some(session) => session.hear(),
                None => (recalled.take().or_else(|| self.chooser.recall(self.system, call.activity, class)))
                    .ok_or("its record breaks off")?,
            };
            let message = self.take_effect(depth, invocation, message, &mut exchange);
            self.chooser.heard(self.system, call.activity, &message);
            match message {
                Message::Done => return exchange.fault.take().map_or(Ok(exchange), Err),
                // The host may have stumbled over the effect that was left out.
                Message::Error(cause) => return Err(exchange.fault.unwrap_or(cause)),
                Message::BadEffect(cause) => _ = exchange.fault.get_or_insert(cause),
                Message::Bind(..) | Message::Set(..) => {}
                request => {
                    let answer = self.answer(invocation, request, &mut exchange);
                    session.iter_mut().for_each(|session| session.answer(answer_line(&answer)));
                }
            }
        }
        Err(format!("its host sent {MOST_MESSAGES} messages in one call"))
    }

    /// Gives the message back, unless it is an effect that is wrong.
    fn take_effect(
        &self,
        depth: usize,
        invocation: Invocation,
        message: Message,
        exchange: &mut Exchange,
    ) -> Message {
        let (taken, place) = match &message {
            Message::Bind(parameter, value, place) => {
                (self.plan_binding(depth, invocation, parameter, value, exchange), place)
            }
            Message::Set(store, slot, value, place) => (
                self.names().write(store, slot, value.as_ref()).map(|write| exchange.writes.push(write)),
                place,
            ),
            _ => return message,
        };
        match taken {
            Ok(()) => message,
            Err(cause) => Message::bad_effect(cause, place.as_deref()),
        }
    }

    fn answer(
        &mut self,
        invocation: Invocation,
        request: Message,
        exchange: &mut Exchange,
    ) -> Refusable<Json> {
        let (who, Call { activity, span, .. }) = (self.who, invocation.call);
        match request {
            Message::Time => Ok(self.system.clock().into()),
            Message::Seed => Ok((self.chooser.seed().ok_or("there is no seed")? >> 11).into()),
            Message::Chance(odds) if (0.0..=1.0).contains(&odds.get()) => {
                let (kind, slot) = (DrawKind::Host(*activity), Slot::location(who));
                let succeeds = self.draw(Draw { who, kind, slot, odds: odds.get(), span: *span });
                exchange.decided.push(Binding::One(Value::Boolean(succeeds)));
                Ok(succeeds.into())
            }
            Message::Chance(odds) => Err(format!("odds must be from 0 to 1, and these are {}", odds.get())),
            Message::Choose(names) if names.is_empty() => Err("there is no option to choose".to_owned()),
            Message::Choose(names) => {
                let options = self.options(invocation.instance, &exchange.decided, names);
                let index = self.choose(FreeChoiceKind::Host, &options);
                exchange.decided.extend(options[index].bindings.last().cloned());
                Ok(index.into())
            }
            Message::BadRequest(cause) => Err(cause),
            question => {
                let answer = self.names().look_up(&question, exchange);
                if self.events.is_none() {
                    exchange.reads.clear();
                }
                answer
            }
        }
    }

    /// See [`FreeChoiceKind::Host`]. No two are equal.
    fn options(&self, caller: &Instance, decided: &[Binding], names: Vec<String>) -> Vec<Instance> {
        let mut taken = rustc_hash::FxHashSet::default();
        let option = |(mut name, number): (String, usize)| {
            while !taken.insert(name.clone()) {
                name += &format!(" #{number}");
            }
            let name = Binding::One(Value::Text(self.model().intern(&name)));
            let bindings = caller.bindings.iter().chain(decided).cloned().chain([name]).collect();
            Instance { frame: caller.frame, bindings }
        };
        names.into_iter().zip(1..).map(option).collect()
    }

    /// A composite that was passed an unbound variable passes it on.
    fn plan_binding(
        &self,
        mut depth: usize,
        Invocation { call, arguments, .. }: Invocation,
        parameter: &str,
        datum: &Datum,
        exchange: &mut Exchange,
    ) -> Refusable<()> {
        let (model, names) = (self.model(), self.names());
        let parameters = &model.activities[call.activity].parameters;
        let index = parameters.iter().position(|it| it.name == parameter).ok_or_else(|| {
            let hint = did_you_mean(parameter, parameters.iter().map(|it| it.name.as_str()));
            names::hinted(format!("it binds `{parameter}`, which is not one of its parameters"), hint)
        })?;
        if arguments[index].is_some() {
            return Err(format!(
                "it binds `{parameter}`, which was passed a value, and not an unbound variable"
            ));
        }
        let admit = |value, of_type, name: &str| {
            names.admit(value, of_type).map_err(|cause| format!("it binds `{name}` to {cause}"))
        };
        let of_type = parameters[index].of_type;
        let mut value = admit(names.value(datum, of_type)?, of_type, parameter)?;
        exchange.bound.push((index, value));
        let mut argument = &call.arguments[index];
        while let &Expr::Name(name @ Name::Parameter(composite, index)) = argument {
            let is_open = |&outer: &usize| self.call_at(outer).is_some_and(|call| call.activity == composite);
            depth = (0..depth).rfind(is_open).expect("a parameter's composite is open");
            let declared = &model.activities[composite].parameters[index as usize];
            value = admit(value, declared.of_type, &declared.name)?;
            exchange.bindings.push((depth, name, value));
            argument = &self.call_at(depth).expect("it is at a call").arguments[index as usize];
        }
        if let &Expr::Name(name @ Name::Variable(index)) = argument {
            let variable = &model.frames[self.current(depth).instance.frame].variables[index as usize];
            exchange.bindings.push((depth, name, admit(value, variable.of_type, &variable.name)?));
        }
        Ok(())
    }

    fn bind(&mut self, depth: usize, name: Name, value: Value) {
        let current = self.current_mut(depth);
        match (name, &mut current.progress) {
            (Name::Variable(index), _) => current.instance.bindings[index as usize] = Binding::One(value),
            (Name::Parameter(_, index), Some(progress)) => progress.arguments[index as usize] = Some(value),
            _ => {}
        }
    }

    fn names(&self) -> Names<'_> {
        Names { system: self.system, who: self.who }
    }
}

fn answer_line(answer: &Refusable<Json>) -> String {
    match answer {
        Ok(value) => format!(r#"{{"type":"answer","value":{value}}}"#),
        Err(message) => json!({"type": "refusal", "message": message}).to_string(),
    }
}
