// A definition in a descendant hides its ancestor's, even one that is fewer steps away.
// holds: eventually (finished and fact (A.who = 2))
// holds: always A believes (A.start = 2)
group Root { attributes: public int who; public int start; initial_beliefs: (current.start = 1); workframes: workframe w { do { conclude((current.who = 1)); } } }
group Special memberof Root { initial_beliefs: (current.start = 2); workframes: workframe w { do { conclude((current.who = 2)); } } }
group Between memberof Special {}
agent A memberof Root, Between {}
