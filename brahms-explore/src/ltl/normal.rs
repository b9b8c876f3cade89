//! Negation normal form, with each distinct subformula once.

use brahms_model::ir::{Formula, Properties, Time};
use rustc_hash::FxHashMap;

use crate::interner::Interner;

/// A maximal subformula with no temporal operator, or its negation: twice its index, plus one if negated.
pub(super) type Literal = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Literal(Literal),
    /// With no operand, true.
    And(Vec<u32>),
    /// With no operand, false.
    Or(Vec<u32>),
    Until(u32, u32),
    /// The right side holds up to and including the first state where the left does, or for ever.
    Release(u32, u32),
    Within(Time, Literal),
    /// The negation of `within`: true now, and in every state at most this much later.
    Throughout(Time, Literal),
}

pub(super) struct Normal {
    pub propositions: Vec<Formula>,
    /// Operands come before the nodes that use them.
    pub nodes: Vec<Node>,
    pub root: u32,
}

impl Normal {
    pub fn new(formula: &Formula, positive: bool) -> Self {
        let mut builder = Builder::default();
        let root = builder.convert(formula, positive);
        Self { propositions: builder.propositions.items, nodes: builder.nodes.items, root }
    }

    /// For each node, whether it only asks that no error be read from now on.
    pub fn forbids_errors(&self, properties: &Properties) -> Vec<bool> {
        let forbids = |literal: Literal| {
            let proposition = &self.propositions[literal as usize / 2];
            proposition.atoms().into_iter().any(|it| properties.is_error(it))
                && proposition.truth(&|it| properties.is_error(it).then_some(false))
                    == Some(literal.is_multiple_of(2))
        };
        let mut found: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            found.push(match node {
                Node::Literal(it) | Node::Within(_, it) | Node::Throughout(_, it) => forbids(*it),
                Node::And(all) | Node::Or(all) => all.iter().any(|&each| found[each as usize]),
                Node::Until(_, right) | Node::Release(_, right) => found[*right as usize],
            });
        }
        // Such a duty may stand beside others, but never inside the same temporal operator.
        found
            .iter()
            .zip(&self.nodes)
            .map(|(&found, node)| found && !matches!(node, Node::And(_) | Node::Or(_)))
            .collect()
    }

    /// The truth of each node if one state repeats for ever.
    pub fn when_repeated(&self, literal: impl Fn(Literal) -> bool) -> Vec<bool> {
        let mut truths: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            truths.push(match node {
                Node::Literal(it) | Node::Within(_, it) | Node::Throughout(_, it) => literal(*it),
                Node::And(all) => all.iter().all(|&each| truths[each as usize]),
                Node::Or(any) => any.iter().any(|&each| truths[each as usize]),
                Node::Until(_, right) | Node::Release(_, right) => truths[*right as usize],
            });
        }
        truths
    }
}

#[derive(Default)]
struct Builder {
    propositions: Interner<Formula>,
    nodes: Interner<Node>,
    /// `<->` and `whenever` use an operand twice, which without this would double the work at each level.
    converted: FxHashMap<(*const Formula, bool), u32>,
}

impl Builder {
    fn convert(&mut self, formula: &Formula, positive: bool) -> u32 {
        let key = (std::ptr::from_ref(formula), positive);
        if let Some(&node) = self.converted.get(&key) {
            return node;
        }
        let node = self.convert_anew(formula, positive);
        self.converted.insert(key, node);
        node
    }

    fn convert_anew(&mut self, formula: &Formula, positive: bool) -> u32 {
        if !formula.is_temporal() {
            let literal = self.literal(formula, positive);
            return self.nodes.intern(&Node::Literal(literal));
        }
        match formula {
            Formula::Constant(_) | Formula::Atom(_) => unreachable!("these have no temporal operator"),
            Formula::Not(only) => self.convert(only, !positive),
            Formula::And(all) | Formula::Or(all) => {
                let operands = all.iter().map(|each| self.convert(each, positive)).collect();
                self.and(matches!(formula, Formula::And(_)) == positive, operands)
            }
            Formula::Implies(left, right) => {
                let operands = vec![self.convert(left, !positive), self.convert(right, positive)];
                self.and(!positive, operands)
            }
            Formula::Iff(left, right) => {
                let cases = [true, false].map(|truth| {
                    let operands = vec![self.convert(left, truth), self.convert(right, truth == positive)];
                    self.and(true, operands)
                });
                self.and(false, cases.to_vec())
            }
            Formula::Always(body) | Formula::Eventually(body) => {
                let eventually = matches!(formula, Formula::Eventually(_)) == positive;
                let (constant, body) = (self.and(eventually, Vec::new()), self.convert(body, positive));
                self.until(eventually, constant, body)
            }
            Formula::Until(left, right) => {
                let (left, right) = (self.convert(left, positive), self.convert(right, positive));
                self.until(positive, left, right)
            }
            Formula::Unless(left, right) => {
                let (left, right) = (self.convert(left, positive), self.convert(right, positive));
                self.unless(positive, left, right)
            }
            Formula::Within(deadline, goal) => {
                let literal = self.literal(goal, positive);
                let timer = if positive { Node::Within } else { Node::Throughout };
                self.nodes.intern(&timer(*deadline, literal))
            }
            // (A -> F) and always (A or (not A unless (A and F)))
            Formula::Whenever(trigger, body) => {
                let (on, off) = (self.convert(trigger, positive), self.convert(trigger, !positive));
                let body = self.convert(body, positive);
                let at_once = self.and(!positive, vec![off, body]);
                let met = self.and(positive, vec![on, body]);
                let next_time = self.unless(positive, off, met);
                let at_each_state = self.and(!positive, vec![on, next_time]);
                let constant = self.and(!positive, Vec::new());
                let later = self.until(!positive, constant, at_each_state);
                self.and(positive, vec![at_once, later])
            }
        }
    }

    // Each of these three builds its dual instead if it is not `itself`.

    fn and(&mut self, itself: bool, operands: Vec<u32>) -> u32 {
        self.nodes.intern(&if itself { Node::And(operands) } else { Node::Or(operands) })
    }

    fn until(&mut self, itself: bool, left: u32, right: u32) -> u32 {
        self.nodes.intern(&if itself { Node::Until(left, right) } else { Node::Release(left, right) })
    }

    fn unless(&mut self, itself: bool, left: u32, right: u32) -> u32 {
        let either = self.and(!itself, vec![left, right]);
        self.until(!itself, right, either)
    }

    fn literal(&mut self, formula: &Formula, positive: bool) -> Literal {
        match formula {
            Formula::Not(only) => self.literal(only, !positive),
            _ => self.propositions.intern(formula) * 2 + u32::from(!positive),
        }
    }
}
