// A performer that deletes itself ends there, with no work under way.
// holds: eventually (finished and time = 1 and A idle and not fact (A.n))
// holds: deadlock free
agent A {
  attributes: public int n;
  activities:
    primitive_activity work() { max_duration: 1; }
    composite_activity nest() { workframes: workframe inner { do { work(); delete current; work(); } } }
  workframes: workframe w { do { conclude((current.n = 1)); nest(); conclude((current.n = 2)); } }
}
