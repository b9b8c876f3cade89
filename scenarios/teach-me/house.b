// The Robot House from 13:59 to 14:03, cut down to what can compete with a taught rule.

areadef Place { }
area Charger instanceof Place { }
area KitchenEntrance instanceof Place { }
area Sofa instanceof Place { }

path chargerToKitchen { area1: Charger; area2: KitchenEntrance; distance: 6; }
path chargerToSofa { area1: Charger; area2: Sofa; distance: 9; }
path kitchenToSofa { area1: KitchenEntrance; area2: Sofa; distance: 7; }

agent Campanile_Clock {
  attributes: public int minute; // since midnight
  initial_beliefs: (current.minute = 839);
  activities:
    primitive_activity tick() { max_duration: 60; }
    communicate chime() { with: Robot; about: send(current.minute); }
  workframes:
    workframe wf_chimeTheMinute {
      repeat: true;
      when(knownval(current.minute < 14 * 60 + 3))
      do { tick(); conclude((current.minute = current.minute + 1)); chime(); }
    }
}

// At some moment up to 14:01, the person sends the robot to the kitchen.
agent Person {
  location: Sofa;
  attributes: public boolean guiGoToKitchen;
  initial_beliefs: (current.guiGoToKitchen = true);
  activities:
    primitive_activity read() { random: true; min_duration: 1; max_duration: 120; }
    communicate pressKitchen() { with: Robot; about: send(current.guiGoToKitchen); }
  workframes: workframe wf_sendRobotToKitchen { do { read(); pressKitchen(); } }
}

// One behaviour runs at a time, so every guard asks that the robot is free.
group CareOBot {
  location: Charger;
  attributes: public boolean free; public boolean trayEmpty;
  initial_beliefs: (current.free = true); (current.trayEmpty = true);
  activities: move driveTo(Place place) { location: place; }
  workframes:
    workframe wf_goToKitchen {
      repeat: true; priority: 40;
      when(knownval(current.free = true) and knownval(Person.guiGoToKitchen = true))
      do {
        conclude((current.free = false));
        driveTo(KitchenEntrance);
        conclude((Person.guiGoToKitchen = false), fc:0);
        conclude((current.free = true));
      }
    }
}
