//! Corners in which a reduction can go wrong unseen: numbers that overflow, slots that nothing reads,
//! and concepts that come into being during the search.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::frames::Scope;
use super::{Feature, Mode, Sort, Topic, Writer};

/// Each with a feature that it needs. Promela can express the first three.
const CORNERS: [(Feature, Option<Feature>); 8] = [
    (Feature::ComputedKeys, Some(Feature::Maps)),
    (Feature::Unread, None),
    (Feature::Redeclared, None),
    (Feature::Extremes, None),
    (Feature::Conversions, Some(Feature::Doubles)),
    (Feature::Retries, Some(Feature::Creation)),
    (Feature::FailingAtoms, None),
    (Feature::Quantifiers, Some(Feature::Creation)),
];

pub(super) const EXTREMES: [&str; 6] = [
    "9223372036854775807",
    "9223372036854775806",
    "-9223372036854775807",
    "-9223372036854775808",
    "2305843009213693952",
    "0",
];

/// Every third seed takes the next corner in turn, so that a short batch has them all.
pub(super) fn features(seed: u64, mode: Mode) -> Vec<Feature> {
    let mut random = ChaCha8Rng::seed_from_u64(!seed);
    let offered = &CORNERS[..if mode == Mode::Static { 3 } else { CORNERS.len() }];
    let in_turn = (seed % 3 == 1).then_some((seed / 3) as usize % offered.len());
    let percent = if in_turn.is_some() { 20 } else { 4 };
    let taken = (0..offered.len()).filter(|&it| random.random_ratio(percent, 100) || in_turn == Some(it));
    taken.flat_map(|it| [Some(offered[it].0), offered[it].1]).flatten().collect()
}

impl Writer {
    pub(super) fn corner_attributes(&self) -> String {
        let sections = [
            (Feature::Extremes, " public long big;"),
            (Feature::Redeclared, " public int code; public int last; public int next;"),
            (
                Feature::Unread,
                " public int tally; public int cells; public int divisor; public int share; public map shelf;",
            ),
        ];
        sections.into_iter().filter(|it| self.has(it.0)).map(|it| it.1).collect()
    }

    /// Initial beliefs, for a performer that has frames.
    pub(super) fn corner_beliefs(&mut self) -> String {
        let mut text = String::new();
        if self.has(Feature::Unread) {
            let cells = self.pick(&["1", "1152921504606846976", "4611686018427387904"]);
            let cells = if self.mode == Mode::Static { "1" } else { cells };
            for (attribute, value) in
                [("tally", "0"), ("cells", cells), ("divisor", self.pick(&["0", "1", "2"]))]
            {
                if self.chance(90) {
                    text += &format!(" (current.{attribute} = {value});");
                }
            }
        }
        text
    }

    /// A change to a slot that no guard or atom reads.
    pub(super) fn unread_change(&mut self, scope: &Scope) -> String {
        let may_grow = self.mode != Mode::Static && (scope.runs_once || self.mode == Mode::Unbounded);
        let doubling =
            if self.mode == Mode::Static { "@cells = @cells * 2 mod 3" } else { "@cells = @cells * 2" };
        let forms = [
            if may_grow { "@tally = @tally + 1" } else { "@tally = (@tally + 1) mod 2" },
            doubling,
            "@share = 2 / @divisor",
            self.pick(&[
                "@shelf(2 / @divisor) = 1",
                "@share = 2 mod #",
                "@share = @cells - @tally",
                "@cells = 1",
            ]),
            self.pick(&["@divisor = 0", "@divisor = 2", "@divisor = (@divisor + 1) mod 3", "@divisor = #"]),
        ];
        self.pick(&forms).replace('@', "current.").replace('#', &self.slot_of(Sort::Integer))
    }

    pub(super) fn computed_key(&mut self) -> String {
        let forms = ["#", "# + 1", "(# + 1) mod 3", "# * #", "2 / #", "2 / (# + 3)"];
        self.pick(&forms).replace('#', &self.slot_of(Sort::Integer))
    }

