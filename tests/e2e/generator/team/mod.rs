//! Small teams whose members are alike, or alike but for one detail, with wide random durations.
//!
//! Each member goes through a few stages, once or for ever. The members meet at a board, and a chief may
//! ring an alarm or call on them. The more performers there are, the less each has to do.

mod chief;
mod formulas;
mod stages;

use std::fmt::Write;

use super::{Generated, Writer};

/// What sets one member apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    Belief,
    Fact,
    Location,
    ExtraFrame,
    Duration,
    NamedInAFrame,
    BelievedAbout,
    HeldInASlot,
    HeldInAKey,
    /// The members are alike, but a `collectall` takes them in order.
    LastCollected,
    /// Only one is where a broadcast is heard.
    InEarshot,
}

const DETAILS: [Detail; 11] = [
    Detail::Belief,
    Detail::Fact,
    Detail::Location,
    Detail::ExtraFrame,
    Detail::Duration,
    Detail::NamedInAFrame,
    Detail::BelievedAbout,
    Detail::HeldInASlot,
    Detail::HeldInAKey,
    Detail::LastCollected,
    Detail::InEarshot,
];

/// How the chief breaks in on the members' work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Interruption {
    /// A fact, which detectables and guards read.
    Alarm,
    /// A message, which starts a frame of a higher priority.
    Call,
}

/// A group or a class, and what formulas can say of its members.
struct Team {
    name: &'static str,
    members: Vec<&'static str>,
    are_agents: bool,
    /// Atoms about the member `#`.
    atoms: Vec<String>,
    /// For each stage, its frame with the least and the most seconds that it takes if nothing breaks in.
    stages: Vec<(String, u32, u32)>,
}

/// What is settled before any frame is written.
struct Outline {
    detail: Option<Detail>,
    /// The member of the first team that has the detail.
    odd: &'static str,
    interruption: Option<Interruption>,
    /// Whether an alarm is sure to put the members in impasse, so that a short batch has that.
    waits: bool,
    has_chief: bool,
    cycles: bool,
    /// About how many seconds a member's stages may take.
    seconds: u32,
    most_stages: u32,
}

impl Outline {
    fn has(&self, details: &[Detail]) -> bool {
        self.detail.is_some_and(|it| details.contains(&it))
    }
}

pub(super) fn generate(writer: &mut Writer, seed: u64) -> Generated {
    let (outline, mut teams) = writer.outline(seed);
    let model = writer.team_model(&outline, &mut teams);
    writer.team_questions(seed, model, &outline, &teams)
}

impl Writer {
    fn outline(&mut self, seed: u64) -> (Outline, Vec<Team>) {
        // Odd seeds take the details in turn, so that a short batch has them all.
        let detail = (seed % 2 == 1).then(|| DETAILS[(seed / 2) as usize % DETAILS.len()]);
        let needs_chief = matches!(
            detail,
            Some(Detail::NamedInAFrame | Detail::BelievedAbout | Detail::LastCollected | Detail::InEarshot)
        );
        let sizes: &[[usize; 2]] = &[[2, 0], [2, 0], [2, 0], [2, 0], [3, 0], [3, 0], [2, 1], [4, 0], [2, 2]];
        let sizes = self.pick(&sizes[..if needs_chief { 7 } else { 9 }]);
        let size = sizes[0] + sizes[1];
        let has_chief = needs_chief || self.chance([75, 35, 0][size - 2]);
        let waits = seed.is_multiple_of(4);
        let interruption = match detail {
            Some(Detail::NamedInAFrame | Detail::BelievedAbout | Detail::InEarshot) => {
                Some(Interruption::Call)
            }
            _ if has_chief && waits => Some(Interruption::Alarm),
            _ if has_chief && self.chance(85) => {
                Some(self.pick(&[Interruption::Alarm, Interruption::Alarm, Interruption::Call]))
            }
            _ => None,
        };
        let cycles = self.chance(40);
        let crowd = 2 * size - 4 + usize::from(has_chief);
        let seconds = if cycles { [12, 7, 4, 2, 2] } else { [20, 13, 8, 5, 4] }[crowd];
        let most_stages = if cycles { [3, 2, 1, 1, 1] } else { [3, 2, 2, 1, 1] }[crowd];
        let rosters =
            [("Crew", &["Ann", "Bob", "Cy", "Di"][..sizes[0]]), ("Aides", &["Eve", "Flo"][..sizes[1]])];
        let teams: Vec<_> = (rosters.into_iter().filter(|it| !it.1.is_empty()))
            .map(|(name, members)| {
                let are_agents = match detail {
                    Some(Detail::Belief | Detail::InEarshot) => true,
                    Some(Detail::Fact | Detail::HeldInASlot | Detail::HeldInAKey) => false,
                    _ => self.chance(55),
                };
                Team { name, members: members.to_vec(), are_agents, atoms: Vec::new(), stages: Vec::new() }
            })
            .collect();
        let odd = self.pick(&teams[0].members);
        (Outline { detail, odd, interruption, waits, has_chief, cycles, seconds, most_stages }, teams)
    }

