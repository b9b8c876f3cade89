//! Activities of every kind, each declared for the one call that is made to it.

use std::fmt::Write;

use super::frames::{Scope, type_name};
use super::{AREAS, Feature, Sort, Writer};

/// An activity's kind, its own fields, and its parameter `it` with the argument for it.
type Declaration = (&'static str, String, Option<(Sort, String)>);

impl Writer {
    pub(super) fn call(&mut self, scope: &Scope, activities: &mut String) -> String {
        if self.sometimes(Feature::Library, 25) {
            return self.library_call(scope);
        }
        let name = self.name("act");
        self.deeds.extend(scope.owners.iter().map(|&owner| (owner, name.clone())));
        let (kind, mut fields, parameter) =
            if scope.depth < 2 && self.sometimes(Feature::Composites, 35 - 25 * scope.depth) {
                self.composite(scope)
            } else {
                let (kind, fields, parameter) = self.timed(scope);
                let counted = matches!(parameter, Some((Sort::Integer, _)));
                (kind, format!("{} {fields}", self.duration(counted)), parameter)
            };
        if self.chance(30) {
            let by_parameter = matches!(parameter, Some((Sort::Integer, _))) && self.chance(70);
            let priority =
                if by_parameter { format!("it{}", scope.depth) } else { self.number(0..3).to_string() };
            fields = format!("priority: {priority}; {fields}");
        }
        let it = format!("it{}", scope.depth);
        let (parameter, argument) = parameter
            .map(|(sort, argument)| (format!("{} {it}", type_name(sort)), argument))
            .unwrap_or_default();
        writeln!(activities, "    {kind} {name}({parameter}) {{ {} }}", fields.replace('@', &it)).unwrap();
        format!(" {name}({argument});")
    }

    fn duration(&mut self, has_parameter: bool) -> String {
        if has_parameter && self.chance(60) {
            return "max_duration: @;".into();
        }
        if self.sometimes(Feature::RandomDurations, 45) {
            let least = self.number(0..3);
            return format!(
                "random: true; min_duration: {least}; max_duration: {};",
                least + self.number(1..3)
            );
        }
        format!(
            "max_duration: {};",
            self.pick(self.or_in_races::<&[u32]>(&[0, 1, 1, 2, 2, 3, 4], &[0, 0, 1]))
        )
    }

    fn timed(&mut self, scope: &Scope) -> Declaration {
        let when = self.pick(&["", self.or_in_races("", " when: start;"), " when: start;"]);
        if scope.runs_once && self.sometimes(Feature::Creation, 35) {
            return self.creation(when);
        }
        if self.sometimes(Feature::Moves, 40) {
            let mut fields = String::from("location: @;");
            for field in ["detectDepartureIn", "detectArrivalIn"] {
                if self.chance(30) {
                    write!(fields, " {field}: {}; {field}SubAreas: {};", self.pick(&AREAS), self.chance(60))
                        .unwrap();
                }
            }
            return ("move", fields, Some((Sort::Area, self.argument(scope, Sort::Area))));
        }
        if self.sometimes(Feature::Containment, 50) {
            let item = Some((Sort::Thing, self.argument(scope, Sort::Thing)));
            if self.chance(55) {
                return ("get", format!("items: @{};{when}", self.pick(&["", "", ", Cup"])), item);
            }
            let destination =
                self.pick(&["", " destination: Yard;", " destination: Bob;", " destination: Box;"]);
            return ("put", format!("items: @;{destination}{when}"), item);
        }
        if self.sometimes(Feature::Messages, 50) {
            let about = format!("about: {};{when}", self.transfers(scope));
            if self.chance(30) {
                let to = if self.chance(40) {
                    format!(" to: {}; toSubAreas: {};", self.pick(&AREAS), self.chance(60))
                } else {
                    String::new()
                };
                return ("broadcast", about + &to, None);
            }
            let also = self.pick(&["", "", ", Box", ", Bob"]);
            return (
                "communicate",
                format!("with: @{also}; {about}"),
                Some((Sort::Crew, self.argument(scope, Sort::Crew))),
            );
        }
        if self.sometimes(Feature::Library, 30) {
            return ("gesture", "gesture: calm;".into(), None);
        }
        if self.sometimes(Feature::Errors, 8) {
            return ("java", "class: \"org.example.Missing\";".into(), None);
        }
        let seconds = if self.sometimes(Feature::Errors, 40) {
            self.value(scope, Sort::Integer)
        } else {
            self.argument(scope, Sort::Integer)
        };
        ("primitive_activity", String::new(), self.chance(35).then_some((Sort::Integer, seconds)))
    }

    fn transfers(&mut self, scope: &Scope) -> String {
        // An activity does not see its caller's variables.
        let scope = Scope { owners: scope.owners.clone(), ..Scope::default() };
        let transfers: Vec<_> = (0..self.number(1..3))
            .map(|_| {
                let topic = if self.chance(15) { self.instance().into() } else { self.pattern(&scope) };
                format!("{}({topic})", self.pick(&["send", "send", "receive"]))
            })
            .collect();
        transfers.join(", ")
    }

    fn composite(&mut self, scope: &Scope) -> Declaration {
        let single = Scope { sets: Vec::new(), ..scope.clone() };
        let sort = self.pick(&[Sort::Integer, Sort::Crew]);
        let parameter = self.chance(40).then(|| (sort, self.argument(&single, sort)));
        let names = parameter.iter().map(|_| (format!("it{}", scope.depth), sort)).collect();
        let inner = Scope { names, depth: scope.depth + 1, ..single };
        let end = if self.chance(30) { "detectable" } else { "nowork" };
        let workframes = self.number(1..3);
        let (detectables, sections) = (self.detectables(&inner, 50), self.sections(&inner, workframes));
        ("composite_activity", format!("end_condition: {end};\n{detectables}{sections}   "), parameter)
    }

    fn creation(&mut self, when: &str) -> Declaration {
        let place = self.pick(&["", " location: Hall;", " location: Yard;"]);
        let (kind, fields) = match self.number(0..5) {
            0 | 1 => ("create_agent", format!("memberof: Recruit;{place}")),
            2 => ("create_area", "instanceof: Building; partof: Hall; inhabitants: Bob;".into()),
            3 => {
                return (
                    "create_object",
                    format!("action: new; source: Thing; destination: @;{place}{when}"),
                    Some((Sort::Thing, "made".into())),
                );
            }
            _ => {
                return (
                    "create_object",
                    format!("action: copy; source: Cup; destination: @;{place}{when}"),
                    Some((Sort::Thing, "made".into())),
                );
            }
        };
        (kind, fields + when, None)
    }

    fn library_call(&mut self, scope: &Scope) -> String {
        let topic = self.topic();
        let subject = if self.chance(70) { topic.subject.into() } else { self.concept(scope, true) };
        match (topic.attribute.strip_prefix("m("), self.number(0..5)) {
            (_, 0) => " println(\"100% \\\"done\\\" */\");".into(),
            (_, 1) => format!(" retractBelief({subject}, \"{}\");", self.pick(&["likes", "m"])),
            (Some(key), _) => format!(" retractBelief({subject}, \"m\", {key};"),
            (None, _) => format!(" retractBelief({subject}, \"{}\");", topic.attribute),
        }
    }
}
