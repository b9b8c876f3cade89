// The first design: a robot that turns back on its partner's cancel says nothing.
import carrier;

agent Left memberof Carrier {
  location: LeftCharger;
  initial_beliefs: (current.partner = Right); (current.charger = LeftCharger);
}

agent Right memberof Carrier {
  location: RightCharger;
  initial_beliefs: (current.partner = Left); (current.charger = RightCharger);
}
