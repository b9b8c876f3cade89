// The doorbell and the fridge. Nobody rings or opens it on this afternoon, so none of these starts.

group Alerts memberof CareOBot {
  attributes:
    public boolean answerBell; public int answerBellSince;
    public boolean fridgeAlerted; public int fridgeAlertedSince;
  initial_beliefs:
    (current.answerBell = false); (current.answerBellSince = 0);
    (current.fridgeAlerted = false); (current.fridgeAlertedSince = 0);
  activities:
    primitive_activity announceBell() { max_duration: 3; }
    primitive_activity warnOfFridge() { max_duration: 3; }
  workframes:
    workframe wf_checkBell {
      repeat: true; priority: 80;
      when(knownval(current.free = true) and knownval(current.answerBell = false)
        and knownval(RobotHouse.bellRang = true)
        and knownval(Campanile_Clock.time < RobotHouse.bellRangAt + 10))
      do {
        conclude((current.answerBell = true));
        conclude((current.answerBellSince = Campanile_Clock.time));
      }
    }
    workframe wf_uncheckBell {
      repeat: true; priority: 80;
      when(knownval(current.free = true) and knownval(current.answerBell = true)
        and knownval(Campanile_Clock.time >= current.answerBellSince + 10))
      do {
        conclude((current.answerBell = false));
      }
    }
    workframe wf_remindFridgeDoor {
      repeat: true; priority: 80;
      when(knownval(current.free = true) and knownval(current.fridgeAlerted = true)
        and knownval(Campanile_Clock.time >= current.fridgeAlertedSince + 300))
      do {
        conclude((current.fridgeAlerted = false));
      }
    }
    workframe wf_answerDoorBell {
      repeat: true; priority: 70;
      when(knownval(current.free = true) and knownval(current.answerBell = true))
      do {
        conclude((current.free = false));
        announceBell();
        pause(5);
        conclude((current.free = true));
      }
    }
    workframe wf_alertFridgeDoor {
      repeat: true; priority: 60;
      when(knownval(current.free = true) and knownval(current.fridgeAlerted = false)
        and knownval(RobotHouse.fridgeOpen = true)
        and knownval(Campanile_Clock.time >= RobotHouse.fridgeOpenedAt + 30))
      do {
        conclude((current.free = false));
        driveTo(LivingRoom);
        warnOfFridge();
        conclude((current.gotoCharger = false));
        conclude((current.gotoTable = false));
        conclude((current.gotoSofa = false), fc:0);
        showMenu(FridgeMenu);
        conclude((current.fridgeAlerted = true));
        conclude((current.fridgeAlertedSince = Campanile_Clock.time));
      }
    }
}
