//! Which values each attribute, variable and parameter could ever have, in any store.
//!
//! Places between which values go round share one domain, so the cost follows the model's text.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Cast;
use super::domain::{Domain, Interval, hull};
use crate::components::components;
use crate::ir::{
    ActivityKey, ActivityKind, AttributeId, Binding, Condition, Expr, FrameKey, KeyRef, Model, Name,
    Operator, TextId, Type, Value,
};

/// An overflow that takes more writes to a slot than this is not looked for.
pub const MOST_WRITES: f64 = (1_u64 << 32) as f64;
/// By then an integer has overflowed, and a double is too large to be moved by the same step.
const ALL_WRITES: f64 = MOST_WRITES * MOST_WRITES;

#[derive(Default)]
pub struct Values {
    pool_of: FxHashMap<Place, usize>,
    pools: Vec<Domain>,
    /// What is taken for granted of some attributes.
    bounds: FxHashMap<AttributeId, Interval>,
    /// Whether a host may put anything anywhere.
    is_open: bool,
    /// How far each tally is followed.
    writes: f64,
    for_ever: OnceLock<Box<Self>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Attribute(AttributeId),
    Keys(AttributeId),
    Variable(FrameKey, u32),
    Parameter(ActivityKey, u32),
}

/// One way for a place to get a value.
struct Flow<'m> {
    source: Source<'m>,
    of_type: Type,
    /// How many slots it may write.
    slots: f64,
}

enum Source<'m> {
    Given(Domain),
    Place(Place),
    Expr(Option<FrameKey>, &'m Expr),
}

impl Values {
    pub fn new(model: &Model) -> Self {
        Self::assuming(model, FxHashMap::default())
    }

    /// For runs in which the numbers that are read from some attributes stay within bounds.
    pub fn assuming(model: &Model, bounds: FxHashMap<AttributeId, Interval>) -> Self {
        Self::after(MOST_WRITES, model, bounds)
    }

    /// The same, however many writes there are.
    pub(super) fn for_ever(&self, model: &Model) -> &Self {
        self.for_ever.get_or_init(|| Box::new(Self::after(ALL_WRITES, model, self.bounds.clone())))
    }

    fn after(writes: f64, model: &Model, bounds: FxHashMap<AttributeId, Interval>) -> Self {
        if model.is_hosted {
            return Self { bounds, is_open: true, ..Self::default() };
        }
        let flows = flows(model);
        let places = Vec::from_iter(flows.keys().copied());
        let numbers: FxHashMap<Place, u32> = places.iter().copied().zip(0..).collect();
        let sources = |place| {
            let sources = flows[place].iter().flat_map(|flow| flow.source.places());
            Vec::from_iter(sources.filter_map(|source| numbers.get(&source).copied()))
        };
        let mut values = Self { bounds, writes, ..Self::default() };
        // Each component comes after those that it reads.
        let add_pool = |members: &[u32]| {
            let places = members.iter().map(|&member| places[member as usize]);
            values.pool_of.extend(places.clone().map(|place| (place, values.pools.len())));
            values.add_pool(&Vec::from_iter(places.flat_map(|place| &flows[&place])));
        };
        components(&Vec::from_iter(places.iter().map(sources)), add_pool);
        values
    }

    pub fn of_attribute(&self, attribute: AttributeId) -> Domain {
        self.of_place(Place::Attribute(attribute))
    }

    pub fn of(&self, frame: FrameKey, expr: &Expr) -> Domain {
        self.evaluate(Some(frame), expr)
    }

    pub(super) fn evaluate(&self, frame: Option<FrameKey>, expr: &Expr) -> Domain {
        match (expr, place_of(frame, expr), expr.operation()) {
            (_, Some(place), _) => self.of_place(place),
            (_, _, Some((left, operator, right, _))) => {
                self.evaluate(frame, left).calculate(operator, &self.evaluate(frame, right)).0
            }
            (Expr::Value(value), ..) => Domain::of(*value),
            (Expr::Current, ..) => Domain::concepts(),
            _ => Domain::anything(),
        }
    }

    fn of_place(&self, place: Place) -> Domain {
        let unlisted = if self.is_open { Domain::anything } else { Domain::default };
        let domain = self.pool_of.get(&place).map_or_else(unlisted, |&pool| self.pools[pool].clone());
        match place {
            Place::Attribute(attribute) if let Some(&bounds) = self.bounds.get(&attribute) => {
                domain.within(bounds)
            }
            _ => domain,
        }
    }