    /// Those that may be repeated come back to where they were, or soon overflow.
    pub(super) fn extreme_value(&mut self, scope: &Scope) -> String {
        let forms = ["-#", "# * 2", "# div -1", "# + 1 - 1", "# + # / 9223372036854775806", "# + 1", "# - 2"];
        self.pick(&forms[..if scope.runs_once { 7 } else { 5 }]).replace('#', &self.slot_of(Sort::Long))
    }

    /// A double for an integer slot, which truncates it, or the reverse.
    pub(super) fn conversion(&mut self, scope: &Scope, sort: Sort) -> String {
        let forms: &[&str] = match sort {
            Sort::Integer => &["@ mod 2.5", "# * 0.75", "-0.5 - @ mod 2"],
            Sort::Long => &["@ * 4611686018427387904.0", "# ^ 63.0"],
            _ if scope.runs_once => &["# / 2.0", "1 / @", "@ + 0.1", "@ ^ 1024", "(@ - 1) ^ 0.5"],
            _ => &["#", "# / 2.0", "1.0 / #"],
        };
        self.pick(forms).replace('#', &self.slot_of(Sort::Integer)).replace('@', &self.slot_of(Sort::Double))
    }

    /// `Cup` is a `Label`, whose `code` is no integer.
    pub(super) fn label_class(&mut self) -> (String, String) {
        let is_double = self.mode != Mode::Static && self.chance(20);
        let (sort, value) = if is_double { ("double", "0.5") } else { ("symbol", "calm") };
        let class = format!("class Label extends Thing {{ attributes: public {sort} code; }}\n");
        (class, format!(" (Cup.code = {value}); (Box.code = 1); (current.last = 0);"))
    }

    /// More sections for Ann.
    pub(super) fn corner_frames(&mut self) -> String {
        let (mut activities, mut workframes, mut thoughtframes) =
            (String::new(), String::new(), String::new());
        if self.has(Feature::Redeclared) {
            let uses = [
                "current.next = current.last + 1",
                "current.next = current.last",
                "current.spare(current.last) = 1",
                "# = current.last mod 2",
            ];
            let change = self.pick(&uses).replace('#', &self.slot_of(Sort::Integer));
            activities +=
                &format!("    primitive_activity scan() {{ max_duration: {}; }}\n", self.number(0..2));
            workframes += &format!(
                "    workframe read {{ priority: {}; variables: {}(Thing) tag; when(known(tag.code))\n      \
                 do {{ conclude((current.last = tag.code)); scan(); conclude(({change})); }} }}\n",
                self.number(1..4),
                self.pick(&["forone", "foreach", "collectall"])
            );
            self.deeds.push(("Ann", "read".into()));
        }
        // Frames drawn at random often never start, so one that surely does writes these slots too.
        if self.has(Feature::Unread) || self.has(Feature::Extremes) {
            let repeat = self.chance(25);
            let scope = Scope { owners: vec!["Ann"], runs_once: !repeat, ..Scope::default() };
            let mut body = String::new();
            for step in 0..4 {
                let change = if self.has(Feature::Unread) && !self.sometimes(Feature::Extremes, 40) {
                    self.unread_change(&scope)
                } else if step == 0 {
                    format!("{} = {}", self.slot_of(Sort::Long), self.pick(&EXTREMES))
                } else if step == 1 {
                    // This takes each end to the other, and cannot overflow.
                    "# = -1 - #".replace('#', &self.slot_of(Sort::Long))
                } else {
                    format!("{} = {}", self.slot_of(Sort::Long), self.extreme_value(&scope))
                };
                body += &format!(" conclude(({change}));{}", if step == 1 { " tick();" } else { "" });
            }
            activities += "    primitive_activity tick() { max_duration: 1; }\n";
            let priority = if repeat { 0 } else { 3 };
            workframes += &format!(
                "    workframe count {{ repeat: {repeat}; priority: {priority}; do {{{body} }} }}\n"
            );
            self.deeds.push(("Ann", "count".into()));
        }
        if self.has(Feature::Retries) {
            thoughtframes +=
                "    thoughtframe retry { repeat: true; do { conclude((current.knows = true), bc: 30); } }\n";
        }
        if self.has(Feature::Retries) || self.has(Feature::Quantifiers) {
            let (kind, fields, of_type) = self.pick(&[
                ("create_object", "action: new; source: Thing;", "Thing"),
                ("create_object", "action: copy; source: Box;", "Thing"),
                ("create_agent", "memberof: Recruit;", "Crew"),
            ]);
            activities += &format!(
                "    {kind} make({of_type} it) {{ {fields} destination: it; max_duration: {}; }}\n",
                self.number(0..3)
            );
            workframes += &format!(
                "    workframe found {{ priority: {}; variables: forone({of_type}) new;\n      \
                 do {{ make(new); conclude((new.p = {})); }} }}\n",
                self.number(1..4),
                self.chance(50)
            );
            self.deeds.push(("Ann", "found".into()));
        }
        if workframes.is_empty() {
            return workframes;
        }
        format!(
            "  attributes: public boolean knows;\n  activities:\n{activities}  workframes:\n{workframes}  \
             thoughtframes:\n{thoughtframes}"
        )
    }

