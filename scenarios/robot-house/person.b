// The resident: one decision at each interval, and an answer to every menu.

agent Person memberof MenuReader {
  location: LivingRoom;
  attributes:
    public int interval; // seconds between decisions; TheEnvironment keeps the pace
    public symbol mind;
    public boolean guiGoToKitchen;
    public boolean guiGoToSofa;
    public Answer answer;
    public int waitsInARow;
  initial_beliefs:
    (current.mind = content); (current.waitsInARow = 0); (Robot.menu = unknown);
    (current.answer = unknown); (RobotHouse.sofaOccupied = false); (RobotHouse.televisionWatts = 0);
    (current.guiGoToKitchen = true); (current.guiGoToSofa = true); // what the two buttons say
  activities:
    move walk(Place place) { location: place; }
    primitive_activity readMenu() { max_duration: 5; }
    communicate tellHouse() {
      with: RobotHouse;
      about: send(RobotHouse.sofaOccupied), send(RobotHouse.televisionWatts);
    }
    communicate pressKitchen() { max_duration: 2; with: Robot; about: send(current.guiGoToKitchen); }
    communicate pressSofa() { max_duration: 2; with: Robot; about: send(current.guiGoToSofa); }
    communicate pressAnswer() { with: Robot; about: send(current.answer); }
    composite_activity leaveSofa() {
      workframes:
        workframe wf_getUp {
          when(knownval(current.location = Sofa))
          do {
            conclude((RobotHouse.sofaOccupied = false));
            conclude((RobotHouse.televisionWatts = 0));
            tellHouse();
          }
        }
    }
  workframes:
    // Deciding. Each frame passes on to the next, unless its second conclude comes off.
    workframe wf_considerTelevision {
      repeat: true; priority: 5;
      when(knownval(current.mind = restless))
      do {
        conclude((current.mind = notTelevision), fc:0);
        conclude((current.mind = watchTelevision), bc:25, fc:0);
      }
    }
    workframe wf_considerLivingRoom {
      repeat: true; priority: 4;
      when(knownval(current.mind = notTelevision))
      do {
        conclude((current.mind = notLivingRoom), fc:0);
        conclude((current.mind = visitLivingRoom), bc:20, fc:0);
      }
    }
    workframe wf_considerKitchen {
      repeat: true; priority: 3;
      when(knownval(current.mind = notLivingRoom))
      do {
        conclude((current.mind = notKitchen), fc:0);
        conclude((current.mind = visitKitchen), bc:25, fc:0);
      }
    }
    workframe wf_considerRobotToKitchen {
      repeat: true; priority: 2;
      when(knownval(current.mind = notKitchen))
      do {
        conclude((current.mind = notRobotToKitchen), fc:0);
        conclude((current.mind = robotToKitchen), bc:40, fc:0);
      }
    }
    workframe wf_considerRobotToSofa {
      repeat: true; priority: 1;
      when(knownval(current.mind = notRobotToKitchen))
      do {
        conclude((current.mind = content), fc:0);
        conclude((current.mind = robotToSofa), bc:50, fc:0);
      }
    }

    // Acting.
    workframe wf_watchTelevision {
      repeat: true; priority: 10;
      when(knownval(current.mind = watchTelevision))
      do {
        conclude((current.mind = content), fc:0);
        walk(Sofa);
        conclude((RobotHouse.sofaOccupied = true));
        conclude((RobotHouse.televisionWatts = 80));
        tellHouse();
      }
    }
    workframe wf_visitLivingRoom {
      repeat: true; priority: 10;
      when(knownval(current.mind = visitLivingRoom))
      do { conclude((current.mind = content), fc:0); leaveSofa(); walk(LivingRoom); }
    }
    workframe wf_visitKitchen {
      repeat: true; priority: 10;
      when(knownval(current.mind = visitKitchen))
      do { conclude((current.mind = content), fc:0); leaveSofa(); walk(Kitchen); }
    }
    workframe wf_sendRobotToKitchen {
      repeat: true; priority: 10;
      when(knownval(current.mind = robotToKitchen))
      do { conclude((current.mind = content), fc:0); pressKitchen(); }
    }
    workframe wf_sendRobotToSofa {
      repeat: true; priority: 10;
      when(knownval(current.mind = robotToSofa))
      do { conclude((current.mind = content), fc:0); pressSofa(); }
    }

    // Answering. The tie between these two frames, and the forone, are free choices.
    workframe wf_answer {
      repeat: true; priority: 20;
      variables: forone(Answer) choice;
      when(knownval(Robot.menu offers choice) and knownval(choice != Wait))
      do {
        readMenu();
        conclude((Robot.menu = unknown));
        conclude((current.answer = choice), fc:0);
        conclude((current.waitsInARow = 0));
        pressAnswer();
        conclude((current.answer = unknown), fc:0);
      }
    }
    workframe wf_answerWait {
      repeat: true; priority: 20;
      when(knownval(Robot.menu offers Wait) and knownval(current.waitsInARow < 2))
      do {
        readMenu();
        conclude((Robot.menu = unknown));
        conclude((current.answer = Wait), fc:0);
        conclude((current.waitsInARow = current.waitsInARow + 1));
        pressAnswer();
        conclude((current.answer = unknown), fc:0);
      }
    }
}
