// The fix: a robot that turns back on its partner's cancel sends cancel too.
import carrier;

group AnsweringCarrier memberof Carrier {
  workframes:
    workframe wf_turnBack {
      repeat: true; priority: 2;
      when(knownval(current.recalled = true))
      do {
        conclude((current.mode = return));
        conclude((current.partnerReady = false), fc:0);
        conclude((current.recalled = false), fc:0);
        conclude((current.word = cancel), fc:0);
        sayCancel(current.partner);
      }
    }
}

agent Left memberof AnsweringCarrier {
  location: LeftCharger;
  initial_beliefs: (current.partner = Right); (current.charger = LeftCharger);
}

agent Right memberof AnsweringCarrier {
  location: RightCharger;
  initial_beliefs: (current.partner = Left); (current.charger = RightCharger);
}
