// A performer that is deleted in the round in which it falls due may or may not have finished.
// holds: possible (fact (A.mark = true))
// holds: possible (finished and not fact (A.mark))
// fails: race free
// fails: deterministic
// holds: deadlock free
// holds: eventually (finished and time = 3 and B idle and fact (A.friend = B) and not fact (A likes B))
agent A {
  attributes: public boolean mark; public Agent friend;
  relations: public Agent likes;
  initial_facts: (current.friend = B); (current likes B);
  activities: primitive_activity work() { max_duration: 3; }
  workframes: workframe w { do { work(); delete B; } }
}
agent B {
  activities: primitive_activity work() { max_duration: 3; }
  workframes: workframe w { do { work(); conclude((A.mark = true)); work(); } }
}