    /// Atoms that every model of a corner is asked about.
    pub(super) fn corner_atoms(&mut self) -> Vec<String> {
        let mut atoms = Vec::new();
        if self.has(Feature::FailingAtoms) {
            let forms =
                ["@ (2 / # > 0)", "(@ (# != 0) and @ (2 / # > 1))", "(@ (# = 1) or @ (2 mod (# - 1) = 0))"];
            let holder = self.pick(&["fact", "Ann believes"]);
            for form in [forms[0], self.pick(&forms[1..])] {
                atoms.push(form.replace('@', holder).replace('#', &self.slot_of(Sort::Integer)));
            }
            if self.has(Feature::Extremes) {
                atoms.push(format!("{holder} ({} + 1 > 0)", self.slot_of(Sort::Long)));
            }
        }
        if self.has(Feature::Retries) {
            atoms.extend(["Ann believes (Ann.knows)", "Ann does found"].map(String::from));
        }
        if self.has(Feature::Quantifiers) {
            for of_type in ["Thing", self.pick(&["Crew", "Recruit"])] {
                let quantifier = self.pick(&["forall", "exists"]);
                atoms.push(format!("({quantifier} x in {of_type}: {})", self.about_x()));
            }
        }
        atoms
    }

    pub(super) fn corner_claims(&mut self) -> Vec<String> {
        let mut claims = Vec::new();
        if self.has(Feature::Retries) {
            claims.push("always (Ann believes (Ann.knows) -> eventually Ann does found)".into());
        }
        if self.has(Feature::Quantifiers) {
            for of_type in ["Thing", "Crew"] {
                // Over created members, other temporal forms are refused.
                let (quantifier, operator) = self.pick(&[("forall", "always"), ("exists", "eventually")]);
                claims.push(format!("{quantifier} x in {of_type}: {operator} {}", self.about_x()));
            }
        }
        claims
    }

    fn about_x(&mut self) -> String {
        let atoms =
            ["fact (x.p = true)", "fact (x.p)", "Ann believes (x.p = false)", "x idle", "fact (x.location)"];
        format!("({}{})", self.pick(&["", "not "]), self.pick(&atoms))
    }

    /// The first topic of a sort.
    fn slot_of(&self, sort: Sort) -> String {
        let Topic { subject, attribute, .. } =
            self.topics.iter().find(|it| it.sort == sort).expect("a topic");
        format!("{subject}.{attribute}")
    }
}
