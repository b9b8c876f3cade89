//! Queries, with their rewards written out.

use brahms_syntax::limits::MAX_AMOUNT;
use brahms_syntax::property_ast::{self as tree, TermKind};
use brahms_syntax::{Span, ast, did_you_mean};

use super::expression::Scope;
use super::formula::FormulaLowerer;
use super::{all, error_at, warning_at};
use crate::index::Kind;
use crate::ir::{
    Atom, Bound, Claim, ConceptId, Earning, Expr, Formula, Measure, Objective, Query, Reward, Term, Trade,
    Unit, Value, Wait, Who,
};

impl<'a> FormulaLowerer<'a> {
    pub(super) fn query(&mut self, query: &'a tree::Query) -> Option<Claim> {
        let tree::Query { coalition, objective, trade } = query;
        let (players, top) = (coalition.as_deref(), &Scope::default());
        match (&objective.measure, objective.optimum) {
            _ if trade.is_some() => {}
            (tree::Measure::Time { .. }, None) => {
                let hint =
                    "for the mean and the percentiles, give `sample` the query `waits from (...) to (...)`";
                return self.refuse(objective.span, "`time from` needs `min` or `max` before it", hint);
            }
            (tree::Measure::Time { from, to }, Some(optimum)) => {
                let [from, to] = [from, to].map(|it| self.state_formula(it, "`time from`", top));
                if let Some(players) = players {
                    let hint = "ask for `expected time until`, or leave out `<<...>>`";
                    return self.refuse(players[0].span(), "`time from` cannot be a game", hint);
                }
                return Some(Claim::TimeFrom { optimum, from: from?, to: to? });
            }
            (tree::Measure::Waits { .. }, optimum) if optimum.is_some() || players.is_some() => {
                let hint = "for the worst wait, give `verify` the query `max time from (...) to (...)`";
                return self.refuse(objective.span, "`waits` takes no `min`, `max` or `<<...>>`", hint);
            }
            (tree::Measure::Waits { members, from, to }, _) => {
                let scopes =
                    members.as_ref().map_or(Some(vec![(None, top.clone())]), |it| self.each(it, top))?;
                let waits = scopes.into_iter().map(|(member, scope)| {
                    let [from, to] = [from, to].map(|it| self.state_formula(it, "`waits`", &scope));
                    Some(Wait { member, from: from?, to: to? })
                });
                return waits.collect::<Option<_>>().map(Claim::Waits);
            }
            _ => {}
        }
        let team = players.map_or(Some(None), |players| self.team(players).map(Some));
        let first = self.objective(objective, query);
        let trade = trade.as_ref().map_or(Some(None), |(second, bound)| {
            let objective = self.objective(second, query)?;
            let bound = bound.map_or(Some(None), |it| self.bound(it, objective.measure.unit()).map(Some))?;
            Some(Some(Trade { objective, bound }))
        });
        Some(Claim::Query(Box::new(Query { team: team?, objective: first?, trade: trade? })))
    }

    pub(super) fn threshold(&mut self, claim: &Claim, bound: tree::Bound) -> Option<Bound> {
        if matches!(claim, Claim::Query(query) if query.trade.as_ref().is_some_and(|it| it.bound.is_none())) {
            let hint = "to ask about one point of it, use `subject to`";
            return self.refuse(bound.number.span, "a curve cannot be compared with a number", hint);
        }
        self.bound(bound, claim.unit()?)
    }

    pub(super) fn define_reward(&mut self, name: ast::Name, reward: &'a tree::Reward) {
        let kept = std::mem::take(&mut self.atoms);
        let sound = self.reward(reward).is_some();
        self.atoms = kept;
        let word = self.names.text(name);
        self.names.note_declaration(name, Kind::Definition);
        if word == "time" {
            self.names.report.add(error_at(name, "`time` already has a meaning"));
        } else if let Some(&(first, _)) = self.rewards.get(word) {
            self.names.declared_twice("rewards", name, first);
        } else {
            self.rewards.insert(word, (name, Some(reward).filter(|_| sound)));
        }
    }

    fn objective(&mut self, objective: &'a tree::Objective, query: &tree::Query) -> Option<Objective> {
        let (&tree::Objective { optimum, span, .. }, top) = (objective, &Scope::default());
        let is_alone = query.trade.is_none();
        let measure = match &objective.measure {
            tree::Measure::Probability(formula) => Measure::Probability(self.formula(formula, top)?),
            tree::Measure::Expected { reward, until } => {
                let place =
                    if self.names.text(reward.span) == "time" { "`expected time until`" } else { "`until`" };
                let (reward, until) = (self.reward(reward), self.state_formula(until, place, top));
                Measure::Expected { reward: reward?, until: until? }
            }
            tree::Measure::LongRun { reward, per } if is_alone => {
                let reward = self.reward(reward);
                let per = per.as_ref().map_or(Some(Reward::time()), |per| self.reward(per));
                Measure::LongRun { reward: reward?, per: per? }
            }
            tree::Measure::Quantile { until, probability } if is_alone => {
                let until = self.state_formula(until, "`time until`", top);
                Measure::Quantile { probability: self.number(*probability, Unit::Chance)?, until: until? }
            }
            _ => {
                let hint = "each of the two is `probability (...)` or `expected (...) until (...)`";
                return self.refuse(span, "this cannot be one of two objectives", hint);
            }
        };
        if optimum.is_none() && !(is_alone && query.coalition.is_none()) {
            let hint = "with neither word, free choices are uniform, and nobody is left to choose";
            return self.refuse(span, "this needs `min` or `max` before it", hint);
        }
        let text = self.one_line(span);
        let text = text.split_once(' ').filter(|_| optimum.is_some()).map_or(&*text, |it| it.1).to_owned();
        Some(Objective { optimum, measure, text })
    }

