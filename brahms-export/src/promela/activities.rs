//! `Pop_begin` and the finish turn: arguments, durations, and the moments at which `when(N)` detectables look.

use brahms_model::ir::{Action, Activity, ActivityKind, Call, Comparison, DetectableKey, Expr, Name, Value};

use super::code::{Code, Tag};
use super::effects::Phase;
use super::evaluate::{Scope, names_in};
use super::instances::{Instance, Status, calls};
use super::statement::{Statement, printable};
use super::term::Term;
use super::translator::{Faults, Translator};
use super::turn::Deed;

/// The variables of a workframe with `when(N)` detectables.
struct Marks {
    /// The whole duration, and how much of it will have been spent at the next finishing time.
    length: Code,
    next: Code,
    /// Each detectable, whether its look is still to come, and the moment for it.
    looks: Vec<(DetectableKey, Code, Code)>,
}

impl Translator<'_> {
    /// Those that call an activity other than a composite.
    pub fn timed_steps(&self, instance: &Instance) -> Vec<usize> {
        let steps = calls(&self.model.frames[instance.frame]).map(|(step, _)| step);
        steps.filter(|step| !instance.inner.contains_key(step)).collect()
    }

    /// Whether the instance is in such an activity.
    pub fn is_running(&self, instance: &Instance) -> Code {
        let has_timed = !self.timed_steps(instance).is_empty();
        let in_composite = Code::any(instance.inner.keys().map(|&step| instance.at(step)));
        Code::truth(has_timed) & instance.is(Status::Current) & &instance.progress().begun & !in_composite
    }

    /// The seconds to the earliest time at which its activity can finish, or a detectable looks.
    pub fn time_left(&mut self, instance: &Instance) -> Code {
        self.counter_of(&instance.name, "left", 1)
    }

    /// By how much a random duration can still be longer than that. It is revealed as it ends.
    fn slack(&mut self, instance: &Instance) -> Option<Code> {
        let frame = &self.model.frames[instance.frame];
        let is_random =
            |call: &Call| self.model.activities[call.activity].random != Expr::Value(Value::Boolean(false));
        (frame.calls().any(is_random) && self.marks(instance).is_none())
            .then(|| self.counter_of(&instance.name, "slack", 1))
    }

    /// Chooses whether a random duration that can be over is.
    pub fn reveal(&mut self, instance: &Instance, running: &Code) {
        let (Some(slack), left) = (self.slack(instance), self.time_left(instance)) else { return };
        self.when(&(running & left.is(0) & !slack.is(0)), |this| {
            let over = this.capture(|this| this.set_to(&slack, 0));
            let not_yet = this.capture(|this| {
                this.set(&slack, &slack.with('-', &Code::number(1)));
                this.set_to(&left, 1);
            });
            this.choose(vec![(Code::truth(true), over), (Code::truth(true), not_yet)]);
        });
    }

    fn marks(&mut self, instance: &Instance) -> Option<Marks> {
        let (model, hundred) = (self.model, Code::number(100));
        let detectables = model.frames[instance.frame].detectables.iter();
        let marked: Vec<_> = detectables
            .filter_map(|&key| Some((key, Code::number(model.detectables[key].at_percent?.into()))))
            .collect();
        marked.first()?;
        let (length, next) =
            (self.counter_of(&instance.name, "length", 1), self.counter_of(&instance.name, "next", 1));
        let looks = marked.into_iter().map(|(key, percent)| {
            // In two parts, so that the product cannot overflow.
            let part = |operator| length.with(operator, &hundred).with('*', &percent);
            (
                key,
                self.mark_flag(instance, key, "to_look"),
                part('/').with('+', &part('%').with('/', &hundred)),
            )
        });
        Some(Marks { looks: looks.collect(), length, next })
    }

    pub fn clear_activity(&mut self, instance: &Instance) {
        self.set_flag(&instance.progress().begun, false);
        let mut variables = vec![self.time_left(instance)];
        variables.extend(self.slack(instance));
        if let Some(Marks { length, next, looks }) = self.marks(instance) {
            variables
                .extend([length, next].into_iter().chain(looks.into_iter().map(|(_, to_look, _)| to_look)));
        }
        variables.iter().for_each(|variable| self.set_to(variable, 0));
        self.clear_bindings(&instance.arguments());
    }

    pub fn forget_holding(&mut self, instance: &Instance) {
        for (key, ..) in self.marks(instance).map_or_else(Vec::new, |marks| marks.looks) {
            if self.model.detectables[key].action == Action::Impasse {
                let holding = self.mark_flag(instance, key, "holding");
                self.set_flag(&holding, false);
            }
        }
    }

    /// Whether each combination of `collectall` values is one of the instance's, and the scope of the call for it.
    pub fn call_scopes(&mut self, instance: &Instance, call: &Call) -> Vec<(Code, Scope)> {
        let names = names_in(|mut visit| call.arguments.iter().for_each(|it| it.walk(&mut visit)));
        self.combinations(&instance.scope, &names)
    }

    pub fn begin(&mut self, instance: &Instance, step: usize, call: &Call) {
        let activity = &self.model.activities[call.activity];
        let mut faults = Faults::default();
        let mut scopes = self.call_scopes(instance, call);
        let mut kept = Vec::new();
        for (combination, (member, scope)) in scopes.iter_mut().enumerate() {
            let (caller, mut met) = (scope.clone(), Faults::default());
            for (index, argument) in
                (0..).zip(&call.arguments).filter(|(_, argument)| caller.unbound(argument).is_none())
            {
                let value = self.evaluate(&caller, argument, &mut met);
                met.error(!value.present(), "an argument has no value", call.span);
                scope.names.push((Name::Parameter(call.activity, index), value.given_present()));
                if !matches!(activity.kind, ActivityKind::Primitive | ActivityKind::Print { .. }) {
                    let value = self.as_parameter(activity.parameters[index as usize].of_type, &value);
                    // A composite has one level, whichever value it is passed.
                    let combination = if activity.composite().is_some() { 0 } else { combination };
                    kept.push((member.clone(), self.argument_name(step, call, index, combination), value));
                }
            }
            self.check_fields(scope, call, &mut met);
            faults.add(member, &met);
        }
        let duration = if activity.composite().is_some() {
            let several = scopes.iter().enumerate().map(|(index, (member, _))| {
                member & Code::any(scopes[..index].iter().map(|(other, _)| other.clone()))
            });
            faults.error(Code::any(several), "a composite is passed several values", call.span);
            None
        } else {
            Some(self.first_duration(&scopes, activity, call, &mut faults))
        };
        self.stop_at(&faults);

        self.announce(instance, activity, "starts");
        self.set_flag(&instance.progress().begun, true);
        for (member, name, value) in kept {
            self.when(&member, |this| this.bind(&instance.arguments(), &name, &value));
        }
        if let Some((shortest, longest)) = duration {
            self.schedule(instance, &shortest, &longest);
            self.apply(instance, step, call, Phase::Start);
        }
    }

    /// The least and the greatest duration, for the first of the combinations.
    fn first_duration(
        &mut self,
        scopes: &[(Code, Scope)],
        activity: &Activity,
        call: &Call,
        faults: &mut Faults,
    ) -> (Term, Term) {
        let mut field = |expr| {
            Term::first_of(
                scopes.iter().map(|(member, scope)| (member.clone(), self.value(scope, expr))).collect(),
            )
        };
        let (random, least, greatest) =
            (field(&activity.random), field(&activity.min_duration), field(&activity.max_duration));
        let goal = if let ActivityKind::Move { location, .. } = &activity.kind {
            Some(field(location))
        } else {
            None
        };
        let (least, zero) = (least.or_else(&random.has(Tag::True), &greatest), Term::integer(0));
        let valid = |seconds: &Term| seconds.compare(Comparison::GreaterOrEqual, &zero);
        let is_flag = random.has_any(|tag| matches!(tag, Tag::True | Tag::False));
        faults.error(
            !(valid(&greatest) & is_flag & valid(&least)),
            "a duration is no number of seconds",
            call.span,
        );
        let (mut least, mut greatest) = (least.given_number(), greatest.given_number());
        let by_route = greatest.same(&zero);
        if let Some((goal, (_, scope))) = goal.filter(|_| !by_route.is_false()).zip(scopes.first()) {
            let route = self.route(scope.performer, &goal);
            (least, greatest) = (route.or_else(&by_route, &least), route.or_else(&by_route, &greatest));
        }
        if least != greatest {
            faults.error(
                least.compare(Comparison::Greater, &greatest),
                "a minimum duration is above its maximum",
                call.span,
            );
        }
        (least, greatest)
    }

    fn schedule(&mut self, instance: &Instance, shortest: &Term, longest: &Term) {
        let most = longest.domain.bounds().1;
        let left = self.counter_of(&instance.name, "left", most);
        let Some(marks) = self.marks(instance) else {
            self.set(&left, &shortest.number);
            if shortest != longest
                && let Some(slack) = self.slack(instance)
            {
                self.counter_of(&instance.name, "slack", most);
                self.set(&slack, &longest.number.with('-', &shortest.number));
                self.reveal(instance, &Code::truth(true));
            }
            return;
        };
        let [length, _] = ["length", "next"].map(|part| self.counter_of(&instance.name, part, most));
        self.set(&length, &shortest.number);
        if shortest != longest {
            self.emit(Statement::Raise(length.text(&|_| String::new()), longest.number.clone()));
        }
        marks.looks.iter().for_each(|(_, to_look, _)| self.set(to_look, &!length.is(0)));
        self.aim(instance, &marks);
    }

    /// Sets the next finishing time: that of the next look, or the end.
    fn aim(&mut self, instance: &Instance, marks: &Marks) {
        let left = self.time_left(instance);
        self.set(&left, &marks.length.with('-', &marks.next));
        for (_, to_look, moment) in &marks.looks {
            let wait = moment.with('-', &marks.next);
            self.when(&(to_look & wait.below(&left)), |this| this.set(&left, &wait));
        }
        self.set(&marks.next, &marks.next.with('+', &left));
    }

    /// Runs on into the steps after the activity, if that does finish.
    pub fn finish(&mut self, instance: &Instance, step: usize, call: &Call) {
        let activity = &self.model.activities[call.activity];
        if activity.composite().is_none() {
            if let Some(marks) = self.marks(instance) {
                self.take_looks(instance, &marks);
            }
            self.apply(instance, step, call, Phase::End);
        }
        self.announce(instance, activity, "ends");
    }

    fn take_looks(&mut self, instance: &Instance, marks: &Marks) {
        let due: Vec<Code> =
            marks.looks.iter().map(|(_, to_look, moment)| to_look & moment.equals(&marks.next)).collect();
        for ((key, ..), due) in marks.looks.iter().zip(&due) {
            self.when(due, |this| this.look(&instance.scope, *key));
        }
        let mut acting = Vec::new();
        for ((key, to_look, _), due) in marks.looks.iter().zip(&due) {
            let action = self.model.detectables[*key].action;
            let flag = (action != Action::Continue).then(|| {
                self.mark_flag(instance, *key, if action == Action::Impasse { "holding" } else { "acting" })
            });
            self.when(due, |this| {
                if let Some(flag) = &flag {
                    let mut faults = Faults::default();
                    let holds = this.holds(&instance.scope, *key, &mut faults);
                    this.check(&faults);
                    this.set(flag, &holds);
                }
                this.set_flag(to_look, false);
            });
            acting.extend(flag.map(|flag| (action, flag)));
        }
        self.aim(instance, marks);
        acting.sort_by_key(|&(action, _)| action);
        for (action, flag) in &acting {
            let label = self.label_of(instance, Deed::Act(*action));
            self.when(flag, |this| {
                acting
                    .iter()
                    .filter(|(other, _)| *other != Action::Impasse)
                    .for_each(|(_, flag)| this.set_flag(flag, false));
                if *action == Action::Impasse {
                    let watching = this.counter_of(&instance.name, "watching", 1);
                    this.set_flag(&watching, true);
                }
                this.goto(&label);
            });
        }
        let left = self.time_left(instance);
        self.when(&!left.is(0), |this| this.goto("fired"));
    }

    fn announce(&mut self, instance: &Instance, activity: &Activity, verb: &str) {
        let who = printable(&self.model.concept(instance.scope.performer).name);
        self.emit(Statement::Print(format!("{who} {verb} {}", printable(&activity.name))));
    }
}
