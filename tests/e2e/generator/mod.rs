//! A seeded generator of small models and formulas, as source text.
//!
//! Each model uses a few features and a few slots, so that its performers keep meeting one another and
//! its state space stays small.

mod activities;
mod corners;
mod formulas;
mod frames;
pub mod meddler;
mod relay;
mod team;

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// What Promela can express. No value grows without bound.
    Static,
    /// Creation, deletion, doubles and 64 bits too. No value grows without bound.
    Dynamic,
    /// As `Dynamic`, with counters that may grow for ever.
    Unbounded,
    /// Members that are alike, or nearly, with wide random durations. No value grows without bound.
    Team,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub seed: u64,
    pub model: String,
    /// Formulas with one `always` over a state formula.
    pub invariants: Vec<String>,
    /// Temporal formulas, `possible`, `terminates`, `deadlock free` and `divergence free`. Spin can check all of a
    /// static model's.
    pub claims: Vec<String>,
    /// `race free`, `deterministic`, formulas with `within` at any depth, and quantifiers over the created.
    pub other_claims: Vec<String>,
    /// Times, probabilities and expected times.
    pub queries: Vec<String>,
    pub games: Vec<String>,
    /// Rewards, long runs, quantiles and two objectives, with no game.
    pub measures: Vec<String>,
    /// Queries with uniform free choices.
    pub uniform: Vec<String>,
    /// A `.props` file, with an `assume` line that may leave no run.
    pub props: Option<String>,
    /// Atoms that between them tell most states apart, and meet no error.
    pub probes: Vec<String>,
    /// `--order` and `--until`, if it has them.
    pub options: Vec<String>,
}

impl Generated {
    pub fn write_to(&self, folder: &Path) -> PathBuf {
        let path = folder.join(format!("generated_{}.b", self.seed));
        std::fs::write(&path, &self.model).expect("the folder is writable");
        path
    }
}

/// The seeds that `BRAHMS_FIRST_SEED` and `BRAHMS_MODELS` choose.
pub fn seeds(default_count: u64) -> Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    let first = number("BRAHMS_FIRST_SEED").unwrap_or(0);
    first..first + number("BRAHMS_MODELS").unwrap_or(default_count)
}

