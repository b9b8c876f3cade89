// A performer that waits inside a composite is not idle, and the run ends there in a deadlock.
// holds: eventually (finished and time = 0 and not A idle and A does linger and A does w)
// fails: deadlock free
agent A {
  activities: composite_activity linger() { end_condition: detectable; }
  workframes: workframe w { do { linger(); } }
}
