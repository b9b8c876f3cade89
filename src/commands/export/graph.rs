//! The exports that hold the explored graph.

use brahms::{Loaded, Refusal};
use brahms_explore::checks::errorless;
use brahms_explore::graph::End;
use brahms_explore::limits::Unlimited;
use brahms_explore::space::{Detail, Question};
use brahms_explore::subject::{Finding, Subject};
use brahms_explore::verify::{Options, Plan, Verification, limit_text};
use brahms_export::dot::Dot;
use brahms_export::prism::Prism;
use brahms_model::ir::Property;
use brahms_semantics::Ending;
use brahms_syntax::Diagnostic;

use super::{Export, Format};
use crate::commands::verify::watchdog::Watchdog;
use crate::outcome::{Exit, Outcome};
use crate::simulation::problem;
use crate::terminal::{self, counted};

impl Export {
    pub(super) fn graph(&self, loaded: &Loaded) -> Outcome {
        let Loaded { program, order, until, start, .. } = loaded;
        let options = Options {
            order: *order,
            until: *until,
            start: *start,
            unreduced: self.search.unreduced,
            ..Options::default()
        };
        let plan = Plan::new(loaded.properties.clone(), options)
            .map_err(|diagnostics| Refusal { diagnostics, sources: loaded.sources.clone() })?;
        let is_drawing = matches!(self.to, Format::Dot);
        let planned = plan.question(program);
        let detail = planned.detail.max(if is_drawing { Detail::Game } else { Detail::Odds });
        let question = Question { detail, ..planned };

        let watchdog = Watchdog::start(self.search.limits);
        let (sources, limits) = (&loaded.sources, &watchdog);
        let verification =
            Verification { program, plan: &plan, sources, search_limits: limits, check_limits: limits };
        let space = verification.explore(question, &mut |_| false);
        watchdog.clear_line();
        loaded.audit_hosts(limits)?;
        if let Some(limit) = space.limit() {
            let states = counted(space.counts().states, "state");
            terminal::note(format!(
                "Nothing is written: {} stopped the search at {states}.",
                limit_text(limit)
            ));
            return Ok(Exit::Inconclusive);
        }
        let (model, properties, graph) = (program.model(), &plan.properties, space.graph());
        let written = if is_drawing {
            self.write(Dot { model, properties, graph })?
        } else {
            let subject = Subject::new(graph, properties, true, &Unlimited);
            let reads_an_error = |it: &&Property| matches!(errorless(&subject, it), Ok(Finding::Fails(_)));
            if let Some(property) = properties.properties.iter().find(reads_an_error) {
                let refusal =
                    Diagnostic::error(format!("`{}` reads an atom that meets an error", property.name))
                        .with_label(property.span, "PRISM would take that atom to be false")
                        .with_hint("`brahms verify` shows the run");
                return Err(Refusal { diagnostics: vec![refusal], sources: sources.clone() }.into());
            }
            self.write(Prism::new(model, properties, &plan.queries, graph))?
        };
        let Some(cut) = graph.nodes().find(|&node| graph.end(node) == Some(End::Error)) else {
            return Ok(written);
        };
        let error = space.error(cut);
        problem::report(loaded, &Ending::Error(error.clone()), error.message());
        terminal::note("The graph ends wherever a run meets an error. `brahms verify` shows such runs.");
        Ok(Exit::Fails)
    }
}
