// What follows an activity of no length comes when the one before it ends, and no sooner.
// options: --zones --hulls
// fails: always (time = 20 -> fact (A.done = true))

agent A {
  attributes: public int d; public int e; public boolean done;
  initial_beliefs: (current.d = 50); (current.e = 0);
  activities: primitive_activity one(int n) { max_duration: n; } primitive_activity two(int n) { max_duration: n; }
  workframes: workframe w { variables: foreach(int) x;
    when (knownval(current.e = x) and knownval(x < 8))
    do { one(current.d); two(x); conclude((current.done = true)); conclude((current.d = 0)); conclude((current.e = x + 7)); } }
}
