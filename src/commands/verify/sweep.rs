//! `brahms verify --sweep`.

use std::io::Write;
use std::sync::atomic::Ordering;

use brahms::Loaded;
use brahms_explore::verify::{ProblemKind, Report};
use brahms_sim::duration_text;
use serde_json::json;

use super::text::{headline, with_claims};
use super::{Verify, exit_for, verify};
use crate::outcome::{Exit, Outcome};
use crate::pages;
use crate::signals;
use crate::sweep::SweepTable;
use crate::terminal::{self, counted};

impl Verify {
    /// Each point has the limits to itself.
    pub(super) fn verify_each_point(&self, first: &Loaded) -> Outcome {
        let (mut table, mut exit) = (SweepTable::default(), Exit::Done);
        for point in self.sweep.points(&self.model, &self.properties)? {
            if signals::interrupt_flag().load(Ordering::Relaxed) {
                terminal::note("Interrupted, so the later settings are missing.");
                exit = exit.max(Exit::Inconclusive);
                break;
            }
            let loaded = brahms::load(&point.model.path, &point.model.options(Some(&self.properties)))?;
            let report = verify(&loaded, self.search)?;
            exit = exit.max(exit_for(&report));
            let results = with_claims(&report, &loaded)
                .map(|(it, claim)| (it.name.clone(), headline(it, claim, duration_text)));
            let cells = results.chain([("search".to_owned(), search_text(&report))]).collect();
            table.add(
                &point,
                if self.json || self.page.is_given() { json!(report) } else { json!(null) },
                cells,
            );
        }
        if self.json {
            terminal::print_json(&table.json())?;
        } else {
            let mut output = terminal::output();
            table.write(&mut output)?;
            output.flush()?;
        }
        let summary = vec!["A search for each setting. A bar through a point gives its bounds.".to_owned()];
        self.page
            .save(&self.model.path, first, || Ok(pages::of_sweep("verify".to_owned(), summary, &table)))?;
        Ok(exit)
    }
}

fn search_text(report: &Report) -> String {
    let has = |kind| report.problems.iter().any(|problem| problem.kind == kind);
    let troubles = [
        (report.stopped_by.is_some(), "CUT SHORT, "),
        (has(ProblemKind::Divergence), "DIVERGES, "),
        (has(ProblemKind::Error), "RUN-TIME ERROR, "),
    ];
    troubles.iter().filter(|it| it.0).map(|it| it.1).collect::<String>() + &counted(report.states, "state")
}
