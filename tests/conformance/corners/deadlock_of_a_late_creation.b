// A created performer can deadlock, however many were created before it.
// fails: deadlock free
group Idlers {}
group Guests {
  attributes: public boolean called;
  activities: composite_activity await() { end_condition: detectable; }
  workframes: workframe queue { do { await(); } }
}
agent Host {
  activities:
    create_agent hire() { max_duration: 1; memberof: Idlers; quantity: 12; }
    create_agent invite() { max_duration: 1; memberof: Guests; }
    primitive_activity rest() { max_duration: 60; }
  workframes:
    workframe work { priority: 2; do { hire(); invite(); } }
    workframe idle { priority: 1; repeat: true; do { rest(); } }
}
