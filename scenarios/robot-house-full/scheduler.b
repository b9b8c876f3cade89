// When each behaviour wants to run, and at what priority. These thoughtframes keep the highest
// priority that wants to run in `top`, and its behaviour in `chosen`. A tie is a free choice.

group Scheduler memberof CareOBot {
  attributes: public int top; public symbol chosen;
  initial_beliefs: (current.top = 0); (current.chosen = none);
  thoughtframes:
    thoughtframe tf_behaviourEnded {
      repeat: true; priority: 100;
      when(knownval(current.chosen = none) and knownval(current.top > 0))
      do { conclude((current.top = 0)); }
    }
    thoughtframe tf_medicineReset {
      repeat: true; priority: 90;
      when(knownval(current.top < 90) and knownval(FiveOClock.state != elapsed)
        and knownval(current.medicineDue = false))
      do { conclude((current.top = 90)); conclude((current.chosen = medicineReset)); }
    }
    thoughtframe tf_checkBell {
      repeat: true; priority: 80;
      when(knownval(current.top < 80) and knownval(BellTimer.state = set)
        and knownval(current.answerBell = false))
      do { conclude((current.top = 80)); conclude((current.chosen = checkBell)); }
    }
    thoughtframe tf_uncheckBell {
      repeat: true; priority: 80;
      when(knownval(current.top < 80) and knownval(current.answerBell = true)
        and knownval(AnswerBellTimer.state = elapsed))
      do { conclude((current.top = 80)); conclude((current.chosen = uncheckBell)); }
    }
    thoughtframe tf_remindFridgeDoor {
      repeat: true; priority: 80;
      when(knownval(current.top < 80) and knownval(current.fridgeAlerted = true)
        and knownval(FridgeAlertTimer.state = elapsed))
      do { conclude((current.top = 80)); conclude((current.chosen = remindFridgeDoor)); }
    }
    thoughtframe tf_answerDoorBell {
      repeat: true; priority: 70;
      when(knownval(current.top < 70) and knownval(current.answerBell = true))
      do { conclude((current.top = 70)); conclude((current.chosen = answerDoorBell)); }
    }
    thoughtframe tf_alertFridgeDoor {
      repeat: true; priority: 60;
      when(knownval(current.top < 60) and knownval(FridgeOpenTimer.state = elapsed)
        and knownval(current.fridgeAlerted = false))
      do { conclude((current.top = 60)); conclude((current.chosen = alertFridgeDoor)); }
    }
    thoughtframe tf_medicine {
      repeat: true; priority: 50;
      when(knownval(current.top < 50) and knownval(FiveOClock.state = elapsed)
        and knownval(current.medicineDue = true))
      do { conclude((current.top = 50)); conclude((current.chosen = medicine)); }
    }
    thoughtframe tf_medicineRemind {
      repeat: true; priority: 50;
      when(knownval(current.top < 50) and knownval(current.medicineReminder = true)
        and knownval(ReminderTimer.state = elapsed))
      do { conclude((current.top = 50)); conclude((current.chosen = medicineRemind)); }
    }
    thoughtframe tf_goToKitchen {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.gotoKitchen = true))
      do { conclude((current.top = 40)); conclude((current.chosen = goToKitchen)); }
    }
    thoughtframe tf_goToSofa {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.gotoSofa = true))
      do { conclude((current.top = 40)); conclude((current.chosen = goToSofa)); }
    }
    thoughtframe tf_goToTable {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.gotoTable = true))
      do { conclude((current.top = 40)); conclude((current.chosen = goToTable)); }
    }
    thoughtframe tf_returnHome {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.gotoCharger = true))
      do { conclude((current.top = 40)); conclude((current.chosen = returnHome)); }
    }
    thoughtframe tf_kitchenAwait {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.waitAtKitchen = true)
        and knownval(current.location = KitchenEntrance))
      do { conclude((current.top = 40)); conclude((current.chosen = kitchenAwait)); }
    }
    thoughtframe tf_sofaAwait {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.waitAtSofa = true)
        and knownval(current.location = Sofa))
      do { conclude((current.top = 40)); conclude((current.chosen = sofaAwait)); }
    }
    thoughtframe tf_tableAwait {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.waitAtTable = true)
        and knownval(current.location = Table))
      do { conclude((current.top = 40)); conclude((current.chosen = tableAwait)); }
    }
    thoughtframe tf_waitHere {
      repeat: true; priority: 40;
      when(knownval(current.top < 40) and knownval(current.waitHere = true))
      do { conclude((current.top = 40)); conclude((current.chosen = waitHere)); }
    }
    thoughtframe tf_continueWatchTV {
      repeat: true; priority: 35;
      when(knownval(current.top < 35) and knownval(current.watchTV = true)
        and knownval(RobotHouse.televisionWatts > 10))
      do { conclude((current.top = 35)); conclude((current.chosen = continueWatchTV)); }
    }
    thoughtframe tf_watchTV {
      repeat: true; priority: 30;
      when(knownval(current.top < 30) and knownval(TelevisionTimer.state = elapsed)
        and knownval(RobotHouse.sofaOccupied = true) and knownval(RobotHouse.televisionWatts > 10))
      do { conclude((current.top = 30)); conclude((current.chosen = watchTV)); }
    }
}
