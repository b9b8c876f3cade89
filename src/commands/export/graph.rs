//! The exports that hold the explored graph.

use brahms::{Loaded, Refusal};
use brahms_explore::checks::errorless;
use brahms_explore::graph::{End, Graph};
use brahms_explore::limits::{Limit, Limits, Pace, Unlimited};
use brahms_explore::minimise::{Kept, minimise};
use brahms_explore::space::{Detail, Question};
use brahms_explore::subject::{Finding, Subject};
use brahms_explore::verify::{Plan, Verification, limit_text};
use brahms_export::dot::Dot;
use brahms_export::prism::{Explicit, Part, Prism, Process};
use brahms_export::smv::Smv;
use brahms_model::ir::{Properties, Property};
use brahms_semantics::Ending;
use brahms_syntax::Diagnostic;

use super::{Export, Format};
use crate::limits::Watchdog;
use crate::outcome::{Exit, Outcome};
use crate::outputs::Kind;
use crate::simulation::problem;
use crate::terminal::{self, counted};

impl Export {
    pub(super) fn graph(&self, loaded: &Loaded) -> Outcome {
        let (program, sources, plan) =
            (&loaded.program, &loaded.sources, &loaded.plan(self.search.unreduced)?);
        let planned = plan.question(program);
        let detail = match self.to {
            Format::Smv => Detail::Paths,
            Format::Dot => self.drawn(plan).map_or(Detail::Game, |kept| kept.detail),
            _ => planned.detail.max(Detail::Odds),
        };
        let limits = &Watchdog::start(self.search.limits);
        let verification =
            Verification { program, plan, sources, search_limits: limits, check_limits: limits };
        let space = verification.explore(Question { detail, ..planned }, &mut |_| false);
        limits.clear_line();
        loaded.audit_hosts(limits)?;
        let (graph, states) = (space.graph(), counted(space.counts().states, "state"));
        let written = match space.limit() {
            Some(limit) => Err((limit, "at")),
            None => self.write_graph(loaded, plan, graph, limits).map_err(|limit| (limit, "after its")),
        };
        let written = written.unwrap_or_else(|(limit, place)| {
            terminal::note(format!(
                "Nothing is written: {} stopped the search {place} {states}.",
                limit_text(limit)
            ));
            Ok(Exit::Inconclusive)
        })?;
        let cut = graph.nodes().find(|&node| graph.end(node) == Some(End::Error));
        let Some(cut) = cut.filter(|_| written == Exit::Done) else { return Ok(written) };
        let error = space.error(cut);
        problem::report(loaded, &Ending::Error(error.clone()), error.message());
        terminal::note("The graph ends wherever a run meets an error. `brahms verify` shows such runs.");
        Ok(Exit::Fails)
    }

    /// What a drawing keeps, if not every state.
    fn drawn(&self, plan: &Plan) -> Option<Kept> {
        Kept::by(&plan.properties).filter(|_| !self.search.unreduced)
    }

    fn write_graph(
        &self,
        loaded: &Loaded,
        plan: &Plan,
        graph: &Graph,
        limits: &dyn Limits,
    ) -> Result<Outcome, Limit> {
        let (model, properties, pace) = (loaded.program.model(), &plan.properties, &Pace::new(limits));
        if let Format::Dot = self.to {
            let small = self.drawn(plan).map(|kept| minimise(graph, &kept, pace)).transpose()?;
            return Ok(self.write(Dot { model, properties, graph: small.as_ref().unwrap_or(graph) }));
        } else if let Format::Smv = self.to {
            let smv = Smv::new(plan, graph, limits)?;
            terminal::diagnose(&smv.warnings(), &loaded.sources);
            return Ok(self.write(smv));
        }
        let subject = Subject::new(graph, properties, true, &Unlimited);
        let reads_an_error = |it: &&Property| matches!(errorless(&subject, it), Ok(Finding::Fails(_)));
        let queries = properties.properties.iter().zip(&plan.queries).filter(|it| it.1.is_some());
        if let Some(property) = queries.map(|it| it.0).find(reads_an_error) {
            let refusal = Diagnostic::error(format!("`{}` reads an atom that meets an error", property.name))
                .with_label(property.span, "PRISM would take that atom to be false")
                .with_hint("`brahms verify` shows the run");
            return Ok(Err(Refusal { diagnostics: vec![refusal], sources: loaded.sources.clone() }.into()));
        }
        let is_language = matches!(self.to, Format::Prism);
        let process = Process::new(model, plan, graph, is_language, pace)?;
        terminal::diagnose(&process.warnings(), &loaded.sources);
        Ok(if is_language {
            self.write(Prism::new(&process))
        } else {
            self.write_lists(&process, properties)
        })
    }

    /// The queries go first, since they vouch for the rest.
    fn write_lists(&self, process: &Process, properties: &Properties) -> Outcome {
        for part in [Part::Queries].into_iter().chain(Part::lists(properties)) {
            terminal::save(&self.file_of(part)?, |file| write!(file, "{}", Explicit(process, part)))?;
        }
        // One from an earlier export would have other labels than these queries.
        let whole = self.file_of(Part::Whole)?;
        if !Part::lists(properties).any(|it| it == Part::Whole) && Kind::DRN.is_that_of(&whole) {
            std::fs::remove_file(&whole).map_err(|error| terminal::cannot_write(&whole, &error))?;
        }
        Ok(Exit::Done)
    }
}
