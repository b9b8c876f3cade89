// A detectable that holds for some member of a type stops holding when that member is deleted.
// holds: deadlock free
// holds: eventually (finished and time = 6)
class Gate { attributes: public boolean shut; }
object Door instanceof Gate { initial_facts: (current.shut = true); }
agent B { activities: primitive_activity work() { max_duration: 2; } workframes: workframe w { do { work(); delete Door; } } }
agent A {
  activities: primitive_activity work() { max_duration: 4; }
  workframes: workframe w { detectables: detectable d { detect((<Gate>.shut = true)) then impasse; } do { work(); } }
}
