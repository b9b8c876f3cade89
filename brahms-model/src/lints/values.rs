//! Which values each attribute could ever have, in any store.
//!
//! Attributes, variables and parameters between which a value can pass share one pool. That takes linear
//! time, and errs on the side of "could".

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    ActivityKey, ActivityKind, AttributeId, Comparison, Double, Expr, FrameKey, KeyRef, Model, Name, SlotRef,
    Test, TextId, Value,
};

pub(super) struct Values {
    /// Indexed by attribute.
    pool_of: Vec<usize>,
    pools: FxHashMap<usize, Pool>,
}

#[derive(Default)]
struct Pool {
    values: FxHashSet<Value>,
    /// Whether something that cannot be listed is stored too.
    open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Attribute(AttributeId),
    Variable(FrameKey, u32),
    Parameter(ActivityKey, u32),
}

#[derive(Default)]
struct Flows {
    places: FxHashMap<Place, usize>,
    links: Vec<(usize, usize)>,
    /// `None` for a value that cannot be listed.
    stored: FxHashSet<(usize, Option<Value>)>,
}

impl Values {
    pub fn new(model: &Model) -> Self {
        let mut flows = Flows::default();
        let attributes = 0..model.attributes.len();
        attributes.clone().for_each(|index| _ = flows.index(Place::Attribute(AttributeId(index as u32))));
        let beliefs = model.start.beliefs.iter().map(|&(_, slot, value)| (slot, value));
        for (slot, value) in model.start.facts.iter().copied().chain(beliefs) {
            flows.store(Place::Attribute(slot.attribute), Some(value));
        }
        for (slot, value) in model.templates.values().flat_map(|it| it.beliefs.iter().chain(&it.facts)) {
            flows.pass(None, value, Place::Attribute(slot.attribute));
        }
        flows.store(Place::Attribute(AttributeId::LOCATION), None);
        flows.store(Place::Attribute(AttributeId::GESTURE), Some(Value::Text(TextId::NONE)));
        for activity in model.activities.values() {
            if let ActivityKind::Gesture { gesture } = &activity.kind {
                flows.pass(None, gesture, Place::Attribute(AttributeId::GESTURE));
            }
        }
        model.frames.keys().for_each(|frame| flows.add_frame(model, frame));
        let mut sets = UnionFind::new(flows.places.len());
        flows.links.iter().for_each(|&(from, to)| _ = sets.union(from, to));
        let mut pools = FxHashMap::<_, Pool>::default();
        for (place, value) in flows.stored {
            let pool = pools.entry(sets.find_mut(place)).or_default();
            pool.open |= value.is_none();
            pool.values.extend(value.map(comparable));
        }
        Self { pool_of: attributes.map(|attribute| sets.find_mut(attribute)).collect(), pools }
    }

    pub fn could_be(&self, attribute: AttributeId, value: Value) -> bool {
        self.pool(attribute).is_some_and(|pool| pool.open || pool.values.contains(&comparable(value)))
    }

    pub fn texts(&self, attribute: AttributeId) -> impl Iterator<Item = TextId> {
        let values = self.pool(attribute).into_iter().flat_map(|pool| &pool.values);
        values.filter_map(|value| if let Value::Text(text) = value { Some(*text) } else { None })
    }

    fn pool(&self, attribute: AttributeId) -> Option<&Pool> {
        self.pools.get(&self.pool_of[attribute.0 as usize])
    }
}

/// The same for numbers that the language finds equal.
pub(super) fn comparable(value: Value) -> Value {
    match value {
        Value::Integer(number) => Double::new(number as f64).map_or(value, Value::Double),
        _ => value,
    }
}

impl Flows {
    fn add_frame(&mut self, model: &Model, key: FrameKey) {
        let frame = &model.frames[key];
        let mut equated = FxHashSet::default();
        for condition in frame.guard.iter().filter(|condition| !condition.negated) {
            let Test::Compare(left, Comparison::Equal, right) = &condition.test else { continue };
            for (side, other) in [(left, right), (right, left)] {
                if let Expr::Name(Name::Variable(variable)) = side {
                    equated.insert(*variable);
                    self.pass(Some(key), other, Place::Variable(key, *variable));
                }
            }
        }
        for slot in frame.guard.iter().flat_map(|condition| condition.test.slots()) {
            if let SlotRef { key: KeyRef::Is(Expr::Name(Name::Variable(variable))), .. } = slot {
                equated.remove(variable);
            }
        }
        for variable in (0..frame.variables.len() as u32).filter(|variable| !equated.contains(variable)) {
            self.store(Place::Variable(key, variable), None);
        }
        for conclude in frame.concludes() {
            self.pass(Some(key), &conclude.value, Place::Attribute(conclude.target.attribute));
        }
        for call in frame.calls() {
            for (index, argument) in (0..).zip(&call.arguments) {
                self.pass(Some(key), argument, Place::Parameter(call.activity, index));
            }
        }
    }

    fn pass(&mut self, frame: Option<FrameKey>, expr: &Expr, to: Place) {
        let from = match (expr, frame) {
            (Expr::Value(value), _) => return self.store(to, Some(*value)),
            (Expr::Slot(slot), _) => Place::Attribute(slot.attribute),
            (Expr::Name(Name::Variable(variable)), Some(frame)) => Place::Variable(frame, *variable),
            (Expr::Name(Name::Parameter(activity, index)), _) => Place::Parameter(*activity, *index),
            _ => return self.store(to, None),
        };
        let link = (self.index(from), self.index(to));
        self.links.push(link);
    }

    fn store(&mut self, place: Place, value: Option<Value>) {
        let place = self.index(place);
        self.stored.insert((place, value));
    }

    fn index(&mut self, place: Place) -> usize {
        let next = self.places.len();
        *self.places.entry(place).or_insert(next)
    }
}