    fn team(&mut self, players: &[ast::Path]) -> Option<Vec<ConceptId>> {
        all(players.iter().map(|player| match self.performer(player, &Scope::default())?.0 {
            Who::Is(player) => Some(player),
            Who::Member(_) => unreachable!("no quantifier is around a team"),
        }))
    }

    fn bound(&mut self, bound: tree::Bound, unit: Unit) -> Option<Bound> {
        Some(Bound { comparison: bound.comparison, number: self.number(bound.number, unit)? })
    }

    fn number(&mut self, number: tree::Number, unit: Unit) -> Option<f64> {
        if unit == Unit::Chance && number.value > 1.0 {
            return self.refuse(number.span, "a probability is at most 1", "95% is written `0.95`");
        }
        Some(number.value)
    }

    fn reward(&mut self, reward: &'a tree::Reward) -> Option<Reward> {
        let terms = all(reward.terms.iter().map(|term| self.term(term, reward.span)))?;
        Some(Reward(terms.concat()))
    }

    fn term(&mut self, term: &'a tree::Term, span: Span) -> Option<Vec<Term>> {
        let mut scopes = vec![Scope::default()];
        for members in &term.sums {
            let inner = scopes.iter().map(|scope| self.part(span, |this| this.each(members, scope)));
            let inner = inner.collect::<Option<Vec<_>>>()?;
            scopes = inner.into_iter().flatten().map(|(_, scope)| scope).collect();
        }
        match &term.kind {
            TermKind::Word(name) => {
                let each = scopes.iter().map(|_| self.part(span, |this| this.named_reward(*name)));
                Some(each.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|reward| reward.0).collect())
            }
            TermKind::Earns(amount, ..) if amount.value > 0.0 && amount.value < 1.0 / MAX_AMOUNT => self
                .refuse(
                    amount.span,
                    &format!("an amount is 0, or at least {:e}", 1.0 / MAX_AMOUNT),
                    "use a smaller unit",
                ),
            &TermKind::Earns(tree::Number { value: amount, .. }, earning, ref formula) => {
                let formulas = scopes.iter().map(|scope| self.earner(formula, earning, scope));
                let term = Term { amount, earning, formulas: formulas.collect::<Option<_>>()? };
                Some(Vec::from_iter((amount > 0.0).then_some(term)))
            }
        }
    }

    fn earner(&mut self, formula: &'a tree::Formula, earning: Earning, scope: &Scope<'a>) -> Option<Formula> {
        let lowered = self.state_formula(formula, "a reward", scope)?;
        let can_err = lowered.atoms().iter().any(|atom| self.atoms.list[atom.index()].atom.has_arithmetic());
        // A rate is read only where time passes, so an error anywhere else is none of its own.
        Some(match earning == Earning::PerSecond && can_err {
            true => Formula::And(vec![self.intern(Atom::Settled, formula.span), lowered]),
            false => lowered,
        })
    }

    fn named_reward(&mut self, name: ast::Name) -> Option<Reward> {
        let word = self.names.text(name);
        self.names.offer_words(name, Kind::Definition, self.rewards.keys().copied().chain(["time"]));
        match self.rewards.get(word) {
            Some(&(declaration, reward)) => {
                self.names.note_use(name, declaration);
                self.reward(reward?)
            }
            None if word == "time" => Some(Reward::time()),
            None if !self.names.report.wants_unknown(word) => None,
            None => {
                let hint = did_you_mean(word, self.rewards.keys().copied().chain(["time"]));
                let hint =
                    hint.unwrap_or("a term is such as `2 per second while (F)` or `50 each time (F)`".into());
                self.refuse(name, &format!("no `reward` before this defines `{word}`"), &hint)
            }
        }
    }

    /// Each member of `x in Group`, with a scope in which `x` is that member.
    fn each(
        &mut self,
        (variable, over): &(ast::Name, ast::Path),
        scope: &Scope<'a>,
    ) -> Option<Vec<(Option<ConceptId>, Scope<'a>)>> {
        self.names.note_declaration(*variable, Kind::Variable);
        let of_type = self.names.concept_type(over)?;
        let ((members, grows), group) = (self.members_of(of_type), self.names.quote(over.span()));
        if grows {
            let message =
                format!("a run can create members of {group}, and this takes only those that are declared");
            return self.refuse(over.span(), &message, "keep a tally in the model, or declare them all");
        }
        if members.is_empty() {
            self.names.report.add(warning_at(over.span(), format!("{group} has no declared members")));
        }
        let each = members.into_iter().map(|member| {
            let mut scope = scope.clone();
            scope.locals.push((self.names.text(*variable), Expr::Value(Value::Concept(member)), of_type));
            self.part(over.span(), |_| Some((Some(member), scope)))
        });
        each.collect()
    }

    fn refuse<T>(&mut self, span: Span, message: &str, hint: &str) -> Option<T> {
        self.names.fail(error_at(span, message).with_hint(hint))
    }
}
