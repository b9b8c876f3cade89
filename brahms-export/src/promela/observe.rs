//! Keeps the flags that the properties read up to date.

use brahms_model::ir::{Atom, ConceptId, Formula, Time};

use super::claims::{Claims, Deadline, Trigger};
use super::code::Code;
use super::evaluate::Scope;
use super::instances::{Status, calls};
use super::statement::Statement;
use super::term::LARGEST;
use super::translator::{Faults, Translator};
use super::variables::Store;

impl Translator<'_> {
    /// Brings the flags up to date, and sets `must_pause` if any changes. It also sets their first values.
    pub fn observe(&mut self, claims: &Claims) -> Vec<Statement> {
        self.at_start = true;
        let (values, _) = self.flag_values(claims);
        self.at_start = false;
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

        let (values, faults) = self.flag_values(claims);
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

    /// What is wrong with the atoms at the start.
    pub fn first_faults(&mut self, claims: &Claims) -> Faults {
        self.at_start = true;
        let (_, faults) = self.flag_values(claims);
        self.at_start = false;
        faults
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

    fn flag_values(&mut self, claims: &Claims) -> (Vec<Code>, Faults) {
        let mut faults = Faults::default();
        (
            claims.flags.iter().map(|(_, formula, _)| self.state_formula(formula, &mut faults)).collect(),
            faults,
        )
    }

    pub fn state_formula(&mut self, formula: &Formula, faults: &mut Faults) -> Code {
        let parts: Vec<Code> =
            formula.operands().into_iter().map(|part| self.state_formula(part, faults)).collect();
        match formula {
            Formula::Constant(truth) => Code::truth(*truth),
            Formula::Atom(id) => {
                self.place = self.request.properties.atoms[id.index()].span.or(self.place);
                self.atom(self.request.properties.atom(*id), faults)
            }
            Formula::Not(_) => !&parts[0],
            Formula::And(_) => Code::all(parts),
            Formula::Or(_) => Code::any(parts),
            Formula::Implies(..) => !&parts[0] | &parts[1],
            Formula::Iff(..) => (&parts[0] & &parts[1]) | (!&parts[0] & !&parts[1]),
            _ => unreachable!("a flag has no temporal operator"),
        }
    }

    fn atom(&mut self, atom: &Atom, faults: &mut Faults) -> Code {
        let (performers, running) = (self.performers.clone(), Code::truth(!self.at_start));
        let level_of = |who| {
            performers.iter().find(|performer| performer.concept == who).map(|performer| &performer.level)
        };
        match atom {
            Atom::Believes(who, test) => self.test(&Scope::new(*who, Store::Beliefs(*who)), test, faults),
            Atom::Fact(test) => self.test(&Scope::new(ConceptId(0), Store::Facts), test, faults),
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
                !(running
                    & Code::any(
                        level_of(*who)
                            .into_iter()
                            .flat_map(|level| &level.work)
                            .map(|instance| instance.is(Status::Current)),
                    ))
            }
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
