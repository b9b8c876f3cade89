//! The frames that the members of a team share.

use std::fmt::Write;

use super::{Detail, Interruption, Outline, Team, Writer};

/// The least and the most seconds.
pub(super) type Range = (u32, u32);

const RANGES: [Range; 9] = [(3, 12), (2, 9), (1, 6), (4, 7), (0, 4), (1, 4), (1, 3), (1, 2), (0, 1)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Work,
    /// Leaves the member's name on the board.
    Sign,
    /// Fischer's protocol, which is safe or unsafe by a second.
    Claim,
    /// Chooses another member, and calls it.
    Visit,
    Walk,
    Carry,
    Shout,
    Composite,
    /// One activity straight after another.
    Sequel,
}

/// One stage as it is being written.
struct Stage {
    index: u32,
    range: Range,
    variables: String,
    guard: String,
    detectables: String,
    body: String,
}

#[derive(Default)]
struct Sections {
    activities: String,
    workframes: String,
}

pub(super) fn duration_fields((least, most): Range) -> String {
    if least == most {
        return format!("max_duration: {most};");
    }
    format!("random: true; min_duration: {least}; max_duration: {most};")
}

impl Writer {
    /// One of the widest that fit, or now and then a fixed duration.
    pub(super) fn range(&mut self, seconds: u32) -> Range {
        let fitting: Vec<_> = RANGES.into_iter().filter(|it| it.1 <= seconds.max(2)).take(4).collect();
        let (least, most) = self.pick(&fitting);
        if self.chance(20) { (most.div_ceil(2), most.div_ceil(2)) } else { (least, most) }
    }

    pub(super) fn stages(&mut self, outline: &Outline, team: &mut Team) -> String {
        let mut sections = Sections::default();
        sections.activities += "    primitive_activity pause(int seconds) { max_duration: seconds; }\n";
        let count = self.number(1..outline.most_stages + 1);
        let mut is_called = outline.interruption == Some(Interruption::Call) && team.name == "Crew";
        let mut walks = false;
        for index in 0..count {
            let kind = match outline.detail {
                Some(Detail::Location) if index == 0 => Kind::Walk,
                Some(Detail::Duration) if index == 0 => self.pick(&[Kind::Work, Kind::Sign]),
                _ => self.kind(outline, team, count),
            };
            is_called |= kind == Kind::Visit;
            walks |= matches!(kind, Kind::Walk | Kind::Sequel);
            let next = if outline.cycles { (index + 1) % count } else { index + 1 };
            let mut stage = Stage {
                index,
                range: self.range(outline.seconds / if kind == Kind::Claim { 2 } else { count }),
                variables: String::new(),
                guard: format!("knownval(current.stage = {index})"),
                detectables: String::new(),
                body: String::new(),
            };
            let after = if kind == Kind::Claim {
                self.claim(&mut stage, next, team, &mut sections)
            } else {
                self.errand(kind, &mut stage, team, &mut sections);
                next
            };
            if outline.interruption == Some(Interruption::Alarm) && (kind != Kind::Sequel || self.chance(30))
            {
                self.heed_alarm(&mut stage, outline.waits);
            }
            let Stage { range: (least, most), variables, guard, detectables, body, .. } = stage;
            writeln!(
                sections.workframes,
                "    workframe stage{index} {{ repeat: true; priority: 1; variables:{variables}\n      \
                 detectables:{detectables}\n      when({guard})\n      \
                 do {{ {body} conclude((current.stage = {after})); }} }}"
            )
            .unwrap();
            team.atoms.extend([format!("# does stage{index}"), format!("fact (#.stage = {next})")]);
            team.stages.push((format!("stage{index}"), least, most));
        }
        self.urgent_frames(outline, is_called, team, &mut sections);
        if walks && team.are_agents && self.chance(50) {
            self.greet(team, &mut sections);
        }
        format!("  activities:\n{}  workframes:\n{}", sections.activities, sections.workframes)
    }

    fn kind(&mut self, outline: &Outline, team: &Team, stages: u32) -> Kind {
        let mut kinds = vec![
            Kind::Work,
            Kind::Sign,
            Kind::Sign,
            Kind::Walk,
            Kind::Carry,
            Kind::Composite,
            Kind::Sequel,
            Kind::Sequel,
        ];
        if team.members.len() > 1 && outline.seconds > 4 {
            kinds.push(Kind::Visit);
        }
        if team.are_agents {
            kinds.push(Kind::Shout);
        }
        if stages == 1 && outline.seconds > 3 {
            kinds.extend([Kind::Claim; 3]);
        }
        self.pick(&kinds)
    }

