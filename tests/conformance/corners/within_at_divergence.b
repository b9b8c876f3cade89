// A deadline is missed by a run that diverges first, and the clock stands still there.
// problem: divergence
// fails: within 10 (time = 5)
// fails: eventually time = 5
// holds: always time <= 2
// holds: eventually always not settled
// value infinity: min time from (time = 1) to (time = 5)
// value infinity: min expected time until (time = 5)
// value 0: max probability (within 10 (time = 5))
// value 1: min probability (always time <= 2)
// holds: deadlock free
// fails: terminates
// holds: deterministic
agent A {
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes:
    workframe first { priority: 1; do { work(2); } }
    workframe spin { repeat: true; do { work(0); } }
}
