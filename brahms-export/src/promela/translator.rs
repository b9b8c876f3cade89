//! One pass of the translation.
//!
//! The code for a model depends on the values that each slot can hold, and those values on the code. So the
//! translation is repeated, each write adding to the values of its slot, until a pass adds none.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use brahms_model::ir::{ConceptKind, Model, Slot};
use brahms_syntax::{Diagnostic, Span};

use super::Request;
use super::code::Code;
use super::detectables::Watcher;
use super::instances::Performer;
use super::statement::{Statement, printable};
use super::term::{Constant, Term};
use super::variables::{Store, Variables};

/// The limit on statements, and on the parts of their expressions, in one export.
const MOST_PARTS: usize = 2_000_000;

pub struct Translator<'a> {
    pub request: Request<'a>,
    pub model: &'a Model,
    pub variables: Variables,
    /// The greatest value of each variable that is no slot or binding.
    pub counters: BTreeMap<String, i64>,
    /// The flags that are set at the start.
    pub initially_true: BTreeSet<String>,
    /// `#define`s, each after those that it uses.
    pub definitions: Vec<(String, Code)>,
    pub performers: Rc<[Performer]>,
    pub watchers: Rc<[Watcher]>,
    /// What slots would hold after the concludes that a test of futility has tried so far.
    pub supposed: BTreeMap<(Store, Slot), Term>,
    /// Whether slots are read as they are at the start.
    pub at_start: bool,
    /// How many scratch variables are in use, and how many there are.
    pub held: usize,
    pub scratch: usize,
    /// Whether this pass has emitted an assertion.
    pub has_faults: bool,
    /// What brings the properties' flags up to date.
    pub observation: Vec<Statement>,
    pub refusal: Option<Diagnostic>,
    /// What is being translated, for a refusal that has no better place.
    pub place: Option<Span>,
    statements: Vec<Statement>,
    parts: usize,
}

/// Something that stops a run, and the test for it.
#[derive(Clone, Debug)]
pub struct Fault {
    pub test: Code,
    /// `None` for a number that does not fit 32 bits, which is no error of the model's.
    pub cause: Option<&'static str>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    pub fn error(&mut self, test: Code, cause: &'static str, span: Span) {
        self.push(Fault { test, cause: Some(cause), span });
    }

    pub fn push(&mut self, fault: Fault) {
        if !fault.test.is_false() {
            self.0.push(fault);
        }
    }

    /// Adds faults that are met only if `reached` is true.
    pub fn add(&mut self, reached: &Code, others: &Faults) {
        for fault in &others.0 {
            self.push(Fault { test: reached & &fault.test, ..*fault });
        }
    }

    pub fn any(&self) -> Code {
        Code::any(self.0.iter().map(|fault| fault.test.clone()))
    }
}

impl<'a> Translator<'a> {
    pub fn new(request: Request<'a>, variables: Variables) -> Self {
        Self {
            request,
            model: request.model,
            variables,
            counters: BTreeMap::new(),
            initially_true: BTreeSet::new(),
            definitions: Vec::new(),
            performers: Rc::new([]),
            watchers: Rc::new([]),
            supposed: BTreeMap::new(),
            at_start: false,
            held: 0,
            scratch: 0,
            has_faults: false,
            observation: Vec::new(),
            refusal: None,
            place: None,
            statements: Vec::new(),
            parts: 0,
        }
    }

    /// Fills the stores as they are before the first turn.
    pub fn start(&mut self) {
        let model = self.model;
        let mut by_area: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(owner, area) in &model.start.locations {
            by_area.entry(area).or_default().push(owner);
            self.start_with(Store::Facts, Slot::location(owner), Constant::concept(area));
        }
        for &(owner, area) in &model.start.locations {
            let is_agent = model.concept(owner).kind == ConceptKind::Agent;
            for &seen in if is_agent { &by_area[&area][..] } else { std::slice::from_ref(&owner) } {
                if !self.afford(20) {
                    return;
                }
                self.start_with(Store::Beliefs(owner), Slot::location(seen), Constant::concept(area));
            }
        }
        let facts = model.start.facts.iter().map(|&(slot, value)| (Store::Facts, slot, value));
        let beliefs =
            model.start.beliefs.iter().map(|&(holder, slot, value)| (Store::Beliefs(holder), slot, value));
        for (store, slot, value) in facts.chain(beliefs) {
            let owner = if let Store::Beliefs(holder) = store { holder } else { slot.subject };
            self.place = Some(model.concept(owner).span);
            self.require_exact(slot);
            let initial = self.constant(value);
            self.start_with(store, slot, initial);
        }
    }

