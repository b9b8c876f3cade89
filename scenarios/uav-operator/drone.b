// The controller. Its only free choice is the road in wf_chooseRoad.

agent Drone memberof MapReader {
  location: Base;
  attributes:
    public symbol phase; // arrived, leaving, or what it has asked for: verdict, orders
    public int waypointsLeft;
  initial_beliefs:
    (current.phase = leaving); (current.waypointsLeft = 3);
    (Bridge.toSurvey = true); (Depot.toSurvey = true); (Mast.toSurvey = true);
  activities:
    move fly(Place place) { location: place; }
    primitive_activity makePass() { max_duration: 20; }
    communicate askOperator() { with: Operator; about: send(current.phase), send(current.location); }
  workframes:
    workframe wf_photograph {
      repeat: true; priority: 2;
      variables: forone(Place) here;
      when(knownval(current.phase = arrived) and knownval(current.location = here)
        and knownval(here.toSurvey = true))
      do { conclude((current.phase = verdict), fc:0); makePass(); askOperator(); }
    }
    workframe wf_checkIn {
      repeat: true; priority: 1;
      variables: forone(Place) here;
      when(knownval(current.phase = arrived) and knownval(current.waypointsLeft > 0)
        and knownval(current.location = here) and knownval(here.checkpoint = true))
      do { conclude((current.phase = orders), fc:0); askOperator(); }
    }
    workframe wf_moveOn {
      repeat: true;
      when(knownval(current.phase = arrived) and knownval(current.waypointsLeft > 0))
      do { conclude((current.phase = leaving), fc:0); }
    }
    workframe wf_chooseRoad {
      repeat: true;
      variables: forone(Place) here; forone(Place) next;
      when(knownval(current.phase = leaving) and knownval(current.location = here)
        and knownval(here road next))
      do { fly(next); conclude((current.phase = arrived), fc:0); }
    }
    workframe wf_obey {
      repeat: true;
      when(knownval(Operator.reply = goTo))
      do {
        fly(Operator.heading);
        conclude((Operator.reply = unknown), fc:0);
        conclude((Operator.heading = unknown), fc:0);
        conclude((current.phase = arrived), fc:0);
      }
    }
  thoughtframes:
    thoughtframe tf_goodImage {
      repeat: true;
      variables: forone(Place) here;
      when(knownval(Operator.reply = good) and knownval(current.location = here))
      do {
        conclude((here.toSurvey = false));
        conclude((current.waypointsLeft = current.waypointsLeft - 1));
        conclude((Operator.reply = unknown));
        conclude((current.phase = arrived));
      }
    }
    thoughtframe tf_poorImage {
      repeat: true;
      when(knownval(Operator.reply = poor))
      do { conclude((Operator.reply = unknown)); conclude((current.phase = arrived)); }
    }
    thoughtframe tf_carryOn {
      repeat: true;
      when(knownval(Operator.reply = carryOn))
      do { conclude((Operator.reply = unknown)); conclude((current.phase = leaving)); }
    }
}
