// Each condition gives one variable its values, and needs the other's.
// holds: eventually A believes (A.found = 12)
// holds: always not A believes (A.found = 32)
agent A {
  attributes: public map left; public map right; public int found;
  initial_beliefs: (current.left(1) = 3); (current.left(3) = 3); (current.right(2) = 2);
  thoughtframes:
    thoughtframe pair {
      variables: foreach(int) j; foreach(int) k;
      when(knownval(current.left(j) = k + 1) and knownval(current.right(k) = j + 1))
      do { conclude((current.found = 10 * j + k)); }
    }
}
