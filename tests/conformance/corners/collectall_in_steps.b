// Collected numbers go in ascending order, several variables give every combination, and the first value sets the duration.
// holds: eventually (finished and time = 2 and A believes (A.digits = 257) and A believes (A.pairs = 6))
agent A {
  attributes: public map m; public map k; public int digits; public int pairs;
  initial_beliefs:
    (current.m(1) = 7); (current.m(2) = 2); (current.m(3) = 5); (current.k(1) = 1); (current.k(2) = 2);
    (current.digits = 0); (current.pairs = 0);
  activities: primitive_activity work(int d) { max_duration: d; }
  workframes:
    workframe main {
      variables: collectall(int) i; collectall(int) v; collectall(int) j;
      when((current.m(i) = v) and known(current.k(j)))
      do {
        work(v);
        conclude((current.digits = current.digits * 10 + v));
        conclude((current.pairs = current.pairs + 1 + 0 * v * j));
      }
    }
}
