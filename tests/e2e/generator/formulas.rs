//! Properties and queries about a generated model.

use rand::seq::SliceRandom;

use super::frames::Scope;
use super::{Feature, Generated, Topic, Writer};

pub(super) const ODDS: [&str; 5] = [
    "~ probability (eventually #)",
    "~ probability (always #)",
    "~ probability (# until @)",
    "~ probability (within $ (#))",
    "~ expected time until (#)",
];

pub(super) const REWARDS: [&str; 4] = [
    "2 per second while (#)",
    "3 each time (#)",
    "0.5 per second while (#) + 1 each time (@)",
    "time + 1.5 each time (#) + 2 each time (@)",
];

impl Writer {
    /// Those with an optimum, and those without. In their forms, `%` is a reward.
    pub(super) fn measures(
        &mut self,
        reward: &dyn Fn(&mut Self) -> String,
        fill: &dyn Fn(&mut Self, &[&str]) -> String,
    ) -> (Vec<String>, Vec<String>) {
        let mut one = |forms: &[&str]| {
            let text = fill(self, forms);
            let text = text.replacen('%', &reward(self), 1);
            text.replace('%', &reward(self))
        };
        let measures = vec![
            one(&["~ expected (%) until (#)", "~ expected (%) until (finished or #)"]),
            one(&["~ long run (%)", "~ long run (%) per (time + %)"]),
            one(&[
                "~ time until (#) with probability 0.37",
                "~ time until (finished or #) with probability 1",
            ]),
            one(&[
                "~ expected (%) until (finished) subject to max probability (always #) >= 0.37",
                "~ probability (eventually @) subject to min probability (eventually #) <= 0.63",
                "~ probability (# until @) subject to min expected (%) until (finished) <= 4.3",
            ]),
        ];
        let uniform = vec![
            one(&[
                "probability (eventually (# and @))",
                "probability (# until @)",
                "probability (within $ (#))",
            ]),
            one(&["probability (eventually (finished and #))", "probability (always (# -> within $ (@)))"]),
            one(&["expected (%) until (finished or #)", "expected (%) until (finished)"]),
            one(&["long run (%)"]),
        ];
        (measures, uniform)
    }

