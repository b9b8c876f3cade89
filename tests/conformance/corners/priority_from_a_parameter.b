// A priority that comes from an argument is fixed when the instance starts, and follows the beliefs until then.
// holds: eventually (settled and time = 3 and A does urgent)
// holds: eventually (settled and time = 6 and A does urgent)
// holds: eventually (finished and time = 15)
agent Boss {
  attributes: public int level;
  activities: communicate tell(int d) { max_duration: d; with: A; about: send(current.level); }
  workframes: workframe w { do { conclude((current.level = 9)); tell(3); conclude((current.level = 0)); tell(1); } }
}
agent A {
  initial_beliefs: (Boss.level = 1);
  activities: primitive_activity work(int p, int d) { priority: p; max_duration: d; }
  workframes:
    workframe routine { do { work(5, 10); } }
    workframe urgent { do { work(Boss.level, 5); } }
}
