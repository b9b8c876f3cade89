//! Properties as `ltl` blocks over flags, which are brought up to date after each rule.

use std::collections::HashMap;

use brahms_model::analysis::{self, Pattern, Response, promises_for_ever};
use brahms_model::ir::{Atom, AtomId, Claim, Formula, Property, Time};

use super::code::Code;
use super::ltl::Ltl;
use super::translator::{Faults, Translator};
use super::{Block, Check, Request};

/// All that the properties watch.
#[derive(Default)]
pub struct Claims {
    pub checks: Vec<Check>,
    /// Each flag, what it stands for, and its meaning in words.
    pub flags: Vec<(Code, Formula, String)>,
    pub deadlines: Vec<Deadline>,
    flag_of: HashMap<Formula, usize>,
}

/// Times the oldest `within` that is still waiting.
pub struct Deadline {
    pub seconds: i64,
    pub waiting: Code,
    pub spent: Code,
    pub missed: Code,
    pub trigger: Trigger,
    pub response: Code,
}

pub enum Trigger {
    Start,
    While(Code),
    /// A flag, and its value in the state before.
    Rise(Code, Code),
}

/// Spin reads an `ltl` block into a buffer of fixed size.
const LONGEST_FORMULA: usize = 2000;

impl Translator<'_> {
    pub fn claims(&mut self) -> Claims {
        let mut claims = Claims::default();
        for (index, property) in self.request.properties.properties.iter().enumerate() {
            // A property that Spin cannot check does not stop the others.
            let (refusal, deadlines) = (self.refusal.take(), claims.deadlines.len());
            self.place = Some(property.span);
            let block = self.block(&mut claims, index, property);
            let block = std::mem::replace(&mut self.refusal, refusal).map_or(Ok(block), Err);
            if block.is_err() {
                claims.deadlines.truncate(deadlines);
            }
            claims.checks.push(Check { property: property.name.clone(), block });
        }
        claims
    }

    fn block(&mut self, claims: &mut Claims, index: usize, property: &Property) -> Block {
        let name =
            self.variables.identifier(format!("property {index}"), &format!("property_{}", property.name));
        let Request { properties, until, .. } = self.request;
        let mut writer = Writer { translator: self, claims, name: &name };
        let claim = match &property.claim {
            Claim::Formula(formula) => writer.top(formula),
            Claim::Possible(formula) => writer.nested(formula).negated().always(),
            Claim::Terminates => Ltl::Flag("finished".into()).eventually(),
            Claim::DeadlockFree => Ltl::Flag("deadlocked".into()).negated().always(),
            Claim::DivergenceFree => Ltl::Flag("settled".into()).eventually().always(),
            Claim::RaceFree | Claim::Deterministic => {
                writer.refuse(&format!("`{}`", property.text), "it compares runs with one another")
            }
            _ => writer
                .refuse(&format!("the query `{}`", property.name), "Spin computes no probabilities or times"),
        };
        // A deadlock is about all the ways on from a state, which Spin can only close in on from both sides.
        let is_waiting = |id: &AtomId| {
            matches!(property.claim, Claim::DeadlockFree) && matches!(properties.atom(*id), Atom::Waits(_))
        };
        let go_on = properties
            .atom_ids()
            .filter(is_waiting)
            .map(|it| writer.nested(&Formula::Atom(it)).negated().eventually().always());
        let go_on: Vec<Ltl> = go_on.collect();
        let is_stricter = !go_on.is_empty();
        let assumed: Vec<Ltl> =
            property.assumptions.iter().map(|assumption| writer.top(assumption)).collect();
        let whole = |claim| if assumed.is_empty() { claim } else { Ltl::And(assumed.clone()).implies(claim) };
        let mut strict = whole(if is_stricter { Ltl::And(go_on) } else { claim.clone() });
        if until.is_some() && matches!(&property.claim, Claim::Formula(formula) if promises_for_ever(formula))
        {
            strict = Ltl::And(vec![strict, Ltl::Flag("cut".into()).negated().always()]);
        }
        let (formula, lenient_formula) = (strict.text(true, false), whole(claim).text(true, true));
        if formula.len().max(lenient_formula.len()) > LONGEST_FORMULA {
            writer.refuse(
                &format!("`{}`, which is too long for an `ltl` block", property.name),
                "split it into several properties",
            );
        }
        let lenient_name = self.variables.part(&name, "whatever_follows");
        Block {
            name,
            formula,
            lenient_name,
            lenient_formula,
            is_stricter,
            negated: matches!(property.claim, Claim::Possible(_)),
        }
    }
}

/// Translates the formulas of one property.
struct Writer<'t, 'a> {
    translator: &'t mut Translator<'a>,
    claims: &'t mut Claims,
    name: &'t str,
}

impl Writer<'_, '_> {
    /// A formula that is asked of the start of a run, and so may time a deadline.
    fn top(&mut self, formula: &Formula) -> Ltl {
        let patterns = Pattern::split(formula);
        if !formula.counts_seconds() {
            self.nested(formula)
        } else if patterns.iter().any(|it| matches!(it, Pattern::General(it) if it.counts_seconds())) {
            self.connect(formula, Self::top)
        } else {
            Ltl::And(patterns.iter().map(|pattern| self.pattern(pattern)).collect())
        }
    }

