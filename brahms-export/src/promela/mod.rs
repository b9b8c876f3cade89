//! A model as Promela, for the Spin model checker.
//!
//! This translates the model, not its state graph, and shares no code with the rules that `brahms` runs.
//! That makes Spin a check on them.

mod activities;
mod arithmetic;
mod claims;
mod code;
mod concludes;
mod detectables;
mod document;
mod effects;
mod evaluate;
mod instances;
mod ltl;
mod moves;
mod observe;
mod scheduler;
mod selection;
mod solutions;
mod statement;
mod term;
mod translator;
mod turn;
mod variables;
mod workframes;

use std::collections::BTreeSet;

use brahms_model::ir::{Model, Order, Properties, Time};
use brahms_syntax::{Diagnostic, SourceMap};

use self::code::Code;
use self::scheduler::Member;
use self::statement::Statement;
use self::translator::Translator;
use self::variables::Variables;

/// What to translate.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub model: &'a Model,
    pub properties: &'a Properties,
    /// The texts that the model and the properties came from.
    pub sources: &'a SourceMap,
    pub order: Order,
    pub until: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Promela {
    pub text: String,
    /// One for each property, in order.
    pub checks: Vec<Check>,
    /// What `gcc` needs to compile `pan.c`, apart from optimisation and a limit on memory.
    pub compiler_flags: Vec<String>,
    /// Whether it has an assertion, and so the block [`NO_ERRORS`].
    pub can_fail: bool,
    /// Whether runs are cut at an `until` time, and so it has the block [`NEVER_CUT`].
    pub has_until: bool,
    /// The most blocks that one verifier can have.
    pub room: usize,
    /// Where in the text the blocks begin.
    blocks_from: usize,
}

impl Promela {
    /// The text with these blocks and no others.
    pub fn with_only(&self, blocks: &[Ltl]) -> String {
        blocks.iter().fold(self.text[..self.blocks_from].to_owned(), |text, block| format!("{text}{block}\n"))
    }
}

/// Displays as an `ltl` block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ltl<'a> {
    pub name: &'a str,
    pub formula: &'a str,
}

impl Ltl<'_> {
    /// Just enough Promela for Spin to translate them.
    pub fn with_no_model(blocks: &[Self]) -> String {
        let words = blocks.iter().flat_map(|it| brahms_syntax::words(it.formula));
        let flags = BTreeSet::from_iter(words.filter(|word| !["", "U", "V", "true", "false"].contains(word)));
        let flags = flags.into_iter().map(|flag| format!("bit {flag};\n"));
        flags
            .chain(["init { skip }\n".to_owned()])
            .chain(blocks.iter().map(|block| format!("{block}\n")))
            .collect()
    }
}

impl std::fmt::Display for Ltl<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "ltl {} {{ {} }}", self.name, self.formula)
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub property: String,
    /// Or why Spin cannot check the property.
    pub block: Result<Block, Diagnostic>,
}

/// A property's `ltl` blocks.
#[derive(Clone, Debug)]
pub struct Block {
    /// On a run that is cut, this one repeats the last state.
    pub name: String,
    pub formula: String,
    /// This one is false on a run that is cut only if nothing that could follow would make it true. It is
    /// there with `until`, with [`PAST_ERRORS`], or if the first [is stricter](Block::is_stricter).
    pub lenient_name: String,
    pub lenient_formula: String,
    /// Whether the first may be false though the property holds, and the second true though it fails. For
    /// `deadlock free` they say that every wait ends, and that no run ends in one.
    pub is_stricter: bool,
    /// Whether they say the opposite of the property, as for `possible`.
    pub negated: bool,
}

impl Block {
    pub fn strict(&self) -> Ltl<'_> {
        Ltl { name: &self.name, formula: &self.formula }
    }

    pub fn lenient(&self) -> Ltl<'_> {
        Ltl { name: &self.lenient_name, formula: &self.lenient_formula }
    }
}

/// The flags that `spin` needs to generate a verifier.
pub const SPIN_FLAGS: [&str; 2] = ["-a", "-o3"];

/// A flag for `spin` that makes a run-time error cut its run, instead of failing an assertion.
pub const PAST_ERRORS: &str = "-DPAST_ERRORS";

/// The block that visits every state, and so every assertion.
pub const NO_ERRORS: Ltl = Ltl { name: "no_errors", formula: "[] !failed" };

/// The block that is false if some run is cut.
pub const NEVER_CUT: Ltl = Ltl { name: "never_cut", formula: "[] !cut" };

/// After this many passes, a slot that still gains values is widened.
const EXACT_PASSES: usize = 40;

/// This many parts keep an `inline` within Spin's 65 kB, even with the longest names.
const LARGEST_INLINE: usize = 400;

/// The scheduler and each `ltl` block count too.
const MOST_PROCESSES: usize = 255;
const MOST_PERFORMERS: usize = MOST_PROCESSES - 2;

/// Fails if Promela cannot express the model exactly. A property that it cannot express is left out.
pub fn export(request: Request) -> Result<Promela, Diagnostic> {
    let mut translator = Translator::new(request, Variables::default());
    let mut busy =
        request.model.concepts.iter().filter(|it| it.kind.is_performer() && it.behaviour.is_some());
    if let Some(extra) = busy.nth(MOST_PERFORMERS) {
        let what = format!("more than {MOST_PERFORMERS} performers with frames");
        translator.refuse(&what, extra.span, "Spin allows 255 processes");
    }
    translator.start();
    for pass in 0.. {
        let program = translator.program();
        if let Some(refusal) = translator.refusal {
            return Err(refusal);
        }
        if !translator.variables.grew && translator.variables.can_fail == translator.has_faults {
            return Ok(document::write(&mut translator, program));
        }
        let mut variables = translator.variables;
        (variables.grew, variables.widen, variables.can_fail) =
            (false, pass >= EXACT_PASSES, translator.has_faults);
        translator = Translator::new(request, variables);
    }
    unreachable!("the passes end, since each but the last adds to a finite set")
}

struct Program {
    claims: claims::Claims,
    /// The body of the `inline`, if there is one.
    observe: Vec<Statement>,
    /// Each process's name, the value of `turn` that it waits for, and its atomic block.
    processes: Vec<(String, String, Vec<Statement>)>,
}

impl Translator<'_> {
    fn program(&mut self) -> Program {
        self.performers = self.find_performers().into();
        let performers = self.performers.clone();
        self.watchers = self.find_watchers().into();
        let claims = self.claims();
        let mut observe = self.observe(&claims);
        self.observation = match Statement::parts(&observe) {
            1..=LARGEST_INLINE => {
                vec![Statement::Call("observe", observe.iter().filter_map(Statement::certain_steps).sum())]
            }
            _ => std::mem::take(&mut observe),
        };

        let (mut members, mut processes) = (Vec::new(), Vec::new());
        for performer in performers.iter() {
            let turn = self.variables.part(&performer.name, "turn");
            let mut has_work = Code::truth(false);
            let body = self.capture(|this| has_work = this.turn(performer, &Code::name(&turn)));
            let place = self.counter_of(&performer.name, "place", 2);
            members.push(Member { performer, turn: Code::name(&turn), place, has_work });
            processes.push((performer.name.clone(), turn, body));
        }
        let body = self.capture(|this| this.scheduler(&members, &claims));
        processes.insert(0, ("scheduler".into(), "SCHEDULER".into(), body));
        Program { claims, observe, processes }
    }
}
