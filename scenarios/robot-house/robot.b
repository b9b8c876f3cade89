// The Care-O-bot: its flags, and what its body can do. The behaviours are in the groups it joins.

agent Robot memberof Alerts, MedicineRound, Errands, Companionship, MenuAnswers { location: Charger; }

group CareOBot memberof SensorReader {
  attributes:
    public boolean free; // no behaviour is under way, and no menu is open
    public symbol light; public symbol tray; public boolean trayEmpty;
    public Menu menu;
    public boolean gotoKitchen; public boolean gotoSofa; public boolean gotoTable;
    public boolean gotoCharger; public boolean waitHere; public boolean watchTV;
  initial_beliefs:
    (current.free = true); (Campanile_Clock.time = 43200); (Person.answer = unknown);
    (current.light = white); (current.tray = lowered); (current.trayEmpty = true);
    (current.gotoKitchen = false); (current.gotoSofa = false); (current.gotoTable = false);
    (current.gotoCharger = false); (current.waitHere = false); (current.watchTV = false);
    (Person.guiGoToKitchen = false); (Person.guiGoToSofa = false); (current.menu = unknown);
  initial_facts: // else "not yet written" and "false" would be different states
    (current.free = true); (current.menu = unknown); (current.gotoTable = false);
    (current.gotoCharger = false); (current.waitHere = false); (current.watchTV = false);
  activities:
    primitive_activity pause(int seconds) { max_duration: seconds; }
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
    // The robot stays busy after this, until a frame of MenuAnswers frees it.
    composite_activity showMenu(Menu shown) {
      activities: communicate display() { with: Person; about: send(current.menu); }
      workframes: workframe wf_show { do { conclude((current.menu = shown)); display(); } }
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
