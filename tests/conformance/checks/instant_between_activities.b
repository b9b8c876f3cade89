// The moment between two activities is not settled, though nothing else happens in it.
// options: --zones --hulls
// fails: always (time = 50 -> settled)

agent A {
  activities: primitive_activity one() { random: true; min_duration: 40; max_duration: 60; }
    primitive_activity two() { max_duration: 100; }
  workframes: workframe w { do { one(); two(); } }
}
