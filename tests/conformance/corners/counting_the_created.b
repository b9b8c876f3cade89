// Quantifiers and counts take in each member as it is created, with its beliefs and its work.
// holds: count (w in Workers: true) = 1 and eventually always count (w in Workers: true) = 3
// holds: always count (w in Workers: w does dig) <= 2
// fails: always count (w in Workers: w does dig) < 2
// holds: always (forall w in Workers: finished -> w idle and w believes (current.done = true))
// holds: always (forall w in Workers: time = 7 and settled -> not w does dig)
// holds: exists w in Workers: eventually (w does dig and time > 5)
// holds: eventually (exists one in Workers: exists other in Workers: one does dig and other does dig and fact (one != other))
// fails: forall one in Workers: forall other in Workers: always (one does dig and other does dig -> fact (one = other))
// holds: always count (b in Bosses: b does hire) <= 1
group Workers {
  attributes: public boolean done; public int left;
  initial_beliefs: (current.left = 1);
  activities: primitive_activity dig() { max_duration: 2; }
  workframes: workframe work { do { dig(); conclude((current.done = true)); conclude((current.left = 0)); } }
}
group Bosses {
  activities: create_agent hire() { max_duration: 5; quantity: 2; memberof: Workers; }
  workframes: workframe grow { do { hire(); } }
}
agent First memberof Workers {}
agent Boss memberof Bosses {}
