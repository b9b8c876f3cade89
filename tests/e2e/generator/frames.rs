//! Frames, guards, concludes and detectables.

use std::fmt::Write;

use super::{Feature, Mode, Sort, Topic, Writer};

/// Where a frame is being written.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The declared performers that will have it.
    pub owners: Vec<&'static str>,
    /// Variables and parameters that have one value.
    pub names: Vec<(String, Sort)>,
    /// `collectall` variables.
    pub sets: Vec<(String, Sort)>,
    /// How many composites it is in.
    pub depth: u32,
    /// Whether its steps run a bounded number of times.
    pub runs_once: bool,
}

impl Writer {
    pub(super) fn behaviour(&mut self, owners: &[&'static str], workframes: u32) -> String {
        // A created agent inherits the group's frames, so only those of one performer may create.
        self.sections(
            &Scope { owners: owners.to_vec(), runs_once: owners.len() == 1, ..Scope::default() },
            workframes,
        )
    }

    pub(super) fn created_behaviour(&mut self) -> String {
        self.sections(&Scope::default(), 1)
    }

    pub(super) fn sections(&mut self, scope: &Scope, workframes: u32) -> String {
        let mut activities = String::new();
        let workframes: String = (0..workframes).map(|_| self.workframe(scope, &mut activities)).collect();
        let thoughts = if self.has(Feature::Thoughts) {
            self.number(0..if scope.depth == 0 { 3 } else { 2 })
        } else {
            0
        };
        let thoughtframes: String = (0..thoughts).map(|_| self.thoughtframe(scope)).collect();
        format!("  activities:\n{activities}  workframes:\n{workframes}  thoughtframes:\n{thoughtframes}")
    }

    fn thoughtframe(&mut self, scope: &Scope) -> String {
        let (name, repeat, priority) = (self.name("think"), self.chance(45), self.number(0..2));
        let mut scope = Scope { runs_once: scope.runs_once && !repeat, ..scope.clone() };
        let head = self.variables_and_guard(&mut scope, 90, false);
        let body: String = (0..self.number(1..3)).map(|_| self.conclude(&scope, false)).collect();
        format!(
            "    thoughtframe {name} {{ repeat: {repeat}; priority: {priority};\n{head}      do {{{body} }} }}\n"
        )
    }

    fn workframe(&mut self, scope: &Scope, activities: &mut String) -> String {
        let (name, repeat) = (self.name("work"), self.sometimes(Feature::Cycles, 50));
        self.deeds.extend(scope.owners.iter().map(|&owner| (owner, name.clone())));
        let mut fields = format!("repeat: {repeat};");
        if self.chance(65) {
            write!(fields, " priority: {};", self.number(0..3)).unwrap();
        }
        if scope.owners == ["Box"] && self.chance(35) {
            fields += " type: dataframe;";
        }
        let mut scope = Scope { runs_once: scope.runs_once && !repeat, ..scope.clone() };
        let mut head = self.variables_and_guard(&mut scope, self.or_in_races(55, 75), true);
        let mut body = String::new();
        let calls = if self.chance(self.or_in_races(12, 35)) { 0 } else { self.number(1..3) };
        for _ in 0..calls {
            if self.chance(self.or_in_races(35, 70)) {
                body += &self.conclude(&scope, true);
            }
            body += &self.call(&scope, activities);
        }
        if body.contains("(made)") {
            head.insert_str(0, "      variables: forone(Thing) made;\n");
            body += " conclude((made.p = true));";
        }
        for _ in 0..self.number(u32::from(calls == 0)..3) {
            body += &self.conclude(&scope, true);
        }
        if self.sometimes(Feature::Creation, 12) {
            let doomed = self.concept(&scope, true);
            write!(body, " delete {doomed};").unwrap();
        }
        format!("    workframe {name} {{ {fields}\n{head}      do {{{body} }} }}\n")
    }

    fn variables_and_guard(&mut self, scope: &mut Scope, guarded: u32, detects: bool) -> String {
        let (mut variables, mut conditions) = (String::new(), Vec::new());
        for percent in [50, 15] {
            if !self.sometimes(Feature::Variables, percent) {
                break;
            }
            let (name, quantifier) = (self.name("v"), self.pick(&["foreach", "forone", "collectall"]));
            let (sort, condition) = self.binding(scope, &name);
            write!(variables, " {quantifier}({}) {name};", type_name(sort)).unwrap();
            conditions.push(condition);
            // The instances of a frame multiply the times that its steps run.
            scope.runs_once = false;
            if quantifier == "collectall" { &mut scope.sets } else { &mut scope.names }.push((name, sort));
        }
        for percent in [guarded, 20] {
            if self.chance(if conditions.is_empty() { percent } else { percent / 2 }) {
                let at = self.number(0..conditions.len() as u32 + 1) as usize;
                conditions.insert(at, self.condition(scope));
            }
        }
        let mut text = String::new();
        if !variables.is_empty() {
            writeln!(text, "      variables:{variables}").unwrap();
        }
        if detects {
            text += &self.detectables(scope, self.or_in_races(55, 75));
        }
        writeln!(text, "      when({})", conditions.join(" and ")).unwrap();
        text
    }

    /// A sort for a new variable, and a condition that gives it values.
    fn binding(&mut self, scope: &Scope, name: &str) -> (Sort, String) {
        if self.sometimes(Feature::Maps, 50) {
            let condition = if self.chance(50) {
                format!("known(Ann.m({name}))")
            } else {
                format!("knownval(Ann.m({name}) < 2)")
            };
            return (Sort::Integer, condition);
        }
        if self.sometimes(Feature::Relations, 50) {
            let subject = self.concept(scope, false);
            return (Sort::Crew, format!("knownval({subject} likes {name}{})", self.truth()));
        }
        let Topic { subject, attribute, sort } = self.topic();
        if self.chance(40) {
            return (sort, format!("knownval({name} = {subject}.{attribute})"));
        }
        let of_subject = if self.agents.contains(&subject) { Sort::Crew } else { Sort::Thing };
        let constant = self.known_constant(sort);
        let condition = match self.number(0..3) {
            0 => format!("known({name}.{attribute})"),
            1 => format!("not({name}.{attribute} = {constant})"),
            _ => format!("knownval({name}.{attribute} != {constant})"),
        };
        (of_subject, condition)
    }

    fn condition(&mut self, scope: &Scope) -> String {
        match self.number(0..10) {
            0 if self.has(Feature::Maps) => {
                format!("{}(Ann.{})", self.pick(&["known", "unknown"]), self.pick(&["m", "spare"]))
            }
            0 | 1 => format!("{}({})", self.pick(&["known", "unknown"]), self.slot(scope).0),
            2..=4 => format!("not({})", self.test(scope)),
            _ => format!("knownval({})", self.test(scope)),
        }
    }

    pub(super) fn test(&mut self, scope: &Scope) -> String {
        if self.sometimes(Feature::Relations, 20) {
            return self.pair(scope);
        }
        if self.sometimes(Feature::Containment, 20) {
            return format!("{} contains {}{}", self.agent(), self.known_constant(Sort::Thing), self.truth());
        }
        let (slot, sort) = self.slot(scope);
        let comparison = match sort {
            Sort::Integer | Sort::Long | Sort::Double => self.pick(&["=", "!=", "<", "<=", ">", ">="]),
            _ => self.pick(&["=", "=", "!="]),
        };
        let right = if self.chance(80) { self.constant(sort) } else { self.value(scope, sort) };
        format!("{slot} {comparison} {right}")
    }

    fn pair(&mut self, scope: &Scope) -> String {
        format!("{} likes {}{}", self.concept(scope, false), self.argument(scope, Sort::Crew), self.truth())
    }

    pub(super) fn conclude(&mut self, scope: &Scope, has_facts: bool) -> String {
        let change = if self.sometimes(Feature::Unread, 45) {
            self.unread_change(scope)
        } else if self.sometimes(Feature::Relations, 20) {
            self.pair(scope)
        } else if self.sometimes(Feature::Maps, 12) {
            self.pick(&["Ann.spare = Ann.m", "Ann.m = Ann.spare"]).into()
        } else {
            let (slot, sort) = self.slot(scope);
            let counts = sort == Sort::Integer && self.mode == Mode::Unbounded && self.chance(30);
            let value = if counts { format!("{slot} + 1") } else { self.value(scope, sort) };
            format!("{slot} = {value}")
        };
        let mut certainties = String::new();
        for word in &["bc", "fc"][..1 + usize::from(has_facts)] {
            if self.sometimes(Feature::Chance, 22) {
                write!(certainties, ", {word}: {}", self.certainty()).unwrap();
            } else if has_facts && self.chance(10) {
                write!(certainties, ", {word}: 0").unwrap();
            }
        }
        format!(" conclude(({change}){certainties});")
    }

    fn certainty(&mut self) -> &'static str {
        self.pick(&["50", "50", "25", "90", "12.5", "current.odds"])
    }