    fn errand(&mut self, kind: Kind, stage: &mut Stage, team: &mut Team, sections: &mut Sections) {
        let (task, time) = (format!("task{}", stage.index), duration_fields(stage.range));
        let mut declaration = format!("primitive_activity {task}() {{ {time} }}");
        stage.body = format!("{task}();");
        let atom = match kind {
            Kind::Sign => {
                let (change, atom) = self.pick(&[
                    ("Board.last = current", "fact (Board.last = #)"),
                    ("Board.seen(current) = true", "fact (Board.seen(#) = true)"),
                    ("Board.count = (Board.count + 1) mod 3", "fact (Board.count = 2)"),
                ]);
                let odds = if self.chance(25) { ", fc: 50" } else { "" };
                write!(stage.body, " conclude(({change}){odds});").unwrap();
                atom
            }
            Kind::Visit => {
                let when = self.pick(&["start", "end"]);
                declaration = format!(
                    "communicate {task}({} it) {{ {time} with: it; about: send(it.called); when: {when}; }}",
                    team.name
                );
                stage.variables = format!(" forone({}) other;", team.name);
                stage.guard += " and knownval(other != current)";
                stage.body = format!(
                    "conclude((current.pal = other)); conclude((other.called = true), fc: 0); {task}(other);"
                );
                "(exists z in Crew: fact (z.pal = #))"
            }
            Kind::Walk => {
                let by_route = self.chance(30);
                declaration = format!(
                    "move {task}(Building it) {{ {} location: it; }}",
                    if by_route { "" } else { &time }
                );
                stage.body = format!("{task}(Yard);");
                if self.chance(40) {
                    let conclusion = self.pick(&[
                        "Board.last = current",
                        "Board.last = current",
                        "current.location = Nook",
                    ]);
                    write!(stage.body, " conclude(({conclusion}));").unwrap();
                }
                if by_route {
                    stage.range = (1, 2);
                    write!(stage.body, " {task}(Hall);").unwrap();
                }
                let sees = "(exists z in Crew: z believes (#.location = Hall))";
                self.pick(&["fact (#.location = Yard)", "fact (#.location = Hall)", sees])
            }
            Kind::Carry => {
                let index = stage.index;
                declaration = format!(
                    "get {task}() {{ {time} items: Cup; when: {}; }}\n    put drop{index}() {{ items: Cup; }}",
                    self.pick(&["start", "end"])
                );
                if self.chance(60) {
                    write!(stage.body, " drop{index}();").unwrap();
                }
                "fact (# contains Cup)"
            }
            Kind::Shout => {
                declaration = format!("broadcast {task}() {{ {time} about: send(Board.last); }}");
                stage.body = format!("conclude((Board.last = current), fc: 0); {task}();");
                "# believes (Board.last = #)"
            }
            Kind::Composite => {
                declaration = format!(
                    "composite_activity {task}() {{\n      activities: primitive_activity part() {{ {time} }}\n      \
                     workframes: workframe inner {{ do {{ part(); conclude((Board.last = current)); }} }} }}"
                );
                self.pick(&["# does part", "fact (Board.last = #)"])
            }
            Kind::Sequel => {
                let next = format!("sequel{}", stage.index);
                let sequel = self.pick(&[
                    "move #() { location: Yard; }",
                    "move #() { location: Nook; }",
                    "primitive_activity #() { max_duration: 1; }",
                    "primitive_activity #() {}",
                    "get #() { max_duration: 1; items: Cup; }",
                ]);
                write!(declaration, "\n    {}", sequel.replace('#', &next)).unwrap();
                write!(stage.body, " {next}(); conclude((Board.seen(current) = true));").unwrap();
                stage.range = (stage.range.0 + 1, stage.range.1 + 1);
                team.atoms.extend(self.chance(20).then(|| format!("# does {next}")));
                self.pick(&["fact (Board.seen(#) = true)", "fact (#.location = Hall)"])
            }
            Kind::Work | Kind::Claim => "# idle",
        };
        writeln!(sections.activities, "    {declaration}").unwrap();
        team.atoms.push(atom.into());
    }

