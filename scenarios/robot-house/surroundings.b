// The clock, the passing of the afternoon, and the house's sensors.

agent Campanile_Clock {
  attributes: public int time; // seconds since midnight, at the last chime
  initial_beliefs: (current.time = 43200);
  activities:
    primitive_activity tick() { max_duration: 900; }
    communicate chime() { with: Robot; about: send(current.time); }
  workframes:
    workframe wf_chimeTheQuarter {
      repeat: true;
      when(knownval(current.time < 18 * 3600))
      do { tick(); conclude((current.time = current.time + 900)); chime(); }
    }
}

// It paces the person's decisions, so that walking and answering do not delay the next one.
agent TheEnvironment {
  attributes: public int elapsed;
  initial_beliefs: (current.elapsed = 0); (Person.interval = 600); (Person.mind = restless);
  activities:
    communicate stir() { with: Person; about: send(Person.mind); }
    primitive_activity pass(int seconds) { max_duration: seconds; }
  workframes:
    workframe wf_passTheAfternoon {
      repeat: true;
      when(knownval(current.elapsed < 6 * 3600))
      do {
        stir();
        pass(Person.interval);
        conclude((current.elapsed = current.elapsed + Person.interval));
      }
    }
}

// Those who keep a reading of each sensor.
group SensorReader {
  initial_beliefs:
    (RobotHouse.sofaOccupied = false); (RobotHouse.televisionWatts = 0);
    (RobotHouse.bellRang = false); (RobotHouse.bellRangAt = 0);
    (RobotHouse.fridgeOpen = false); (RobotHouse.fridgeOpenedAt = 0);
}

agent RobotHouse memberof SensorReader {
  attributes:
    public boolean sofaOccupied; public boolean reportedOccupied;
    public int televisionWatts; public int reportedWatts;
    public boolean bellRang; public int bellRangAt;
    public boolean fridgeOpen; public int fridgeOpenedAt;
  initial_beliefs: (current.reportedOccupied = false); (current.reportedWatts = 0);
  activities:
    communicate reportSofa() { with: Robot; about: send(current.sofaOccupied); }
    communicate reportTelevision() { with: Robot; about: send(current.televisionWatts); }
  workframes:
    workframe wf_reportSofa {
      repeat: true; priority: 2;
      when(knownval(current.sofaOccupied != current.reportedOccupied))
      do { reportSofa(); conclude((current.reportedOccupied = current.sofaOccupied)); }
    }
    workframe wf_reportTelevision {
      repeat: true; priority: 1;
      when(knownval(current.televisionWatts != current.reportedWatts))
      do { reportTelevision(); conclude((current.reportedWatts = current.televisionWatts)); }
    }
}
