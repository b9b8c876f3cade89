// The opponent. Its only free choice is the road in wf_command.

agent Operator memberof MapReader {
  attributes:
    public int fatigue;  // 0 fresh, 1 tired; a number, because the odds are computed from it
    public int workload; // 0 low, 1 high
    public int odds;     // the percentage for the draw in hand
    public symbol reply; // good, poor, carryOn or goTo
    public Place heading;
  initial_beliefs:
    (current.fatigue = 0); (current.workload = 0); (current.odds = 0); (current.heading = unknown);
  activities:
    primitive_activity studyImage() { max_duration: 10; }
    communicate radio() { with: Drone; about: send(current.reply), send(current.heading); }
    // It forgets the exchange, so that the past does not multiply the situations.
    composite_activity answer() {
      workframes:
        workframe wf_answer {
          do {
            conclude((Drone.phase = unknown), fc:0);
            conclude((Drone.location = unknown), fc:0);
            conclude((current.workload = 0), fc:0);
            conclude((current.odds = 0), fc:0);
            radio();
            conclude((current.reply = unknown), fc:0);
            conclude((current.heading = unknown), fc:0);
          }
        }
    }
  workframes:
    workframe wf_judgeImage {
      repeat: true;
      when(knownval(Drone.phase = verdict))
      do {
        studyImage();
        conclude((current.workload = 1), bc:30, fc:0);
        conclude((current.odds = 90 - 20 * current.fatigue - 20 * current.workload), fc:0);
        conclude((current.reply = poor), fc:0);
        conclude((current.reply = good), bc:current.odds, fc:0);
        conclude((current.fatigue = 1), bc:30, fc:0);
        answer();
      }
    }
    // At a checkpoint the operator may take over, more often when tired.
    workframe wf_considerCommand {
      repeat: true;
      when(knownval(Drone.phase = orders))
      do {
        conclude((Drone.phase = leaving), fc:0);
        conclude((current.odds = 10 + 20 * current.fatigue), fc:0);
        conclude((current.reply = carryOn), fc:0);
        conclude((current.reply = goTo), bc:current.odds, fc:0);
      }
    }
    workframe wf_letItBe {
      repeat: true;
      when(knownval(current.reply = carryOn))
      do { answer(); }
    }
    workframe wf_command {
      repeat: true;
      variables: forone(Place) here; forone(Place) next;
      when(knownval(current.reply = goTo) and knownval(Drone.location = here)
        and knownval(here road next))
      do { conclude((current.heading = next), fc:0); answer(); }
    }
}
