// A route is a duration too, though each of its paths is within the limit.
// holds: possible (fact (Pilgrim.location = Inn))
// inconclusive: eventually fact (Pilgrim.location = Shrine)
// problem: error

area Home instanceof Building {}
area Inn instanceof Building {}
area Shrine instanceof Building {}
path Road { area1: Home; area2: Inn; distance: 1000000000000; }
path Lane { area1: Home; area2: Shrine; distance: 1; }
agent Pilgrim {
  location: Home;
  activities: move walk(Building goal) { location: goal; }
  workframes: workframe travel { do { walk(Inn); walk(Shrine); } }
}