    pub(super) fn detectables(&mut self, scope: &Scope, percent: u32) -> String {
        let mut text = String::new();
        for percent in [percent, 35] {
            if !self.sometimes(Feature::Detectables, percent) {
                break;
            }
            let name = self.name("notice");
            let when = if self.sometimes(Feature::Percentages, 55) {
                format!("when({}) ", self.pick(&[0, 50, 50, 100]))
            } else {
                String::new()
            };
            let pattern = if self.chance(70) { self.test(scope) } else { self.pattern(scope) };
            let odds = if self.sometimes(Feature::Chance, 25) {
                format!(", dc: {}", self.certainty())
            } else {
                String::new()
            };
            let action = self.pick(&[
                "continue",
                "continue",
                "impasse",
                "impasse",
                "abort",
                "complete",
                "end_activity",
            ]);
            writeln!(text, "        detectable {name} {{ {when}detect(({pattern}){odds}) then {action}; }}")
                .unwrap();
        }
        if text.is_empty() { text } else { format!("      detectables:\n{text}") }
    }

    /// A pattern that is no plain test.
    pub(super) fn pattern(&mut self, scope: &Scope) -> String {
        if self.sometimes(Feature::Relations, 35) {
            return format!("{} likes {}", self.concept(scope, false), self.pick(&["?", "<Crew>"]));
        }
        if self.sometimes(Feature::Maps, 25) {
            return "Ann.m".into();
        }
        if self.sometimes(Feature::Library, 25) {
            return format!("{}.gesture = calm", self.agent());
        }
        let Topic { subject, attribute, sort } = self.topic();
        let any = if self.agents.contains(&subject) { "<Crew>" } else { "<Thing>" };
        match self.number(0..3) {
            0 => format!("{any}.{attribute} = {}", self.constant(sort)),
            1 => format!("{subject}.{attribute} = ?"),
            _ => self.slot(scope).0,
        }
    }

