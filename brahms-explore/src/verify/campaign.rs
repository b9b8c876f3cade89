//! Makes the searches of one verification in turn, and gathers what they find into its report.

use std::collections::VecDeque;

use brahms_model::ir::Claim;

use super::hunt::{Chase, Hunter};
use super::parts::{self, Division, Method, Search};
use super::plan::needs_own_search;
use super::report::{Place, Searched};
use super::verdicts::{against_threshold, together};
use super::{
    Judgement, Outcome, Problem, ProblemKind, Refusal, Report, Verdict, Verification, explicit, symbolic,
    unused,
};
use crate::space::Coverage;

/// What a zone costs, in states of a search by seconds.
pub(super) const WEIGHT_OF_A_ZONE: u64 = 16;

pub(super) fn run(verification: Verification) -> Result<Report, Refusal> {
    let Division { searches, plain, unlike, is_wide } =
        parts::divide(verification.program, verification.plan);
    let hunter = Hunter::new(verification);
    let mut campaign = Campaign {
        verification,
        hunter: &hunter,
        is_wide,
        waiting: searches.into(),
        parts: vec![Vec::new(); verification.plan.properties.properties.len()],
        coverage: Coverage::default(),
        is_surveyed: false,
        is_cut: false,
        report: Report { format: 1, ..Report::default() },
    };
    let mut plain = Some(plain);
    // Exit 0 says that no run has a problem, so unless the exit code is sure, some search must be complete.
    while let Some(search) =
        campaign.waiting.pop_front().or_else(|| plain.take_if(|_| campaign.must_survey()))
    {
        campaign.make(search)?;
    }
    let model = verification.program.model();
    let place = |message, span| Place { message, place: verification.sources.location(span).to_string() };
    let unlike = unlike
        .into_iter()
        .map(|it| place(format!("`{}` {}", model.concept(it.member).name, it.reason), it.span));
    let results = (0..campaign.parts.len()).filter_map(|index| campaign.judgement(index)).collect();
    let Campaign { mut report, coverage, is_surveyed, is_cut, .. } = campaign;
    if is_surveyed && report.problems.iter().all(|problem| problem.kind != ProblemKind::Error) {
        [report.never_started, report.never_fired] = unused::unused(model, &coverage).map(Some);
    }
    Ok(Report {
        complete: is_surveyed && !is_cut,
        results,
        warnings: coverage.warnings.into_iter().map(|(span, message)| place(message, span)).collect(),
        unalike: unlike.collect(),
        ..report
    })
}

struct Campaign<'h, 'a> {
    verification: Verification<'a>,
    hunter: &'h Hunter<'a>,
    is_wide: bool,
    waiting: VecDeque<Search>,
    /// By property.
    parts: Vec<Vec<Judgement>>,
    coverage: Coverage,
    /// Whether a search has been complete, and so has seen every problem.
    is_surveyed: bool,
    /// Whether a limit has stopped a search, and not only its checks.
    is_cut: bool,
    report: Report,
}

impl Campaign<'_, '_> {
    fn must_survey(&self) -> bool {
        let plan = self.verification.plan;
        let is_unexpected = |index: usize| {
            !needs_own_search(&plan.properties.properties[index], plan.options)
                && self.judgement(index).is_some_and(|it| it.against_expectation() == Verdict::Fails)
        };
        !self.is_surveyed
            && self.report.stopped_by.is_none()
            && self.report.problems.is_empty()
            && !(0..self.parts.len()).any(is_unexpected)
    }

