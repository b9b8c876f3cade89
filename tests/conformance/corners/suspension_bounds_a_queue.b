// A suspended activity takes its whole time, which is what keeps this queue short.
// holds: always eventually Maker does build

agent Maker { attributes: public int made; public boolean ringing;
 initial_beliefs: (current.ringing = false); (current.made = 0);
 activities: primitive_activity build() { max_duration: 60; }
  primitive_activity answer() { max_duration: 1; }
  communicate hand() { with: Packer; about: send(current.made); }
 workframes:
  workframe work { repeat: true; priority: 1; do { build(); conclude((current.made = 1), fc: 0); hand(); } }
  workframe phone { repeat: true; priority: 2; when(knownval(current.ringing = true)) do { answer(); conclude((current.ringing = false), fc: 0); } } }
agent Caller { initial_beliefs: (Maker.ringing = true);
 activities: primitive_activity pause() { random: true; min_duration: 20; max_duration: 30; }
  communicate ring() { with: Maker; about: send(Maker.ringing); }
 workframes: workframe call { repeat: true; do { pause(); ring(); } } }
agent Packer { attributes: public int queue;
 initial_beliefs: (current.queue = 0); (Maker.made = 0);
 activities: primitive_activity pack() { max_duration: 50; }
 workframes: workframe packing { repeat: true; when(knownval(current.queue > 0)) do { pack(); conclude((current.queue = current.queue - 1), fc: 0); } }
 thoughtframes: thoughtframe take { repeat: true; when(knownval(Maker.made = 1)) do { conclude((Maker.made = 0)); conclude((current.queue = current.queue + 1)); } } }
