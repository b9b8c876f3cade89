//! The end of the clock is no error of the model.

use brahms_model::ir::{LONGEST_DURATION, Order, Time};
use brahms_model::load::model_from_text;
use brahms_semantics::{Enumerator, LONGEST_RUN, Position, Program, Stepped, System};

#[test]
fn the_literal_scheduler_goes_on_with_the_clock_stopped() {
    let text = "agent Sleeper { activities: primitive_activity nap() { max_duration: 1000000000000; }
        workframes: workframe doze { repeat: true; do { nap(); } } }";
    let program = Program::new(model_from_text(text).unwrap());
    let mut system = System::from_snapshot(&program, System::new(&program).snapshot(), LONGEST_RUN - 5);
    let mut position = Position::think(&system);
    while system.finished_activities() < 3 {
        let stepped = position.step(&mut system, Order::Any, Time::MAX, &mut Enumerator::default(), None);
        if let Stepped::Waited(seconds) = stepped.unwrap() {
            assert_eq!((seconds, system.clock()), (LONGEST_DURATION, LONGEST_RUN));
        }
    }
}