    /// Widens the domain until nothing new can flow in, and then narrows it again.
    fn add_pool(&mut self, flows: &[&Flow]) {
        let pool = self.pools.len();
        self.pools.push(Domain::default());
        loop {
            let mut grown = self.pools[pool].clone();
            grown.add(&self.inflow(flows));
            let grown = grown.widened();
            if std::mem::replace(&mut self.pools[pool], grown) == self.pools[pool] {
                break;
            }
        }
        self.pools[pool] = self.inflow(flows);
        if let Some(bounds) = self.bounds_of_tally(pool, flows) {
            self.pools[pool] = self.pools[pool].clone().within(bounds);
        }
    }

    fn inflow(&self, flows: &[&Flow]) -> Domain {
        let mut all = Domain::default();
        flows.iter().for_each(|flow| all.add(&self.of_flow(flow)));
        all
    }

    fn of_flow(&self, flow: &Flow) -> Domain {
        let domain = match &flow.source {
            Source::Given(domain) => domain.clone(),
            Source::Place(place) => self.of_place(*place),
            Source::Expr(frame, expr) => self.evaluate(*frame, expr),
        };
        domain.converted(flow.of_type).0
    }

    /// How far the pool gets in its writes to each slot, taking each write that only adds to one of
    /// its values as a step, and any other as a fresh start.
    fn bounds_of_tally(&self, pool: usize, flows: &[&Flow]) -> Option<Interval> {
        let (mut starts, mut rise, mut fall) = (None, 0.0, 0.0);
        for flow in flows {
            let step = match flow.source {
                Source::Given(_) => None,
                Source::Place(place) => {
                    (self.pool_of.get(&place) == Some(&pool)).then_some(Interval::at(0.0))
                }
                Source::Expr(frame, expr) => self.step(pool, frame, expr),
            };
            match step {
                // A double may round to twice the step, and is truncated towards 0.
                Some(step) => {
                    rise += 2.0 * flow.slots * self.writes * step.most.max(0.0).ceil();
                    fall += 2.0 * flow.slots * self.writes * step.least.min(0.0).floor();
                }
                None => starts = hull(starts, self.of_flow(flow).numbers()),
            }
        }
        starts.map(|starts| Interval { least: starts.least.floor() + fall, most: starts.most.ceil() + rise })
    }

    /// What an expression adds to one value of the pool, if that is all that it does.
    fn step(&self, pool: usize, frame: Option<FrameKey>, expr: &Expr) -> Option<Interval> {
        let numbers = |expr| self.evaluate(frame, expr).numbers().unwrap_or(Interval::at(0.0));
        let sum =
            |step: Interval, least, most| Interval { least: step.least + least, most: step.most + most };
        match expr.operation() {
            None => (*self.pool_of.get(&place_of(frame, expr)?)? == pool).then_some(Interval::at(0.0)),
            Some((left, Operator::Add, right, _)) => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(own, added)| Some((self.step(pool, frame, own)?, numbers(added))))
                .map(|(step, added)| sum(step, added.least, added.most)),
            Some((left, Operator::Subtract, right, _)) => {
                let (step, taken) = (self.step(pool, frame, left)?, numbers(right));
                Some(sum(step, -taken.most, -taken.least))
            }
            Some(_) => None,
        }
    }
}

impl Source<'_> {
    fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        match *self {
            Self::Given(_) => {}
            Self::Place(place) => places.push(place),
            Self::Expr(frame, expr) => expr.walk(&mut |part| places.extend(place_of(frame, part))),
        }
        places
    }
}

fn place_of(frame: Option<FrameKey>, expr: &Expr) -> Option<Place> {
    match expr {
        Expr::Slot(slot) => Some(Place::Attribute(slot.attribute)),
        Expr::Name(Name::Variable(variable)) => Some(Place::Variable(frame?, *variable)),
        Expr::Name(Name::Parameter(activity, index)) => Some(Place::Parameter(*activity, *index)),
        _ => None,
    }
}

