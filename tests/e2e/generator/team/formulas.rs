//! Questions about a team. Their times lie within a second of what the stages can take.

use super::{Generated, Interruption, Outline, Team, Writer};
use crate::generator::formulas::{ODDS, REWARDS};

impl Writer {
    pub(super) fn team_questions(
        &mut self,
        seed: u64,
        model: String,
        outline: &Outline,
        teams: &[Team],
    ) -> Generated {
        // A member that a formula names is no longer like the others, so most models name none.
        let names_one = self.chance(35);
        let atoms: Vec<_> =
            (0..self.number(3..6)).map(|_| self.team_atom(outline, teams, names_one)).collect();
        let fill = |writer: &mut Self, forms: &[&str]| {
            let seconds = writer.tight_time(&teams[0]);
            writer.fill(forms, &atoms, seconds)
        };
        // In these, `#` and `@` speak of the same member.
        let of_each = |writer: &mut Self, forms: &[&str]| {
            let team = writer.pick(&teams.iter().collect::<Vec<_>>());
            let own: Vec<_> = team.atoms.iter().map(|atom| atom.replace('#', "x")).collect();
            let (quantifier, seconds) =
                (writer.pick(&["forall", "forall", "exists"]), writer.tight_time(team));
            format!("{quantifier} x in {}: {}", team.name, writer.fill(forms, &own, seconds))
        };
        let crew = &teams[0];
        let (stage, least, most) = self.pick(&crew.stages);
        let (longest, shortest) =
            (most + self.number(0..4) - 1, (least + self.number(0..2)).saturating_sub(1));
        let (rare, member) = (self.pick(&crew.atoms), self.pick(&crew.members));

        let invariants = vec![
            format!(
                "always (forall x in Crew: forall y in Crew: {} and {} -> fact (x = y))",
                rare.replace('#', "x"),
                rare.replace('#', "y")
            ),
            fill(self, &["always #", "always (settled -> #)", "always (time > $ -> #)"]),
        ];
        let deadlines =
            ["always (# -> within $ (@))", "whenever (#) (within $ (@))", "within $ (@)", "not within $ (@)"];
        let claims = vec![
            self.temporal(&atoms, 2, false),
            of_each(
                self,
                &["always (# -> eventually @)", "always eventually #", "eventually always #", "# until @"],
            ),
            fill(self, &["always (# -> eventually @)", "always eventually #", "eventually always #"]),
            fill(self, &deadlines),
            of_each(self, &deadlines),
            format!("forall x in Crew: always (x does {stage} -> within {longest} (not x does {stage}))"),
            fill(
                self,
                &["possible (# and @)", "possible (settled and # and time = $)", "possible (always #)"],
            ),
            self.pick(&["terminates", "deadlock free", "deadlock free", "divergence free"]).into(),
        ];
        let nested = [
            "eventually always (# -> within $ (@))",
            "always (# -> not within $ (@))",
            "(within $ (#)) until @",
            "always (# -> within 1 (@) or within $ (not #))",
        ];
        let other_claims = vec![
            self.pick(&["race free", "deterministic"]).into(),
            format!(
                "forall x in Crew: whenever (x does {stage}) (not within {shortest} (not x does {stage}))"
            ),
            fill(self, &nested),
            self.temporal(&atoms, 2, true),
        ];
        let doing = if names_one {
            format!("{member} does {stage}")
        } else {
            format!("exists x in Crew: x does {stage}")
        };
        let queries = vec![
            fill(self, &["~ time from (#) to (@)"]),
            format!("{} time from ({doing}) to (not ({doing}))", self.pick(&["min", "max"])),
            fill(self, &ODDS),
            fill(self, &ODDS),
            fill(
                self,
                &["~ probability (always (# -> eventually @))", "~ probability (always (# -> within $ (@)))"],
            ),
        ];
        let mut sides = vec![member.to_owned(), crew.members.join(", ")];
        sides.extend(outline.has_chief.then(|| "Chief".to_owned()));
        let games = (0..2).map(|_| format!("<<{}>> {}", self.pick(&sides), fill(self, &ODDS))).collect();

        // Few formulas drawn at random are true of some runs and not of others, as haste and delay are.
        let (middle, busy) = (least.midpoint(most), format!("x does {stage}"));
        let assumption = match self.number(0..6) {
            0 | 1 => format!("forall x in Crew: always ({busy} -> within {middle} (not {busy}))"),
            2 => format!("exists x in Crew: whenever ({busy}) (not within {least} (not {busy}))"),
            3 => format!("exists x in Crew: eventually {}", rare.replace('#', "x")),
            4 => fill(self, &["(always eventually #) or eventually @", "always (# -> eventually @)"]),
            _ => of_each(self, &["eventually (# or @)", "always (# -> within $ (@))"]),
        };
        let mut props = format!("assume {assumption};\n");
        for (index, claim) in invariants.iter().chain(&claims[1..]).enumerate() {
            if index == 0 || self.chance(45) {
                props += &format!("property assumed{index}: {claim};\n");
            }
        }
        let options = self.options(2 * outline.seconds);
        let summed = format!("sum x in Crew: 2 per second while ({busy})");
        let counted = format!("sum x in Crew: 1 each time ({busy})");
        let reward = |writer: &mut Self| {
            writer.fill(&[&REWARDS[..], &[&summed, &summed, &counted]].concat(), &atoms, 0)
        };
        let (measures, uniform) = self.measures(&reward, &fill);
        let probes = std::iter::once("settled".to_owned()).chain(atoms).collect();
        Generated {
            seed,
            model,
            invariants,
            claims,
            other_claims,
            queries,
            games,
            measures,
            uniform,
            props: Some(props),
            probes,
            options,
        }
    }

    fn team_atom(&mut self, outline: &Outline, teams: &[Team], names_one: bool) -> String {
        let team = self.pick(&teams.iter().collect::<Vec<_>>());
        let atom = self.pick(&team.atoms);
        match self.number(0..12) {
            0 => format!("time {} {}", self.pick(&["=", "<", ">=", ">", "<=", "!="]), self.tight_time(team)),
            1 => self.pick(&["settled", "finished"]).into(),
            2 | 3 if outline.interruption == Some(Interruption::Alarm) => "fact (Board.alarm = true)".into(),
            4..=8 if names_one => atom.replace('#', self.pick(&team.members)),
            _ => format!(
                "({} w in {}: {})",
                self.pick(&["forall", "exists"]),
                team.name,
                atom.replace('#', "w")
            ),
        }
    }

    /// Near the least or the most that the first few stages take.
    fn tight_time(&mut self, team: &Team) -> u32 {
        let stages = &team.stages[..self.number(1..team.stages.len() as u32 + 1) as usize];
        let sums = stages.iter().fold([0, 0], |[least, most], it| [least + it.1, most + it.2]);
        (self.pick(&sums) + self.number(0..3)).saturating_sub(1)
    }
}