    /// Gives the stage in which a member learns whether its claim stands.
    fn claim(&mut self, stage: &mut Stage, next: u32, team: &mut Team, sections: &mut Sections) -> u32 {
        let (index, (least, most)) = (stage.index, stage.range);
        let wait = (most + self.number(0..3)).saturating_sub(1).max(1);
        let hears = if team.are_agents { " detectable hear { detect((Board.owner)); }" } else { "" };
        writeln!(
            sections.activities,
            "    primitive_activity task{index}() {{ {} }}",
            duration_fields(stage.range)
        )
        .unwrap();
        stage.guard += " and knownval(Board.owner = Board)";
        stage.detectables += hears;
        stage.body = format!("task{index}(); conclude((Board.owner = current)); pause({wait});");
        stage.range = (least + wait, most + wait);
        writeln!(
            sections.workframes,
            "    workframe enter {{ repeat: true; priority: 1;\n      \
             when(knownval(current.stage = 9) and knownval(Board.owner = current))\n      \
             do {{ conclude((current.inside = true)); pause({}); conclude((current.inside = false));\n        \
             conclude((Board.owner = Board)); conclude((current.stage = {next})); }} }}\n    \
             workframe yield {{ repeat: true; priority: 1;\n      \
             when(knownval(current.stage = 9) and not(Board.owner = current))\n      \
             do {{ conclude((current.stage = {})); }} }}",
            wait + self.number(0..2),
            self.pick(&[index, next])
        )
        .unwrap();
        if team.are_agents {
            sections.activities += "    composite_activity await() { end_condition: detectable; }\n";
            writeln!(
                sections.workframes,
                "    workframe queue {{ repeat: true;\n      \
                 detectables: detectable free {{ detect((Board.owner = Board)) then abort; }}\n      \
                 when(knownval(current.stage = {index}) and not(Board.owner = Board)) do {{ await(); }} }}"
            )
            .unwrap();
        }
        team.atoms.extend(
            ["fact (#.inside = true)", "fact (#.inside = true)", "fact (Board.owner = #)"].map(String::from),
        );
        9
    }

    /// A frame for which it matters who has seen whom.
    fn greet(&mut self, team: &mut Team, sections: &mut Sections) {
        writeln!(
            sections.workframes,
            "    workframe greet {{ priority: {}; variables: forone({}) other;\n      \
             when(knownval(other != current) and knownval(other.location = {}))\n      \
             do {{ conclude((current.pal = other)); }} }}",
            self.pick(&[0, 2]),
            team.name,
            self.pick(&["Yard", "Yard", "Nook"])
        )
        .unwrap();
        team.atoms.push("(exists z in Crew: fact (z.pal = #))".into());
    }

    fn heed_alarm(&mut self, stage: &mut Stage, waits: bool) {
        let action =
            self.pick(&["continue", "continue", "impasse", "impasse", "abort", "complete", "end_activity"]);
        let action = if waits { "impasse" } else { action };
        let looks_once = !waits && action != "continue" && self.chance(50);
        let when = if looks_once {
            format!("when({}) ", self.pick(&[0, 30, 50, 50, 75, 100]))
        } else {
            String::new()
        };
        write!(stage.detectables, " detectable bell {{ {when}detect((Board.alarm = true)) then {action}; }}")
            .unwrap();
        if looks_once && self.chance(25) {
            stage.detectables += " detectable glance { when(50) detect((Board.alarm = true)) then impasse; }";
        }
        // A frame that the alarm ends would otherwise start again at once, for ever.
        if !matches!(action, "continue" | "impasse") {
            stage.guard += " and not(Board.alarm = true)";
        }
    }

    /// Frames that suspend a stage, or that come before the first.
    fn urgent_frames(
        &mut self,
        outline: &Outline,
        is_called: bool,
        team: &mut Team,
        sections: &mut Sections,
    ) {
        let range = self.pick(&[(1, 1), (1, 1), (2, 2), (1, 2)]);
        writeln!(sections.activities, "    primitive_activity respond() {{ {} }}", duration_fields(range))
            .unwrap();
        let mut add = |name: &str, fields: &str, guard: &str, after: &str| {
            writeln!(
                sections.workframes,
                "    workframe {name} {{ priority: 2;{fields} when(knownval({guard})) do {{ respond();{after} }} }}"
            )
            .unwrap();
            team.atoms.push(format!("# does {name}"));
        };
        if is_called {
            let fields = format!(
                "{}{}",
                if self.chance(60) { " repeat: true;" } else { "" },
                if team.are_agents { "" } else { " type: dataframe;" }
            );
            add("answer", &fields, "current.called = true", " conclude((current.called = false), fc: 0);");
        }
        if outline.interruption == Some(Interruption::Alarm) && self.chance(50) {
            add("react", "", "Board.alarm = true", "");
        }
        if outline.has(&[Detail::Belief, Detail::Fact]) {
            add("hurry", "", "current.keen = true", "");
        }
        if outline.has(&[Detail::HeldInASlot, Detail::LastCollected]) {
            add("preside", "", "Board.last = current", "");
        }
        if outline.has(&[Detail::HeldInAKey]) {
            add("report", "", "Board.seen(current) = true", "");
        }
    }
}
