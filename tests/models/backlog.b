// Each minute an order may come in, and one may be served.
object Desk instanceof BaseClass {
  attributes: public int backlog; public int minutes; public boolean swamped;
  initial_facts: (current.backlog = 0); (current.minutes = 30);
  activities: primitive_activity wait() { max_duration: 60; }
  workframes:
    workframe swamp { priority: 3; when(knownval(current.backlog >= 12)) do { conclude((current.swamped = true)); } }
    workframe floor { repeat: true; priority: 2; when(knownval(current.backlog < 0)) do { conclude((current.backlog = 0)); } }
    workframe minute {
      repeat: true; priority: 1;
      when(knownval(current.minutes > 0))
      do {
        conclude((current.backlog = current.backlog - 1), fc: 65);
        conclude((current.backlog = current.backlog + 1), fc: 25);
        wait();
        conclude((current.minutes = current.minutes - 1));
      }
    }
}
