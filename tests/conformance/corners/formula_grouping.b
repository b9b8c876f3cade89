// until and unless group to the right, and a prefix binds tighter than they do.
// holds: time = 0 until false until time = 1
// fails: (time = 0 until false) until time = 1
// holds: not time = 1 until time = 1
// holds: false -> false -> false
// holds: always time < 9 and time = 0
// holds: time = 0 unless false unless time = 1
agent A { activities: primitive_activity work() { max_duration: 2; } workframes: workframe w { do { work(); } } }