fn flows(model: &Model) -> FxHashMap<Place, Vec<Flow<'_>>> {
    let mut flows = FxHashMap::<_, Vec<_>>::default();
    let mut add =
        |place, source, of_type, slots| flows.entry(place).or_default().push(Flow { source, of_type, slots });
    let mut given = FxHashMap::<_, Domain>::default();
    let mut give = |place, domain| given.entry(place).or_default().add(&domain);
    for (slot, value) in model.start.statements() {
        give(Place::Attribute(slot.attribute), Domain::of(value));
        slot.key.value().into_iter().for_each(|key| give(Place::Keys(slot.attribute), Domain::of(key)));
    }
    give(Place::Attribute(AttributeId::LOCATION), Domain::concepts());
    give(Place::Attribute(AttributeId::GESTURE), Domain::of(Value::Text(TextId::NONE)));
    give(Place::Keys(AttributeId::CONTAINS), Domain::concepts());
    for truth in [false, true] {
        give(Place::Attribute(AttributeId::CONTAINS), Domain::of(Value::Boolean(truth)));
    }
    given.into_iter().for_each(|(place, domain)| add(place, Source::Given(domain), Type::Any, 1.0));
    for activity in model.activities.values() {
        if let ActivityKind::Gesture { gesture } = &activity.kind {
            add(Place::Attribute(AttributeId::GESTURE), Source::Expr(None, gesture), Type::Any, 1.0);
        }
    }

    let mut performers = FxHashMap::<_, usize>::default();
    for cast in Cast::all(model) {
        cast.frames.iter().for_each(|&frame| *performers.entry(frame).or_default() += cast.members.len() + 1);
    }
    let stated = model.templates.values().flat_map(|it| it.beliefs.iter().chain(&it.facts));
    let concluded = model.frames.iter().flat_map(|(key, frame)| {
        frame.concludes().map(move |conclude| (Some(key), &conclude.target, &conclude.value))
    });
    for (frame, target, value) in stated.map(|(target, value)| (None, target, value)).chain(concluded) {
        let is_named = matches!(target.subject, Expr::Current | Expr::Value(_));
        let writers = frame.and_then(|frame| performers.get(&frame)).map_or(1, |&count| count);
        let slots = writers as f64 * if is_named { 1.0 } else { model.concepts.len() as f64 };
        for of_type in model.attribute(target.attribute).stored_types() {
            add(Place::Attribute(target.attribute), Source::Expr(frame, value), of_type, slots);
        }
        let keys = match (&target.key, value) {
            (KeyRef::Is(key), _) => Source::Expr(frame, key),
            (KeyRef::Whole, Expr::Slot(map)) => Source::Place(Place::Keys(map.attribute)),
            _ => continue,
        };
        add(Place::Keys(target.attribute), keys, Type::Any, slots);
    }

    for (key, frame) in &model.frames {
        let slots = performers.get(&key).map_or(1.0, |&count| count as f64);
        for (variable, binding) in frame.guard.iter().flat_map(Condition::bindings) {
            let source = match binding {
                Binding::Equal(value) => Source::Expr(Some(key), value),
                Binding::Key(slot) => Source::Place(Place::Keys(slot.attribute)),
            };
            add(Place::Variable(key, variable as u32), source, frame.variables[variable].of_type, slots);
        }
        for (variable, index) in frame.variables.iter().zip(0..) {
            if variable.of_type.is_concept() || variable.of_type == Type::Any {
                add(Place::Variable(key, index), Source::Given(Domain::concepts()), Type::Any, 1.0);
            }
        }
        for call in frame.calls() {
            let parameters = &model.activities[call.activity].parameters;
            for ((argument, parameter), index) in call.arguments.iter().zip(parameters).zip(0..) {
                add(
                    Place::Parameter(call.activity, index),
                    Source::Expr(Some(key), argument),
                    parameter.of_type,
                    slots,
                );
            }
        }
    }
    flows
}

/// The most by which the two ends of a random duration may differ.
pub fn widest_spread(model: &Model, values: &Values) -> f64 {
    let calls = model.frames.iter().flat_map(|(key, frame)| frame.calls().map(move |call| (key, call)));
    let spreads = calls.filter_map(|(frame, call)| {
        let (activity, of) = (&model.activities[call.activity], |field| values.of(frame, call.given(field)));
        let (least, most) =
            (of(&activity.min_duration).numbers()?.least, of(&activity.max_duration).numbers()?.most);
        of(&activity.random).contains(Value::Boolean(true)).then_some(most - least.max(0.0))
    });
    spreads.fold(0.0, f64::max)
}
