// Watching television together. The robot offers once each time that the person sits down.

group Companionship memberof CareOBot {
  attributes: public boolean offeredTV;
  initial_beliefs: (current.offeredTV = false);
  activities: primitive_activity offerToWatch() { max_duration: 3; }
  workframes:
    workframe wf_continueWatchTV {
      repeat: true; priority: 35;
      when(knownval(current.free = true) and knownval(current.watchTV = true)
        and knownval(RobotHouse.televisionWatts > 10))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(Television);
        showMenu(WatchingMenu);
      }
    }
    workframe wf_watchTV {
      repeat: true; priority: 30;
      when(knownval(current.free = true) and knownval(current.offeredTV = false)
        and knownval(RobotHouse.sofaOccupied = true) and knownval(RobotHouse.televisionWatts > 10))
      do {
        conclude((current.free = false));
        lowerTray();
        driveTo(Sofa);
        offerToWatch();
        conclude((current.offeredTV = true), fc:0);
        conclude((current.watchTV = false));
        showMenu(OfferMenu);
      }
    }
  thoughtframes:
    thoughtframe tf_sittingOver {
      repeat: true;
      when(knownval(RobotHouse.sofaOccupied = false) and knownval(current.offeredTV = true))
      do { conclude((current.offeredTV = false)); }
    }
}
