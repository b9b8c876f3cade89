//! A CSV row for each run.

use std::collections::HashMap;
use std::io::{self, Write};

use brahms_model::ir::{Claim, Properties};
use brahms_sim::monitor::{Measure, Outcome, Reading};
use brahms_sim::{Estimator, FigureLayout, Reason, RunResult};

use crate::sweep::Setting;

const HEADINGS: [&str; 5] = ["run", "seed", "end", "end time", "activities finished"];

const CONDITIONS: &str = "conditions";

pub struct Rows<'a> {
    sheet: Sheet<'a>,
    has_heading: bool,
    recorded: &'a [String],
    /// The heading of each column of figures, and its index among those of a run, if this team has it.
    figures: Vec<(String, Option<usize>)>,
}

impl<'a> Rows<'a> {
    pub fn new(output: &'a mut dyn Write, recorded: &'a [String], figures: Vec<String>) -> Self {
        let figures = figures.into_iter().map(|heading| (heading, None)).collect();
        Self { sheet: Sheet::new(output), has_heading: false, recorded, figures }
    }

    /// Says which figures the next runs have.
    pub fn arrange(&mut self, layout: &FigureLayout) {
        let places: HashMap<String, usize> = figure_headings(layout).into_iter().zip(0..).collect();
        self.figures.iter_mut().for_each(|(heading, place)| *place = places.get(heading).copied());
    }

    pub fn write(
        &mut self,
        settings: &[Setting],
        properties: &Properties,
        conditions: Option<&str>,
        run: &RunResult,
    ) -> io::Result<()> {
        let estimated = || {
            let all = properties.properties.iter().zip(&run.readings);
            all.filter(|(property, _)| Estimator::new(&property.claim) != Estimator::NeedsVerify)
        };
        if !std::mem::replace(&mut self.has_heading, true) {
            let figures = self.recorded.iter().cloned().chain(self.figures.iter().map(|it| it.0.clone()));
            let heading = (settings.iter().map(|(slot, _)| slot.clone()))
                .chain(HEADINGS.map(str::to_owned))
                .chain(estimated().map(|(property, _)| heading_of(&property.name)));
            self.sheet.record(heading.chain(figures).chain(conditions.map(|_| CONDITIONS.to_owned())))?;
        }
        let end = Reason::from(&run.ending).name().to_owned();
        let row = (settings.iter().map(|(_, value)| value.clone()))
            .chain([
                run.index.to_string(),
                run.seed.to_string(),
                end,
                run.time.to_string(),
                run.activities.to_string(),
            ])
            .chain(estimated().map(|(property, &reading)| reading_text(&property.claim, reading)));
        let figure =
            |place: Option<usize>| place.map_or(String::new(), |place| run.figures[place].to_string());
        let figures = run.recorded.iter().cloned().chain(self.figures.iter().map(|it| figure(it.1)));
        self.sheet.record(row.chain(figures).chain(conditions.map(str::to_owned)))
    }

    pub fn finish(self) -> io::Result<()> {
        self.sheet.finish()
    }
}

/// A CSV file in which no cell is a formula.
pub struct Sheet<'a>(csv::Writer<&'a mut dyn Write>);

impl<'a> Sheet<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self(csv::Writer::from_writer(output))
    }

    pub fn record(&mut self, cells: impl Iterator<Item = String>) -> io::Result<()> {
        self.0.write_record(cells.map(inert)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn figure_headings(layout: &FigureLayout) -> Vec<String> {
    let each = layout.subjects.iter().flat_map(|subject| {
        layout.figures_of(subject).map(|(_, figure)| format!("{}: {}", subject.name, figure.name()))
    });
    each.collect()
}

fn heading_of(property: &str) -> String {
    if HEADINGS.contains(&property) || property == CONDITIONS {
        format!("property {property}")
    } else {
        property.to_owned()
    }
}

/// What one run says of a property or a query. Times are in seconds.
pub fn reading_text(claim: &Claim, reading: Reading) -> String {
    let is_query = claim.is_query();
    let text = match reading {
        Reading::Outcome(Outcome::Holds) => "true",
        Reading::Outcome(Outcome::HoldsUpToCut) if !is_query => "true",
        Reading::Outcome(Outcome::HoldsUpToCut) => "true so far",
        Reading::Outcome(Outcome::Fails) => "false",
        Reading::Outcome(Outcome::Undecided) | Reading::Errs => "undecided",
        Reading::Measure(Measure::AtLeast(value)) => return format!("at least {value}"),
        Reading::Measure(Measure::Exactly(value) | Measure::Rate { whole: value, .. }) => {
            return value.to_string();
        }
        Reading::Measure(Measure::Infinite) => "infinity",
        Reading::Measure(Measure::Untriggered) => "untriggered",
        Reading::Excluded => "excluded",
        Reading::NotOfOneRun => "needs verify",
    };
    text.to_owned()
}

/// Whether one run can break it.
pub fn is_claim_of_each_run(claim: &Claim) -> bool {
    matches!(claim, Claim::Formula(_) | Claim::Terminates | Claim::DeadlockFree | Claim::DivergenceFree)
}

/// A spreadsheet would run a cell that begins like a formula. An apostrophe makes it text.
fn inert(cell: String) -> String {
    let is_number = || cell.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula =
        cell.starts_with(['\t', '\r', '\n']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_number() { format!("'{cell}") } else { cell }
}

#[test]
fn a_cell_that_begins_like_a_formula_becomes_text() {
    let cells = ["=1+2", " @SUM(A1)", "-a.b", "+x", "\t1x", "-1.5", "a=b"].map(|cell| inert(cell.to_owned()));
    assert_eq!(cells, ["'=1+2", "' @SUM(A1)", "'-a.b", "'+x", "'\t1x", "-1.5", "a=b"]);
}
