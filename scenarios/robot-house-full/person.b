// The resident. Each decision is a free choice between the frames that ask for `ready`.
// After the last one the person shuts the fridge, and only answers menus, until ignoring them for good.

agent Person memberof MenuReader {
  location: LivingRoom;
  attributes:
    public int interval; public int decisions; // TheEnvironment keeps the pace
    public boolean ready; public boolean resting; public boolean ignoresMenus;
    public boolean leftFridgeOpen;
    public boolean guiGoToKitchen; public boolean guiGoToSofa; public Answer answer;
  initial_beliefs:
    (current.ready = false); (current.resting = false); (current.ignoresMenus = false);
    (current.leftFridgeOpen = false); (Robot.menu = unknown); (current.answer = unknown);
    (RobotHouse.sofaOccupied = false); (RobotHouse.televisionWatts = 0); (FridgeOpenTimer.state = off);
    (current.guiGoToKitchen = true); (current.guiGoToSofa = true); // what the two buttons say
  activities:
    move walk(Place place) { location: place; }
    communicate tripSensors() {
      with: Robot;
      about: send(RobotHouse.sofaOccupied), send(RobotHouse.televisionWatts);
    }
    communicate swingFridgeDoor() { with: Robot; about: send(FridgeOpenTimer.state); }
    communicate pressKitchen() { max_duration: 2; with: Robot; about: send(current.guiGoToKitchen); }
    communicate pressSofa() { max_duration: 2; with: Robot; about: send(current.guiGoToSofa); }
    communicate pressAnswer() { max_duration: 5; with: Robot; about: send(current.answer); }
    composite_activity leaveSofa() {
      workframes:
        workframe wf_getUp {
          when(knownval(current.location = Sofa))
          do {
            conclude((RobotHouse.sofaOccupied = false));
            conclude((RobotHouse.televisionWatts = 0));
            tripSensors();
          }
        }
    }
    composite_activity shutFridge() {
      workframes:
        workframe wf_shut {
          when(knownval(current.leftFridgeOpen = true))
          do {
            conclude((current.leftFridgeOpen = false));
            conclude((FridgeOpenTimer.state = off));
            swingFridgeDoor();
          }
        }
    }
  workframes:
    workframe wf_watchTelevision {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do {
        conclude((current.ready = false), fc:0);
        walk(Sofa);
        conclude((RobotHouse.sofaOccupied = true));
        conclude((RobotHouse.televisionWatts = 80));
        tripSensors();
      }
    }
    workframe wf_visitLivingRoom {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do { conclude((current.ready = false), fc:0); leaveSofa(); walk(LivingRoom); }
    }
    workframe wf_visitKitchen {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do { conclude((current.ready = false), fc:0); leaveSofa(); walk(Kitchen); shutFridge(); }
    }
    workframe wf_leaveFridgeOpen {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false)
        and knownval(current.leftFridgeOpen = false))
      do {
        conclude((current.ready = false), fc:0);
        leaveSofa();
        walk(Kitchen);
        conclude((current.leftFridgeOpen = true));
        conclude((FridgeOpenTimer.state = set));
      }
    }
    workframe wf_sendRobotToKitchen {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do { conclude((current.ready = false), fc:0); pressKitchen(); }
    }
    workframe wf_sendRobotToSofa {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do { conclude((current.ready = false), fc:0); pressSofa(); }
    }
    workframe wf_doNothing {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = false))
      do { conclude((current.ready = false), fc:0); }
    }
    workframe wf_answer {
      repeat: true;
      variables: forone(Answer) choice;
      when(knownval(current.ready = true) and knownval(Robot.menu offers choice))
      do {
        conclude((current.ready = false), fc:0);
        conclude((current.answer = choice), fc:0);
        pressAnswer();
        conclude((Robot.menu = unknown), fc:0);
        conclude((current.answer = unknown), fc:0);
      }
    }

    workframe wf_lastVisitToKitchen {
      priority: 1;
      when(knownval(current.resting = true) and knownval(current.leftFridgeOpen = true))
      do { leaveSofa(); walk(Kitchen); shutFridge(); }
    }
    workframe wf_rest {
      repeat: true;
      when(knownval(current.ready = true) and knownval(current.resting = true)
        and knownval(Robot.menu = unknown))
      do { conclude((current.ready = false), fc:0); }
    }
    workframe wf_ignoreMenus {
      when(knownval(current.ready = true) and knownval(current.resting = true))
      do { conclude((current.ready = false), fc:0); conclude((current.ignoresMenus = true)); }
    }
}
