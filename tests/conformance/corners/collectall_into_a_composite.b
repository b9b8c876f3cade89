// Passing several collected values to a composite is a run-time error.
// problem: error
agent A {
  attributes: public map m;
  initial_beliefs: (current.m(1) = 1); (current.m(2) = 1);
  activities: composite_activity nest(int k) {}
  workframes: workframe w { variables: collectall(int) k; when(known(current.m(k))) do { nest(k); } }
}