    /// A deadline is met if it is never missed, and the response does come.
    fn pattern(&mut self, pattern: &Pattern) -> Ltl {
        let Pattern::Response(timed @ Response { trigger, response, deadline: Some(seconds) }) = pattern
        else {
            return self.nested(&pattern.formula());
        };
        let trigger = match trigger {
            analysis::Trigger::Start => Trigger::Start,
            analysis::Trigger::While(trigger) => Trigger::While(self.flag(trigger)),
            analysis::Trigger::Rise(trigger) => {
                let before = format!("before_{}", self.claims.deadlines.len());
                Trigger::Rise(self.flag(trigger), self.translator.counter_of(self.name, &before, 1))
            }
        };
        let untimed = Pattern::Response(Response { deadline: None, ..timed.clone() });
        Ltl::And(vec![self.deadline(trigger, *seconds, response), self.nested(&untimed.formula())])
    }

    fn nested(&mut self, formula: &Formula) -> Ltl {
        if formula.is_temporal() { self.connect(formula, Self::nested) } else { Ltl::of(&self.flag(formula)) }
    }

    /// `operand` translates those of a connective that does not move on in time.
    fn connect(&mut self, formula: &Formula, operand: fn(&mut Self, &Formula) -> Ltl) -> Ltl {
        let ltl = match formula {
            Formula::Not(only) => operand(self, only).negated(),
            Formula::And(parts) => Ltl::And(with_one_invariant(parts).iter().map(|part| operand(self, part)).collect()),
            Formula::Or(parts) => Ltl::Or(parts.iter().map(|part| operand(self, part)).collect()),
            Formula::Implies(left, right) => operand(self, left).implies(operand(self, right)),
            Formula::Iff(left, right) => {
                let (left, right) = (operand(self, left), operand(self, right));
                Ltl::And(vec![left.clone().implies(right.clone()), right.implies(left)])
            }
            Formula::Always(only) => self.nested(only).always(),
            Formula::Eventually(only) => self.nested(only).eventually(),
            Formula::Until(left, right) => Ltl::Until(Box::new(self.nested(left)), Box::new(self.nested(right))),
            Formula::Unless(left, right) => self.nested(left).unless(self.nested(right)),
            Formula::Whenever(trigger, response) => self.nested(trigger).whenever(self.nested(response)),
            Formula::Within(..) => self.refuse(
                "`within` at this place in a formula",
                "it can stand at the top, in `always (a -> within d (b))`, or in `whenever (a) (within d (b))`",
            ),
            Formula::Constant(_) | Formula::Atom(_) => self.nested(formula),
        };
        // Some operators copy their operands, so nesting them could double the size each time.
        if ltl.size() > LONGEST_FORMULA {
            self.refuse("a formula this long", "split it into several properties")
        } else {
            ltl
        }
    }

    /// That the deadline is never missed.
    fn deadline(&mut self, trigger: Trigger, seconds: Time, response: &Formula) -> Ltl {
        let (seconds, response) = (self.translator.seconds(seconds), self.flag(response));
        let stem =
            self.translator.variables.part(self.name, &format!("deadline_{}", self.claims.deadlines.len()));
        let [waiting, spent, missed] = [("waiting", 1), ("spent", seconds), ("missed", 1)]
            .map(|(part, most)| self.translator.counter_of(&stem, part, most));
        let in_time = Ltl::of(&missed).negated().always();
        self.claims.deadlines.push(Deadline { seconds, waiting, spent, missed, trigger, response });
        in_time
    }

    fn flag(&mut self, formula: &Formula) -> Code {
        let mut faults = Faults::default();
        self.translator.state_formula(formula, &mut faults);
        if let Some((cause, span)) = faults.0.iter().find_map(|fault| Some((fault.cause?, fault.span))) {
            let what = format!("an atom that may meet an error ({cause})");
            self.translator.refuse(&what, span, "Spin has no verdict for one property that is left open");
        }
        if self.translator.refusal.is_some() {
            return Code::name("false");
        }
        let meaning = formula.text(&self.translator.request.properties.atoms);
        let Claims { flags, flag_of, .. } = &mut *self.claims;
        let index = *flag_of.entry(formula.clone()).or_insert_with(|| {
            flags.push((Code::name(format!("sees_{}", flags.len() + 1)), formula.clone(), meaning));
            flags.len() - 1
        });
        flags[index].0.clone()
    }

    fn refuse(&mut self, what: &str, hint: &str) -> Ltl {
        self.translator.refuse(what, None, hint);
        Ltl::Flag("false".into())
    }
}

/// The same conjuncts, with each `always` of a state formula made one. Each would double Spin's time to translate them.
fn with_one_invariant(conjuncts: &[Formula]) -> Vec<Formula> {
    let (mut bodies, mut others) = (Vec::new(), Vec::new());
    for conjunct in conjuncts {
        match conjunct {
            Formula::Always(body) if !body.is_temporal() => bodies.push((**body).clone()),
            _ => others.push(conjunct.clone()),
        }
    }
    let invariant = if bodies.len() > 1 { Some(Formula::And(bodies)) } else { bodies.pop() };
    invariant.map(Formula::always).into_iter().chain(others).collect()
}
