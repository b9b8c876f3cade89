// The Care-O-bot: its flags, and what its body can do.

group CareOBot {
  location: Charger;
  attributes:
    public symbol light; public symbol tray; public boolean trayEmpty;
    public boolean gotoKitchen; public boolean gotoSofa; public boolean gotoTable;
    public boolean gotoCharger; public boolean waitHere; public boolean watchTV;
    public boolean waitAtKitchen; public boolean waitAtSofa; public boolean waitAtTable;
    public boolean medicineDue; public boolean medicineReminder;
    public boolean answerBell; public boolean fridgeAlerted;
    public boolean hasOffered; public boolean hasAnnouncedMedicine; // only properties read these
  initial_beliefs:
    (current.light = white); (current.tray = lowered); (current.trayEmpty = true);
    (current.gotoKitchen = false); (current.gotoSofa = false); (current.gotoTable = false);
    (current.gotoCharger = false); (current.waitHere = false); (current.watchTV = false);
    (current.waitAtKitchen = false); (current.waitAtSofa = false); (current.waitAtTable = false);
    (current.medicineDue = true); (current.medicineReminder = false);
    (current.answerBell = false); (current.fridgeAlerted = false);
    (Person.guiGoToKitchen = false); (Person.guiGoToSofa = false);
    (RobotHouse.sofaOccupied = false); (RobotHouse.televisionWatts = 0);
    (FiveOClock.state = set); (TelevisionTimer.state = elapsed);
    (FridgeOpenTimer.state = off); (FridgeAlertTimer.state = off); (AnswerBellTimer.state = off);
  initial_facts: // else "not yet written" and "false" would be different states
    (current.answerBell = false); (current.fridgeAlerted = false);
    (RobotHouse.sofaOccupied = false); (RobotHouse.televisionWatts = 0);
  activities:
    primitive_activity pause(int seconds) { max_duration: seconds; }
    primitive_activity announceBell() { max_duration: 3; }
    primitive_activity warnOfFridge() { max_duration: 3; }
    primitive_activity announceMedicine() { max_duration: 3; }
    primitive_activity remindMedicine() { max_duration: 3; }
    primitive_activity offerToWatch() { max_duration: 3; }
    composite_activity driveTo(Place place) {
      activities: move drive(Place goal) { location: goal; }
      workframes:
        workframe wf_drive {
          do { conclude((current.light = yellow)); drive(place); conclude((current.light = white)); }
        }
    }
    composite_activity lowerTray() {
      workframes:
        workframe wf_lower {
          when(knownval(current.tray = raised) and knownval(current.trayEmpty = true))
          do { pause(3); conclude((current.tray = lowered)); }
        }
    }
    composite_activity raiseTray() {
      workframes:
        workframe wf_raise {
          when(knownval(current.tray = lowered))
          do { pause(3); conclude((current.tray = raised)); }
        }
    }
  thoughtframes:
    thoughtframe tf_askedToKitchen {
      repeat: true;
      when(knownval(Person.guiGoToKitchen = true))
      do { conclude((current.gotoKitchen = true)); conclude((Person.guiGoToKitchen = false)); }
    }
    thoughtframe tf_askedToSofa {
      repeat: true;
      when(knownval(Person.guiGoToSofa = true))
      do { conclude((current.gotoSofa = true)); conclude((Person.guiGoToSofa = false)); }
    }
}
