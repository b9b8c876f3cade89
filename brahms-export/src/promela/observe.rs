//! Keeps the flags that the properties read up to date.

use brahms_model::ir::{Atom, AtomId, ConceptId, Formula, Name, Time, Who};

use super::claims::{Claims, Deadline, Trigger};
use super::code::Code;
use super::evaluate::Scope;
use super::instances::{Instance, Level, Status, calls};
use super::statement::Statement;
use super::term::{LARGEST, Term};
use super::translator::{Faults, Translator};
use super::variables::Store;

impl Translator<'_> {
    /// Brings the flags up to date, and sets `must_pause` if any changes. It also sets their first values.
    pub fn observe(&mut self, claims: &Claims) -> Vec<Statement> {
        let (values, _) = self.flag_values(claims, true);
        let first = |flag: &Code| {
            claims.flags.iter().zip(&values).any(|((each, ..), value)| each == flag && value.is_true())
        };
        let mut set: Vec<&Code> =
            claims.flags.iter().map(|(flag, ..)| flag).filter(|flag| first(flag)).collect();
        for deadline in &claims.deadlines {
            let triggered = match &deadline.trigger {
                Trigger::Start => true,
                Trigger::While(flag) => first(flag),
                Trigger::Rise(flag, before) => {
                    set.extend(first(flag).then_some(before));
                    first(flag)
                }
            };
            set.extend((triggered && !first(&deadline.response)).then_some(&deadline.waiting));
        }
        self.initially_true.extend(set.into_iter().map(|flag| flag.text(&|_| String::new())));

        let (values, faults) = self.flag_values(claims, false);
        self.capture(|this| {
            this.check(&faults);
            this.when(&(Code::truth(faults.0.is_empty()) | !Code::name("failed")), |this| {
                for ((flag, ..), value) in claims.flags.iter().zip(values) {
                    this.when(&!flag.equals(&value), |this| {
                        this.set(flag, &!flag);
                        this.set_flag(&Code::name("must_pause"), true);
                    });
                }
                claims.deadlines.iter().for_each(|deadline| this.watch_deadline(deadline));
            });
        })
    }

    fn watch_deadline(&mut self, deadline: &Deadline) {
        let triggered = match &deadline.trigger {
            Trigger::Start => Code::truth(false),
            Trigger::While(flag) => flag.clone(),
            Trigger::Rise(flag, before) => flag & !before,
        };
        self.when(&triggered, |this| this.set_flag(&deadline.waiting, true));
        self.when(&deadline.response, |this| this.stop_waiting(deadline));
        if let Trigger::Rise(flag, before) = &deadline.trigger {
            self.set(before, flag);
        }
    }

    pub fn stop_waiting(&mut self, deadline: &Deadline) {
        self.set_flag(&deadline.waiting, false);
        self.set_to(&deadline.spent, 0);
    }

    /// The truth of each flag, and what is wrong with the atoms.
    pub fn flag_values(&mut self, claims: &Claims, at_start: bool) -> (Vec<Code>, Faults) {
        let mut faults = Faults::default();
        self.at_start = at_start;
        let values = claims.flags.iter().map(|(_, it, _)| self.state_formula(it, &mut faults)).collect();
        self.at_start = false;
        (values, faults)
    }

    pub fn state_formula(&mut self, formula: &Formula, faults: &mut Faults) -> Code {
        let atoms = &self.request.properties.atoms;
        self.connected(formula, faults, &mut |this, id, faults| {
            this.place = atoms[id.index()].span.or(this.place);
            this.atom(&atoms[id.index()].atom, &[], faults)
        })
    }

    fn connected(
        &mut self,
        formula: &Formula,
        faults: &mut Faults,
        atom: &mut dyn FnMut(&mut Self, AtomId, &mut Faults) -> Code,
    ) -> Code {
        let parts: Vec<Code> =
            formula.operands().into_iter().map(|part| self.connected(part, faults, atom)).collect();
        match formula {
            Formula::Constant(truth) => Code::truth(*truth),
            Formula::Atom(id) => atom(self, *id, faults),
            Formula::Not(_) => !&parts[0],
            Formula::And(_) => Code::all(parts),
            Formula::Or(_) => Code::any(parts),
            Formula::Implies(..) => !&parts[0] | &parts[1],
            Formula::Iff(..) => (&parts[0] & &parts[1]) | (!&parts[0] & !&parts[1]),
            _ => unreachable!("a flag has no temporal operator"),
        }
    }

    /// `members` has one for each count around the atom.
    fn atom(&mut self, atom: &Atom, members: &[ConceptId], faults: &mut Faults) -> Code {
        let (performers, running) = (self.performers.clone(), Code::truth(!self.at_start));
        let concept = |who: Who| match who {
            Who::Is(who) => who,
            Who::Member(variable) => members[variable as usize],
        };
        let level_of = |who| Level::of(&performers, concept(who));
        let scope = |who, store| {
            let names = (0..).map(Name::Variable).zip(members.iter().copied().map(Term::concept)).collect();
            Scope { names, ..Scope::new(who, store) }
        };
        match atom {
            Atom::Believes(who, test) => {
                self.test(&scope(concept(*who), Store::Beliefs(concept(*who))), test, faults)
            }
            Atom::Fact(test) => self.test(&scope(ConceptId(0), Store::Facts), test, faults),
            Atom::Does(who, name) => {
                let doing = level_of(*who).into_iter().flat_map(|level| level.all_work()).map(|instance| {
                    let frame = &self.model.frames[instance.frame];
                    let named =
                        calls(frame).filter(|(_, call)| self.model.activities[call.activity].name == *name);
                    instance.is(Status::Current)
                        & (Code::truth(frame.name == *name)
                            | Code::any(named.map(|(step, _)| instance.in_step(step))))
                });
                running & Code::any(doing)
            }
            Atom::Idle(who) => {
                let work = level_of(*who).into_iter().flat_map(|level| &level.work);
                !(running & Code::any(work.map(|instance| instance.is(Status::Current))))
            }
            Atom::Count(count) => {
                let (model, mut terms) = (self.model, Vec::new());
                for member in model.concept_ids().filter(|&id| count.over.ranges_over(model.concept(id))) {
                    let members = [members, &[member]].concat();
                    let truth = self.connected(&count.body, faults, &mut |this, id, faults| {
                        this.atom(&count.atoms[id.index()], &members, faults)
                    });
                    terms.push(truth.then(&Code::number(1), &Code::number(0)));
                }
                sum(&terms).compare(count.comparison, &Code::number(count.number.min(LARGEST as u64) as i64))
            }
            Atom::Waits(who) => {
                let levels = level_of(Who::Is(*who)).into_iter().flat_map(Level::levels);
                let halted = levels.map(|level| {
                    let at_rest = |it: &Instance| it.is(Status::Inactive) | it.is(Status::Impasse);
                    &level.active & Code::all(level.work.iter().map(at_rest))
                });
                let work = level_of(Who::Is(*who)).into_iter().flat_map(|level| &level.work);
                running & Code::any(work.map(|instance| !instance.is(Status::Inactive))) & Code::any(halted)
            }
            Atom::Errs(_) | Atom::Digits(..) | Atom::WaitsFrom(_) => unreachable!("no flag reads these"),
            Atom::Time(comparison, time) => {
                let time = Code::number(self.seconds(*time));
                if self.at_start { Code::number(0) } else { Code::name("present_time") }
                    .compare(*comparison, &time)
            }
            Atom::Settled => running & Code::name("settled"),
            Atom::Finished => running & Code::name("finished"),
            Atom::Proposition(_) => Code::truth(false),
        }
    }

    pub fn seconds(&mut self, time: Time) -> i64 {
        if time >= LARGEST as Time {
            self.refuse(&format!("a time of {time} seconds"), None, "Promela's integers have 32 bits");
            return 0;
        }
        time as i64
    }
}

/// By halves, so that the brackets stay shallow.
fn sum(terms: &[Code]) -> Code {
    match terms.split_at(terms.len() / 2) {
        ([], rest) => rest.first().cloned().unwrap_or_else(|| Code::number(0)),
        (left, right) => sum(left).with('+', &sum(right)),
    }
}
