// The behaviours that cannot be interrupted. Workframes of one priority never suspend each other.

group UrgentBehaviours memberof Scheduler, Screen {
  workframes:
    workframe wf_medicineReset {
      repeat: true;
      when(knownval(current.chosen = medicineReset) and knownval(current.menu = unknown))
      do {
        conclude((current.medicineDue = true));
        conclude((current.medicineReminder = false));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_checkBell {
      repeat: true;
      when(knownval(current.chosen = checkBell) and knownval(current.menu = unknown))
      do {
        conclude((current.answerBell = true));
        conclude((AnswerBellTimer.state = set));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_uncheckBell {
      repeat: true;
      when(knownval(current.chosen = uncheckBell) and knownval(current.menu = unknown))
      do {
        conclude((current.answerBell = false));
        conclude((AnswerBellTimer.state = off));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_remindFridgeDoor {
      repeat: true;
      when(knownval(current.chosen = remindFridgeDoor) and knownval(current.menu = unknown))
      do {
        conclude((current.fridgeAlerted = false));
        conclude((FridgeAlertTimer.state = off));
        conclude((current.chosen = none), fc:0);
      }
    }
    workframe wf_answerDoorBell {
      repeat: true;
      when(knownval(current.chosen = answerDoorBell) and knownval(current.menu = unknown))
      do { announceBell(); pause(5); conclude((current.chosen = none), fc:0); }
    }
    workframe wf_alertFridgeDoor {
      repeat: true;
      when(knownval(current.chosen = alertFridgeDoor) and knownval(current.menu = unknown))
      do {
        driveTo(LivingRoom);
        warnOfFridge();
        conclude((current.gotoCharger = false));
        conclude((current.gotoTable = false));
        conclude((current.gotoSofa = false), fc:0);
        ask(FridgeMenu);
        conclude((current.fridgeAlerted = true));
        conclude((FridgeAlertTimer.state = set));
        conclude((current.chosen = none), fc:0);
      }
    }
}