    pub(super) fn questions(&mut self, seed: u64, model: String) -> Generated {
        // Few atoms leave most turns invisible, which is when reductions apply.
        let mut atoms: Vec<_> = (0..self.number(2..6)).map(|_| self.atom()).collect();
        atoms.extend(self.corner_atoms());
        let invariants = (0..2).map(|_| format!("always {}", self.state(&atoms, 2))).collect();
        let mut claims: Vec<_> = (0..2).map(|_| self.temporal(&atoms, 2, false)).collect();
        let fill = |writer: &mut Self, forms: &[&str]| {
            let seconds = writer.number(0..6);
            writer.fill(forms, &atoms, seconds)
        };
        claims
            .push(fill(self, &["always (# -> eventually @)", "always eventually #", "eventually always #"]));
        claims
            .push(fill(self, &["always (# -> within $ (@))", "within $ (@)", "whenever (#) (within $ (@))"]));
        claims.push(fill(self, &["possible (# and @)", "possible (settled and #)", "possible (always #)"]));
        claims.push(self.pick(&["terminates", "deadlock free", "divergence free"]).into());
        let queries = vec![
            fill(self, &["~ time from (#) to (@)"]),
            fill(self, &ODDS),
            fill(self, &ODDS),
            fill(
                self,
                &["~ probability (always (# -> eventually @))", "~ probability (always (# -> within $ (@)))"],
            ),
        ];
        let games = (0..2).map(|_| format!("<<{}>> {}", self.agent(), fill(self, &ODDS))).collect();
        let mut other_claims =
            vec!["race free".into(), "deterministic".into(), self.temporal(&atoms, 2, true)];
        other_claims.extend(self.corner_claims());
        let (options, probes) = (self.options(7), self.probes());
        let reward = |writer: &mut Self| writer.fill(&REWARDS, &atoms, 0);
        let (measures, uniform) = self.measures(&reward, &fill);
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
            props: None,
            probes,
            options,
        }
    }

    /// One of the forms, with state formulas for `#` and `@`, the seconds for `$`, and an optimum for `~`.
    pub(super) fn fill(&mut self, forms: &[&str], atoms: &[String], seconds: u32) -> String {
        let (a, b) = (self.state(atoms, 1), self.state(atoms, 1));
        let text = self.pick(forms).replace('#', &a).replace('@', &b);
        text.replace('$', &seconds.to_string()).replace('~', self.pick(&["min", "max"]))
    }

    pub(super) fn options(&mut self, until_below: u32) -> Vec<String> {
        let mut options = Vec::new();
        if self.chance(20) {
            options.extend(["--order".into(), "declared".into()]);
        }
        if self.chance(12) {
            options.extend(["--until".into(), self.number(0..until_below).to_string()]);
        }
        options
    }

    fn probes(&mut self) -> Vec<String> {
        let mut probes = vec!["settled".to_owned(), format!("time < {}", self.number(1..6))];
        probes.extend(self.deeds.iter().map(|(who, deed)| format!("{who} does {deed}")));
        for Topic { subject, attribute, sort } in self.topics.clone() {
            for holder in ["fact", "Ann believes", "Bob believes"] {
                probes.push(format!("{holder} ({subject}.{attribute} = {})", self.known_constant(sort)));
            }
        }
        for (feature, test) in
            [(Feature::Relations, "Ann likes Bob"), (Feature::Containment, "Ann contains Box")]
        {
            if self.has(feature) {
                probes.extend(
                    ["fact", "Ann believes", "Bob believes"].map(|holder| format!("{holder} ({test})")),
                );
            }
        }
        probes.shuffle(&mut self.random);
        if self.has(Feature::Relay) {
            probes.splice(..0, ["finished", "fact (Wire.late)", "fact (Wire.b)"].map(String::from));
        }
        probes
    }

    fn atom(&mut self) -> String {
        let nowhere = Scope::default();
        match self.number(0..20) {
            0..=5 => format!("{} believes ({})", self.agent(), self.test(&nowhere)),
            6 => format!("{} believes ({})", self.agent(), self.slot(&nowhere).0),
            7..=10 => format!("fact ({})", self.test(&nowhere)),
            11 if self.has(Feature::Library) => {
                format!("{} believes ({}.gesture = calm)", self.agent(), self.agent())
            }
            11..=14 => {
                let (who, deed) = self.pick(&self.deeds.clone());
                format!("{who} does {deed}")
            }
            15 => format!("{} idle", self.agent()),
            16 | 17 => {
                format!("time {} {}", self.pick(&["=", "<", ">=", ">", "<=", "!="]), self.number(0..7))
            }
            _ => self.pick(&["settled", "finished"]).into(),
        }
    }

    fn state(&mut self, atoms: &[String], depth: u32) -> String {
        if depth == 0 || self.chance(40) {
            return format!("({}{})", self.pick(&["", "", "not "]), self.pick(atoms));
        }
        let (left, right) = (self.state(atoms, depth - 1), self.state(atoms, depth - 1));
        match self.pick(&["and", "or", "or", "->", "<->", "settled"]) {
            "settled" => format!("(settled -> {left})"),
            operator => format!("({left} {operator} {right})"),
        }
    }

    pub(super) fn temporal(&mut self, atoms: &[String], depth: u32, deadlines: bool) -> String {
        if depth == 0 {
            let state = self.state(atoms, 1);
            return if deadlines && self.chance(50) {
                format!("(within {} {state})", self.number(0..4))
            } else {
                state
            };
        }
        let (left, right) =
            (self.temporal(atoms, depth - 1, deadlines), self.temporal(atoms, depth - 1, deadlines));
        match self.number(0..9) {
            0 | 1 => format!("(always {left})"),
            2 | 3 => format!("(eventually {left})"),
            4 => format!("({} {} {right})", self.state(atoms, 0), self.pick(&["until", "unless"])),
            5 => format!("({left} {} {})", self.pick(&["until", "unless"]), self.state(atoms, 0)),
            6 => format!("(whenever {} ({left}))", self.state(atoms, 0)),
            7 => format!("(not {left})"),
            _ => format!("({left} {} {right})", self.pick(&["and", "or", "->"])),
        }
    }
}