    /// Keeps the first refusal. The pass goes on, but its code is not used.
    pub fn refuse(&mut self, what: &str, span: impl Into<Option<Span>>, hint: &str) {
        let refusal = Diagnostic::error(format!("Promela cannot express {what}")).with_hint(hint);
        let span = span.into().or(self.place);
        self.refusal.get_or_insert(match span {
            Some(span) => refusal.with_label(span, "needed here"),
            None => refusal,
        });
    }

    /// Counts work against the limit on size, and says whether to go on.
    pub fn afford(&mut self, parts: usize) -> bool {
        self.parts = self.parts.saturating_add(parts);
        if self.parts > MOST_PARTS && self.refusal.is_none() {
            let what = format!("a model this large: the export would have over {MOST_PARTS} parts");
            self.refuse(&what, None, "every performer, and every value of a variable, gets code of its own");
        }
        self.refusal.is_none()
    }

    pub fn emit(&mut self, statement: Statement) {
        let size = match &statement {
            Statement::Assign(_, code) | Statement::If(code, ..) | Statement::Raise(_, code) => code.size(),
            Statement::Choose(options) => {
                options.iter().fold(0, |sum: usize, option| sum.saturating_add(option.0.size()))
            }
            _ => 1,
        };
        if self.afford(size) {
            self.statements.push(statement);
        }
    }

    /// The statements that `body` emits.
    pub fn capture(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.statements);
        if self.refusal.is_none() {
            body(self);
        }
        std::mem::replace(&mut self.statements, outer)
    }

    pub fn when(&mut self, test: &Code, body: impl FnOnce(&mut Self)) {
        self.branch(test, body, |_| {});
    }

    pub fn branch(&mut self, test: &Code, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        if test.is_true() {
            return yes(self);
        }
        if test.is_false() {
            return no(self);
        }
        let (yes, no) = (self.capture(yes), self.capture(no));
        if yes.iter().chain(&no).any(|statement| !matches!(statement, Statement::Comment(_))) {
            self.emit(Statement::If(test.clone(), yes, no));
        }
    }

    pub fn choose(&mut self, mut options: Vec<(Code, Vec<Statement>)>) {
        options.retain(|(test, _)| !test.is_false());
        if options.len() > 1 {
            self.emit(Statement::Choose(options));
        } else if let Some((test, body)) = options.pop() {
            self.when(&test, |this| this.statements.extend(body));
        }
    }

    /// Goes to any label whose test is true.
    pub fn jump<'l>(&mut self, options: impl IntoIterator<Item = (Code, &'l String)>) {
        let options =
            options.into_iter().map(|(test, label)| (test, self.capture(|this| this.goto(label)))).collect();
        self.choose(options);
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.emit(Statement::Comment(text.into()));
    }

    pub fn goto(&mut self, label: &str) {
        self.emit(Statement::Goto(label.into()));
    }

    pub fn label(&mut self, label: &str) {
        self.emit(Statement::Label(label.into()));
    }

    /// A name for a long expression.
    pub fn define(&mut self, owner: &str, part: &str, code: Code) -> Code {
        if code.size() < 4 || !self.afford(code.size()) {
            return code;
        }
        let name = self.variables.part(owner, part);
        self.definitions.push((name.clone(), code));
        Code::name(name)
    }

    /// Code after this still runs, harmlessly, to the end of its rule; then the run stops unseen.
    pub fn check(&mut self, faults: &Faults) {
        for fault in &faults.0 {
            self.has_faults = true;
            let place = self.request.sources.location(fault.span);
            let file = place.file.rsplit(['/', '\\']).next().unwrap_or_default();
            let (cause, handler) = fault
                .cause
                .map_or(("a number does not fit 32 bits", "meet_overflow"), |it| (it, "meet_error"));
            let message = format!("error at {}:{}:{}: {cause}", printable(file), place.line, place.column);
            self.when(&fault.test, |this| {
                this.emit(Statement::Print(message));
                this.emit(Statement::Call(handler, 8));
            });
        }
    }

    /// The rule goes no further if it meets one.
    pub fn stop_at(&mut self, faults: &Faults) {
        self.when(&faults.any(), |this| {
            this.check(faults);
            this.goto("fired");
        });
    }

    pub fn fail_if(&mut self, test: Code, cause: &'static str, span: Span) {
        let mut faults = Faults::default();
        faults.error(test, cause, span);
        self.check(&faults);
    }
}
