// A created performer takes its first turn in the next think round, in time to notice a fact that lasts only that long.
// holds: eventually (time = 1 and fact (Flag.seen = true))
// holds: race free
object Flag instanceof BaseClass { attributes: public boolean up; public boolean seen; }
group Guard {
  activities: primitive_activity work() { max_duration: 5; }
  workframes:
    workframe watch {
      detectables: detectable d { detect((Flag.up = true)) then complete; }
      do { work(); conclude((Flag.seen = true)); }
    }
}
agent A {
  activities: create_agent hire() { max_duration: 1; memberof: Guard; } primitive_activity pause() {}
  workframes: workframe w { do { hire(); conclude((Flag.up = true)); pause(); conclude((Flag.up = false)); } }
}