    fn make(&mut self, search: Search) -> Result<(), Refusal> {
        let is_settled = |&index: &usize| self.judgement(index).is_some_and(|it| it.trace.is_some());
        if !search.properties.is_empty() && search.properties.iter().all(is_settled) {
            return Ok(());
        }
        let has_zones = search.method.has_zones();
        let chase =
            Chase::new(self.hunter, search.properties.clone(), if has_zones { WEIGHT_OF_A_ZONE } else { 1 });
        let verification = Verification { plan: &search.plan, search_limits: &chase, ..self.verification };
        let mut outcome = if has_zones {
            symbolic::answer(verification, &chase)?
        } else {
            explicit::answer(verification, &chase)?
        };
        if has_zones && outcome.limit.is_none() {
            explicit::note_bad_luck(
                Verification { plan: &search.plan, ..self.verification },
                None,
                &mut outcome.results,
            );
        }
        self.hunter.quarry().refusal.take().map_or(Ok(()), Err)?;

        let is_in_doubt: Vec<bool> = outcome.results.iter().map(Option::is_none).collect();
        for (result, &index) in std::mem::take(&mut outcome.results).into_iter().zip(&search.properties) {
            let Some(mut result) = result else { continue };
            if self.is_wide && !has_zones {
                result
                    .notes
                    .push(format!("it was searched second by second, as {}", search.method.why_by_seconds()));
            }
            self.parts[index]
                .push(against_threshold(&self.verification.plan.properties.properties[index], result));
        }
        let is_unsurveyed =
            has_zones && search.properties.is_empty() && !outcome.is_complete && outcome.limit.is_none();
        if is_in_doubt.contains(&true) || (is_unsurveyed && outcome.problems.is_empty()) {
            let later = self.waiting.partition_point(|it| it.method.has_zones());
            self.waiting.insert(later, search.by_seconds(&is_in_doubt));
        }
        self.gather(&search, outcome);
        for &index in search
            .properties
            .iter()
            .filter(|it| self.waiting.iter().all(|later| !later.properties.contains(it)))
        {
            self.judgement(index).iter().for_each(|it| self.verification.search_limits.answered(it));
        }
        Ok(())
    }

    fn gather(&mut self, search: &Search, outcome: Outcome) {
        let Outcome { problems, coverage, is_complete, may_hide_divergence, counts, limit, widest, .. } =
            outcome;
        let (report, model) = (&mut self.report, self.verification.program.model());
        // One that tries every order has runs that the model does not.
        if !self.is_surveyed && search.method != Method::EveryOrder {
            if is_complete || report.problems.is_empty() {
                report.problems = problems;
            }
            if report.problems.is_empty() && !is_complete {
                report.problems =
                    self.hunter.quarry().problems.iter().chain(self.hunter.runaway()).cloned().collect();
            }
            let earlier = std::mem::replace(&mut self.coverage, coverage).warnings;
            self.coverage.warnings.extend(earlier.into_iter().filter(|_| !is_complete));
            self.is_surveyed = is_complete && !may_hide_divergence;
        }
        self.is_cut |= limit.is_some() && !is_complete;
        report.states += counts.states;
        report.settled_states += counts.settled_states;
        report.transitions += counts.transitions;
        if report.stopped_by.is_none() {
            (report.stopped_by, report.widest) = (limit, widest);
        }
        let names = |set: &Vec<_>| set.iter().map(|&who| model.concept(who).name.clone()).collect();
        report.searches.push(Searched {
            answers: search.plan.properties.properties.iter().map(|it| it.name.clone()).collect(),
            time: if search.method.has_zones() { "zones" } else { "seconds" },
            alike: search.plan.alike.0.iter().map(names).collect(),
            states: counts.states,
        });
    }

    /// A search's own counterexample is likely to be shorter than a hunted one.
    fn judgement(&self, index: usize) -> Option<Judgement> {
        let property = &self.verification.plan.properties.properties[index];
        if matches!(property.claim, Claim::Waits(_)) {
            let verdict = property.threshold.map(|_| Verdict::Inconclusive);
            return Some(Judgement { verdict, needs: Some("sample"), ..Judgement::of(property) });
        }
        let searched = together(self.parts[index].clone());
        if searched.as_ref().is_some_and(|it| it.trace.is_some()) {
            return searched;
        }
        let endless = self
            .hunter
            .runaway()
            .filter(|_| matches!(property.claim, Claim::DivergenceFree) && property.assumptions.is_empty());
        let diverges = endless.map(|Problem { message, trace, .. }| Judgement {
            verdict: Some(Verdict::Fails),
            reason: Some(message.clone()),
            trace: Some(trace.clone()),
            ..Judgement::of(property)
        });
        self.hunter.quarry().found[index].clone().map(|(hunted, _)| hunted).or(diverges).or(searched)
    }
}

impl Method {
    fn why_by_seconds(self) -> &'static str {
        match self {
            Self::Odds | Self::Uniform => "odds depend on each",
            Self::WholeStates | Self::EveryOrder => "it compares whole states",
            Self::Doubted => "zones left it in doubt",
            _ => "zones cannot follow a `within` in that place",
        }
    }
}