    fn team_model(&mut self, outline: &Outline, teams: &mut [Team]) -> String {
        let odd = outline.odd;
        let board = "(Board.owner = Board); (Board.count = 0); (Board.alarm = false);";
        let held = match outline.detail {
            Some(Detail::HeldInASlot) => format!(" (Board.last = {odd});"),
            Some(Detail::HeldInAKey) => format!(" (Board.seen({odd}) = true);"),
            _ => String::new(),
        };
        let mut text = format!(
            "area Hall instanceof Building {{}}\narea Yard instanceof Building {{}}\n\
             area Nook instanceof Building {{}}\n\
             path Lane {{ area1: Hall; area2: Yard; distance: {}; }}\n\
             path Stairs {{ area1: Hall; area2: Nook; distance: 1; }}\n\
             object Cup instanceof BaseClass {{ location: Hall; }}\n\
             object Board instanceof BaseClass {{\n  \
             attributes: public ActiveInstance owner; public ActiveInstance last; public map seen;\n    \
             public int count; public boolean alarm;\n  initial_facts: {board}{held}\n}}\n",
            self.number(1..3)
        );
        for team in teams.iter_mut() {
            let (of_type, member) = if team.are_agents {
                ("group", "agent # memberof")
            } else {
                ("class", "object # instanceof")
            };
            let stages = self.stages(outline, team);
            let own = "(current.stage = 0); (current.keen = false);";
            writeln!(
                text,
                "{of_type} {} {{\n  location: Hall;\n  \
                 attributes: public int stage; public boolean keen; public boolean called; public boolean inside;\n    \
                 public ActiveInstance pal;\n  initial_facts: {own}\n  initial_beliefs: {own} {board}\n{stages}}}",
                team.name
            )
            .unwrap();
            for &name in &team.members {
                let body = if name == odd { self.detail(outline, team) } else { String::new() };
                writeln!(text, "{} {} {{{body}}}", member.replace('#', name), team.name).unwrap();
            }
        }
        if outline.has_chief {
            text += &self.chief(outline, &teams[0]);
        }
        text
    }

    /// The body of the odd member.
    fn detail(&mut self, outline: &Outline, team: &Team) -> String {
        match outline.detail {
            Some(Detail::Belief) => " initial_beliefs: (current.keen = true); ".into(),
            Some(Detail::Fact) => " initial_facts: (current.keen = true); ".into(),
            Some(Detail::Location | Detail::InEarshot) => " location: Nook; ".into(),
            Some(Detail::ExtraFrame) => format!(
                " workframes: workframe extra {{ priority: {}; do {{ pause(1); conclude((Board.count = 2)); }} }} ",
                self.pick(&[0, 3])
            ),
            Some(Detail::Duration) => {
                let (_, least, most) = team.stages[0];
                let fields = stages::duration_fields((least, most + 1));
                format!(" activities: primitive_activity task0() {{ {fields} }} ")
            }
            _ => String::new(),
        }
    }
}
