// An equality binds unknown but no value of another type, and a condition waits for a later one to bind its variable.
// holds: eventually (finished and A believes (A.count = 2) and A believes (A.big = 7))
agent A {
  attributes: public map m; public int count; public int big;
  initial_beliefs: (current.m(1) = 7); (current.m(2) = "text"); (current.m(3) = unknown); (current.count = 0);
  thoughtframes:
    thoughtframe each {
      variables: foreach(int) k; foreach(int) v;
      when((current.m(k) = v))
      do { conclude((current.count = current.count + 1)); }
    }
    thoughtframe waits {
      variables: foreach(int) v;
      when((v > 5) and (v = current.m(1)))
      do { conclude((current.big = v)); }
    }
}
