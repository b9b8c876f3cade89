//! Strategies: what to do at each free choice, in the model's own words.

mod follower;
mod names;
mod situation;

use std::fmt::{self, Display, Formatter};

use brahms_model::ir::{Model, Order, Time};
use brahms_model::program::Program;
use brahms_semantics::{Ranker, RunOptions};
use serde::{Deserialize, Serialize};

use crate::seeded::{SEEDS, seed_of_run};
use crate::{Seeded, printable};
pub use follower::Follower;
pub use situation::{ABSENT, Situation};

/// The chooser for one seeded run, which follows the strategy if there is one.
pub fn chooser<'a>(
    strategy: Option<&'a Strategy>,
    program: &'a Program,
    options: RunOptions,
    seed: u64,
) -> Box<dyn Ranker + 'a> {
    match strategy {
        Some(strategy) => Box::new(Follower::new(strategy, seed, program, options, Seeded::new(seed))),
        None => Box::new(Seeded::new(seed)),
    }
}

/// The stored form, which displays as tables. Where no row applies, every option is as good as any other, or
/// the choice is the opponent's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strategy {
    pub format: u32,
    /// The fingerprint of the model.
    pub model: String,
    /// The query that it answers, as written.
    pub query: String,
    pub value: f64,
    pub order: Order,
    /// In a situation, this time stands for all later ones too.
    pub latest_time: Time,
    pub tables: Vec<Table>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toss: Option<Toss>,
}

/// A coin that is tossed once, as a run begins. With these odds, the run follows these tables instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toss {
    pub odds: f64,
    pub tables: Vec<Table>,
}

/// The rows for one kind of choice. At most one applies to any situation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub choice: Choice,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Choice {
    /// A performer's own, among instances of these frames.
    Frame { who: String, among: Vec<String> },
    /// Who takes the next turn.
    Turn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// Aspects of a situation, each of which must have one of the values listed.
    pub when: Vec<(String, Vec<String>)>,
    pub choose: String,
}

impl Strategy {
    pub const FORMAT: u32 = 2;
    /// Earlier releases read this one too.
    pub const FORMAT_WITHOUT_A_TOSS: u32 = 1;

    /// RON, with a row on each line.
    pub fn to_text(&self) -> String {
        let style = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ").depth_limit(4);
        ron::ser::to_string_pretty(self, style).expect("a strategy is plain data") + "\n"
    }

    /// The error begins with the file's name.
    pub fn from_text(file: &str, text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename = "Strategy")]
        struct Version {
            format: u32,
        }
        let read = ron::from_str::<Self>(text);
        match read.as_ref().map(|it| it.format).or_else(|_| ron::from_str(text).map(|it: Version| it.format))
        {
            Ok(format) if !(1..=Self::FORMAT).contains(&format) => Err(format!(
                "{file} is a strategy in format {format}, and this version of brahms reads formats up to {}",
                Self::FORMAT
            )),
            _ => read.map_err(|error| {
                let start = error.span.start;
                format!(
                    "{file}:{}:{}: this is not a well-formed strategy: {}",
                    start.line, start.col, error.code
                )
            }),
        }
    }

    /// Says why it cannot be followed in this model, if it cannot.
    pub fn check(&self, model: &Model, order: Order) -> Result<(), String> {
        if self.model != model.fingerprint.get() {
            Err("the strategy was made for another model, or with other `--set` values or `--members`"
                .to_owned())
        } else if self.order != order {
            let wanted = if self.order == Order::Any { "any" } else { "declared" };
            Err(format!("the strategy was made with `--order {wanted}`"))
        } else if self.toss.as_ref().is_some_and(|toss| !(0.0..=1.0).contains(&toss.odds)) {
            Err("the odds of its toss must be from 0 to 1".to_owned())
        } else {
            names::check(self, model)
        }
    }

    /// Those that the run with this seed follows.
    fn tables_for(&self, seed: u64) -> &[Table] {
        // Another stream than the run's own, so that the toss tells nothing of its draws.
        let draw = seed_of_run(seed, u64::MAX) as f64 / SEEDS as f64;
        self.toss.as_ref().filter(|toss| draw < toss.odds).map_or(&self.tables, |toss| &toss.tables)
    }
}

impl Table {
    /// An index into the situation's options.
    pub fn pick(&self, situation: &Situation) -> Option<usize> {
        let holds =
            |(aspect, values): &(String, Vec<String>)| values.iter().any(|it| it == situation.get(aspect));
        let row = self.rows.iter().find(|row| row.when.iter().all(holds))?;
        situation.options.iter().position(|option| *option == row.choose)
    }
}

/// The precision, as in `{:.20}`, is the most rows to show of each table.
impl Display for Strategy {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Some(toss) = &self.toss else { return Tables(&self.tables).fmt(out) };
        writeln!(out, "A coin is tossed once, at the start.")?;
        for (odds, tables) in [(1.0 - toss.odds, &self.tables), (toss.odds, &toss.tables)] {
            writeln!(out, "\nWith probability {}:\n", (odds * 1e7).round() / 1e7)?;
            Tables(tables).fmt(out)?;
        }
        Ok(())
    }
}

struct Tables<'a>(&'a [Table]);

impl Display for Tables<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "No choice makes any difference.");
        }
        for table in self.0 {
            match &table.choice {
                Choice::Frame { who, among } => writeln!(out, "{who}, choosing among {}:", among.join(", "))?,
                Choice::Turn => writeln!(out, "The next turn:")?,
            }
            let shown = &table.rows[..table.rows.len().min(out.precision().unwrap_or(usize::MAX))];
            let width = shown.iter().map(|row| row.choose.chars().count()).fold("choose".len(), usize::max);
            writeln!(out, "  {:width$}  when", "choose")?;
            for row in shown {
                let conditions: Vec<String> =
                    row.when.iter().map(|(it, values)| condition(it, values)).collect();
                let when = if conditions.is_empty() { "always".to_owned() } else { conditions.join("; ") };
                writeln!(out, "  {:width$}  {}", printable(&row.choose), printable(&when))?;
            }
            if shown.len() < table.rows.len() {
                writeln!(out, "  and {} more rows", table.rows.len() - shown.len())?;
            }
            writeln!(out)?;
        }
        writeln!(out, "In any other situation that can arise, the choice makes no difference.")
    }
}

/// Three or more consecutive whole numbers show as a range.
fn condition(aspect: &str, values: &[String]) -> String {
    let follows = |left: &String, right: &String| match (left.parse::<i64>(), right.parse::<i64>()) {
        (Ok(left), Ok(right)) => left.checked_add(1) == Some(right),
        _ => false,
    };
    let runs = values.chunk_by(follows).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.join(" or "),
    });
    format!("{aspect} = {}", runs.collect::<Vec<_>>().join(" or "))
}
