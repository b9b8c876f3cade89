// What both robots do. Their modes are approach, ready, transport, return and charge.
import site;

group Carrier {
  attributes:
    public Carrier partner; public Building charger;
    public int slowest; // the longest that an approach can take, in seconds
    public symbol mode;
    public symbol battery; // good, weak or flat
    public symbol word;    // the message being sent: ready or cancel
    public boolean partnerReady;
    public boolean recalled; // the partner cancelled while this robot was at the box
  initial_beliefs:
    (current.slowest = 40); (current.mode = approach); (current.battery = good);
    (current.partnerReady = false); (current.recalled = false); (Box.delivered = false);
  initial_facts: (current.mode = approach); (Box.delivered = false);
  activities:
    move driveToBox(int longest) {
      location: Store; random: true; min_duration: 10; max_duration: longest;
    }
    move carryToGoal() { location: Goal; max_duration: 20; }
    move driveHome(Building home) { location: home; max_duration: 10; }
    primitive_activity runDown() { max_duration: 5; }
    primitive_activity recharge() { max_duration: 20; }
    communicate sayReady(Carrier other) { max_duration: 2; with: other; about: send(current.word); }
    communicate sayCancel(Carrier other) { max_duration: 2; with: other; about: send(current.word); }
  workframes:
    workframe wf_approach {
      repeat: true; priority: 4;
      when(knownval(current.mode = approach))
      do {
        driveToBox(current.slowest);
        conclude((current.battery = weak), bc:4, fc:0);
        conclude((current.mode = ready));
        conclude((current.word = ready), fc:0);
        sayReady(current.partner);
      }
    }
    workframe wf_giveUp {
      repeat: true; priority: 3;
      when(knownval(current.battery = flat) and knownval(current.mode != return)
        and knownval(current.mode != charge))
      do {
        conclude((current.mode = return));
        conclude((current.partnerReady = false), fc:0);
        conclude((current.recalled = false), fc:0);
        conclude((current.word = cancel), fc:0);
        sayCancel(current.partner);
      }
    }
    workframe wf_turnBack {
      repeat: true; priority: 2;
      when(knownval(current.recalled = true))
      do {
        conclude((current.mode = return));
        conclude((current.partnerReady = false), fc:0);
        conclude((current.recalled = false), fc:0);
      }
    }
    workframe wf_lift {
      repeat: true; priority: 1;
      when(knownval(current.mode = ready) and knownval(current.partnerReady = true))
      do { conclude((current.mode = transport)); }
    }
    // A weak battery lasts five seconds at the box, waiting or carrying.
    workframe wf_weaken {
      repeat: true;
      detectables: detectable cancelled { detect((current.recalled = true)) then abort; }
      when(knownval(current.battery = weak) and knownval(current.mode != return)
        and knownval(current.mode != charge))
      do { runDown(); conclude((current.battery = flat), fc:0); }
    }
    workframe wf_carry {
      repeat: true;
      detectables: detectable cancelled { detect((current.recalled = true)) then abort; }
      when(knownval(current.mode = transport) and knownval(current.battery = good))
      do { carryToGoal(); conclude((Box.delivered = true)); conclude((current.mode = return)); }
    }
    workframe wf_return {
      repeat: true;
      when(knownval(current.mode = return))
      do { driveHome(current.charger); conclude((current.mode = charge)); }
    }
    workframe wf_charge {
      repeat: true;
      detectables: detectable jobDone { detect((Box.delivered = true)) then abort; }
      when(knownval(current.mode = charge) and knownval(Box.delivered = false))
      do { recharge(); conclude((current.battery = good), fc:0); conclude((current.mode = approach)); }
    }
  thoughtframes:
    thoughtframe tf_hearReady {
      repeat: true;
      variables: forone(Carrier) other;
      when(knownval(current.partner = other) and knownval(other.word = ready))
      do { conclude((current.partnerReady = true)); conclude((other.word = unknown)); }
    }
    thoughtframe tf_hearCancelAtBox {
      repeat: true; priority: 1;
      variables: forone(Carrier) other;
      when(knownval(current.partner = other) and knownval(other.word = cancel)
        and knownval(current.mode != approach) and knownval(current.mode != return)
        and knownval(current.mode != charge))
      do { conclude((current.recalled = true)); }
    }
    thoughtframe tf_hearCancel {
      repeat: true;
      variables: forone(Carrier) other;
      when(knownval(current.partner = other) and knownval(other.word = cancel))
      do { conclude((current.partnerReady = false)); conclude((other.word = unknown)); }
    }
}