pub fn generate(seed: u64, mode: Mode) -> Generated {
    let mut writer = Writer::new(seed, mode);
    if mode == Mode::Team {
        return team::generate(&mut writer, seed);
    }
    let model = writer.model();
    writer.questions(seed, model)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Feature {
    Chance,
    RandomDurations,
    Cycles,
    Thoughts,
    Variables,
    Relations,
    Maps,
    Detectables,
    Percentages,
    Composites,
    Moves,
    Messages,
    Containment,
    Library,
    Unknowns,
    Errors,
    Creation,
    Doubles,
    /// Performers that wake one another within an instant, so that the order of turns matters.
    Races,
    /// Three more performers, who pass on a signal. The others then have little to do.
    Relay,
    ComputedKeys,
    /// Slots that no guard or atom reads.
    Unread,
    /// A subclass gives an integer attribute another type.
    Redeclared,
    /// Integers near the ends of their range.
    Extremes,
    /// Doubles stored as integers, and the reverse.
    Conversions,
    /// Creation after an instant that loops by chance.
    Retries,
    FailingAtoms,
    /// Over a type whose members are created.
    Quantifiers,
}

/// How often a model has each feature, in per cent. The last two are not static.
const FEATURES: [(Feature, u32); 18] = [
    (Feature::Chance, 45),
    (Feature::RandomDurations, 25),
    (Feature::Cycles, 45),
    (Feature::Thoughts, 50),
    (Feature::Variables, 40),
    (Feature::Relations, 25),
    (Feature::Maps, 20),
    (Feature::Detectables, 65),
    (Feature::Percentages, 25),
    (Feature::Composites, 35),
    (Feature::Moves, 35),
    (Feature::Messages, 50),
    (Feature::Containment, 15),
    (Feature::Library, 20),
    (Feature::Unknowns, 15),
    (Feature::Errors, 8),
    (Feature::Creation, 40),
    (Feature::Doubles, 25),
];

const AREAS: [&str; 3] = ["Hall", "Yard", "Nook"];
const THINGS: [&str; 2] = ["Box", "Cup"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Boolean,
    Integer,
    /// An integer near an end of its range.
    Long,
    Double,
    Symbol,
    Area,
    Crew,
    Thing,
}

/// A slot that the model keeps coming back to.
#[derive(Clone, Copy, Debug)]
struct Topic {
    subject: &'static str,
    attribute: &'static str,
    sort: Sort,
}

struct Writer {
    random: ChaCha8Rng,
    mode: Mode,
    features: Vec<Feature>,
    agents: Vec<&'static str>,
    topics: Vec<Topic>,
    /// Each performer's workframes and activities, for `does`.
    deeds: Vec<(&'static str, String)>,
    names: usize,
}

impl Writer {
    fn new(seed: u64, mode: Mode) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let offered = &FEATURES[..if mode == Mode::Static { 16 } else { 18 }];
        let mut features: Vec<_> =
            offered.iter().filter(|it| random.random_ratio(it.1, 100)).map(|it| it.0).collect();
        if seed % 3 == 2 {
            // Other features would spread the performers' attention over more slots.
            features.retain(|it| {
                matches!(
                    it,
                    Feature::Chance
                        | Feature::Cycles
                        | Feature::Composites
                        | Feature::Moves
                        | Feature::Creation
                )
            });
            features.extend([Feature::Races, Feature::Thoughts, Feature::Detectables, Feature::Messages]);
        }
        if seed % 6 == 5 {
            features.retain(|&it| it == Feature::Chance);
            features.push(Feature::Relay);
        } else {
            features.extend(corners::features(seed, mode));
        }
        let agents = ["Ann", "Bob", "Cy"][..if random.random_ratio(1, 4) { 3 } else { 2 }].to_vec();
        let mut writer = Self { random, mode, features, agents, topics: vec![], deeds: vec![], names: 0 };
        writer.choose_topics();
        writer
    }

    fn choose_topics(&mut self) {
        let mut attributes = vec![("p", Sort::Boolean), ("n", Sort::Integer)];
        attributes.push(self.pick(&[("q", Sort::Boolean), ("q", Sort::Boolean), ("mood", Sort::Symbol)]));
        for (feature, attribute, sort) in [
            (Feature::Maps, "m(1)", Sort::Integer),
            (Feature::Maps, "m(2)", Sort::Integer),
            (Feature::Doubles, "level", Sort::Double),
            (Feature::Extremes, "big", Sort::Long),
            (Feature::Extremes, "big", Sort::Long),
            (Feature::Moves, "location", Sort::Area),
            (Feature::Containment, "location", Sort::Area),
            (Feature::Variables, "p", Sort::Boolean),
            (Feature::Variables, "pal", Sort::Crew),
        ] {
            if self.has(feature) {
                attributes.push((attribute, sort));
            }
        }
        for (attribute, sort) in attributes {
            let subject = if attribute.starts_with("m(") { "Ann" } else { self.instance() };
            self.topics.push(Topic { subject, attribute, sort });
        }
    }

    fn model(&mut self) -> String {
        let mut text = String::from(
            "area Hall instanceof Building {}\narea Yard instanceof Building {}\n\
             area Nook instanceof Building partof Hall {}\n",
        );
        for (from, to) in [("Hall", "Yard"), ("Yard", "Nook"), ("Hall", "Nook")] {
            if self.has(Feature::Moves) && self.chance(70) {
                let distance = self.number(0..5);
                writeln!(text, "path {from}{to} {{ area1: {from}; area2: {to}; distance: {distance}; }}")
                    .unwrap();
            }
        }
        let level = if self.has(Feature::Doubles) { " public double level;" } else { "" };
        let corners = self.corner_attributes();
        let members = format!(
            "  attributes: public boolean p; public boolean q; public int n; public symbol mood;\n    \
             public map m; public map spare; public Crew pal; public int odds;{level}{corners}\n  \
             relations: public Crew likes;\n"
        );
        let agents = self.agents.clone();
        let shared = if self.chance(30) && !self.has(Feature::Relay) {
            self.behaviour(&agents, 1)
        } else {
            String::new()
        };
        writeln!(text, "group Crew memberof SystemGroup {{\n{members}{shared}}}").unwrap();
        writeln!(text, "class Thing extends SystemClass {{\n{members}}}").unwrap();
        text += "class Spare { initial_facts: (current.tone = calm); initial_beliefs: (current.tone = cross);\n  \
                 attributes: public symbol tone; }\n";
        if self.has(Feature::Creation) {
            let (beliefs, frames) = (self.initials("Ann", 80), self.created_behaviour());
            writeln!(text, "group Recruit memberof Crew {{\n  initial_beliefs:{beliefs}\n{frames}}}")
                .unwrap();
        }
        let (label, labelled) =
            if self.has(Feature::Redeclared) { self.label_class() } else { Default::default() };
        text += &label;
        let busy_thing = self.chance(45) || self.has(Feature::Races);
        for name in agents.iter().chain(&THINGS).copied() {
            let is_agent = agents.contains(&name);
            let heading = if is_agent {
                format!("agent {name} memberof Crew")
            } else if name == "Cup" && self.has(Feature::Redeclared) {
                "object Cup instanceof Label".into()
            } else {
                format!("object {name} instanceof Thing")
            };
            writeln!(text, "{heading} {{").unwrap();
            if self.chance(85) {
                writeln!(text, "  location: {};", self.pick(&AREAS)).unwrap();
            }
            let facts = self.initial_facts(name);
            writeln!(text, "  initial_facts:{facts}").unwrap();
            let is_busy = is_agent || (name == "Box" && busy_thing);
            if is_busy && (name == "Ann" || !self.has(Feature::Relay)) {
                let count = self.number(1..if agents.len() > 2 { 3 } else { 4 });
                let (beliefs, frames) = (self.initials(name, 80), self.behaviour(&[name], count));
                write!(text, "  initial_beliefs:{beliefs}\n{frames}").unwrap();
            }
            if name == "Ann" {
                write!(text, "  initial_beliefs:{labelled}\n{}", self.corner_frames()).unwrap();
            }
            text += "}\n";
        }
        if self.has(Feature::Relay) {
            text += &self.relay();
        }
        text
    }

    fn initials(&mut self, owner: &str, percent: u32) -> String {
        let mut text = format!(" (current.odds = {});", self.pick(&[0, 30, 100]));
        for Topic { subject, attribute, sort } in self.topics.clone() {
            if self.chance(if sort == Sort::Area { 20 } else { self.or_in_races(percent, 100) }) {
                write!(text, " ({subject}.{attribute} = {});", self.constant(sort)).unwrap();
            }
        }
        if self.has(Feature::Relations) && self.chance(70) {
            write!(text, " ({owner} likes {}{});", self.agent(), self.truth()).unwrap();
        }
        text + &self.corner_beliefs()
    }

    fn initial_facts(&mut self, owner: &str) -> String {
        let mut text = format!(" (current.odds = {});", self.pick(&[0, 60, 100]));
        for Topic { subject, attribute, sort } in self.topics.clone() {
            if subject == owner && sort != Sort::Area && self.chance(self.or_in_races(75, 100)) {
                write!(text, " (current.{attribute} = {});", self.constant(sort)).unwrap();
            }
        }
        if self.has(Feature::Relations) && self.chance(40) {
            write!(text, " (current likes {}{});", self.agent(), self.truth()).unwrap();
        }
        if self.has(Feature::Containment) && owner != "Cup" && self.chance(30) {
            write!(text, " (current contains {});", if owner == "Box" { "Cup" } else { self.pick(&THINGS) })
                .unwrap();
        }
        text
    }

    fn constant(&mut self, sort: Sort) -> String {
        if self.has(Feature::Unknowns) && self.chance(12) {
            return "unknown".into();
        }
        self.known_constant(sort).into()
    }

    fn known_constant(&mut self, sort: Sort) -> &'static str {
        match sort {
            Sort::Boolean => self.pick(&["true", "false"]),
            Sort::Integer => self.pick(&["0", "1", "2"]),
            Sort::Long => self.pick(&corners::EXTREMES),
            Sort::Double => self.pick(&["0.5", "1.0", "2"]),
            Sort::Symbol => self.pick(&["calm", "cross"]),
            Sort::Area => self.pick(&AREAS),
            Sort::Crew => self.agent(),
            Sort::Thing => self.pick(&THINGS),
        }
    }

    fn truth(&mut self) -> &'static str {
        self.pick(&["", "", " is false"])
    }

    fn agent(&mut self) -> &'static str {
        self.agents.choose(&mut self.random).expect("there are agents")
    }

    fn instance(&mut self) -> &'static str {
        if self.chance(70) { self.agent() } else { self.pick(&THINGS) }
    }

    fn topic(&mut self) -> Topic {
        *self.topics.choose(&mut self.random).expect("there are topics")
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn sometimes(&mut self, feature: Feature, percent: u32) -> bool {
        self.has(feature) && self.chance(percent)
    }

    /// The second value in a model of races, and the first in any other.
    fn or_in_races<T>(&self, usual: T, racing: T) -> T {
        if self.has(Feature::Races) { racing } else { usual }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.random_ratio(percent, 100)
    }

    fn number(&mut self, range: Range<u32>) -> u32 {
        self.random.random_range(range)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.random).expect("there is an option").clone()
    }
}