    pub(super) fn slot(&mut self, scope: &Scope) -> (String, Sort) {
        let Topic { subject, attribute, sort } = self.topic();
        if attribute.starts_with("m(") && self.sometimes(Feature::ComputedKeys, 60) {
            return (format!("{subject}.m({})", self.computed_key()), sort);
        }
        if attribute.starts_with("m(")
            && let Some(key) = self.named(scope, Sort::Integer, 50)
        {
            return (format!("{subject}.m({key})"), sort);
        }
        let of_subject = if self.agents.contains(&subject) { Sort::Crew } else { Sort::Thing };
        let subject = match self.named(scope, of_subject, 60) {
            Some(name) => name,
            None if scope.owners.len() > 1 && self.chance(40) || scope.owners == [subject] => {
                "current".into()
            }
            None => subject.into(),
        };
        (format!("{subject}.{attribute}"), sort)
    }

    /// An expression that leads to few values, however often it is concluded.
    pub(super) fn value(&mut self, scope: &Scope, sort: Sort) -> String {
        if let Some(name) = self.named(scope, sort, 50) {
            return name;
        }
        let (slot, of_slot) = self.slot(scope);
        match sort {
            Sort::Integer | Sort::Long | Sort::Double if self.sometimes(Feature::Conversions, 50) => {
                self.conversion(scope, sort)
            }
            Sort::Long if self.chance(70) => self.extreme_value(scope),
            _ if of_slot != sort || self.chance(25) => self.constant(sort),
            Sort::Integer if self.sometimes(Feature::Errors, 50) => format!("2 / {slot}"),
            Sort::Integer => {
                let forms = [
                    "(# + 1) mod 3",
                    "(# + 1) mod 3",
                    "(# * 2) mod 3",
                    "# div 2",
                    "-#",
                    "(# ^ 2 - 1) mod 3",
                    "#",
                ];
                self.pick(&forms).replace('#', &slot)
            }
            Sort::Double => self.pick(&["(# + 1.5) mod 3", "2 - #", "#"]).replace('#', &slot),
            _ => {
                if self.chance(40) {
                    slot
                } else {
                    self.constant(sort)
                }
            }
        }
    }

    /// A name or a constant, which is never absent.
    pub(super) fn argument(&mut self, scope: &Scope, sort: Sort) -> String {
        self.named(scope, sort, 75).unwrap_or_else(|| self.known_constant(sort).into())
    }

    pub(super) fn concept(&mut self, scope: &Scope, any: bool) -> String {
        if !scope.owners.is_empty() && self.chance(40) {
            return "current".into();
        }
        let sort = if any && self.chance(40) { Sort::Thing } else { Sort::Crew };
        self.argument(scope, sort)
    }

    fn named(&mut self, scope: &Scope, sort: Sort, percent: u32) -> Option<String> {
        let names: Vec<_> = scope.names.iter().chain(&scope.sets).filter(|it| it.1 == sort).collect();
        (!names.is_empty() && self.chance(percent)).then(|| self.pick(&names).0.clone())
    }
}

pub(super) fn type_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Boolean => "boolean",
        Sort::Integer => "int",
        Sort::Long => "long",
        Sort::Double => "double",
        Sort::Symbol => "symbol",
        Sort::Area => "Building",
        Sort::Crew => "Crew",
        Sort::Thing => "Thing",
    }
}
