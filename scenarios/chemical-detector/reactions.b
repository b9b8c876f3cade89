// A specification: a reaction to each command. It can fall silent only while no command is waiting.

agent Cycle {
  attributes: public symbol command;
  activities: primitive_activity pause() { max_duration: 1; }
  workframes:
    workframe idle { repeat: true; do { pause(); } }
    workframe sayResume { repeat: true; do { pause(); conclude((current.command = Resume)); } }
    workframe sayTurn { repeat: true; do { pause(); conclude((current.command = Turn)); } }
    workframe sayStop { do { pause(); conclude((current.command = Stop)); } }
    workframe resume {
      repeat: true; priority: 2; when(knownval(current.command = Resume)) do { conclude((current.command = unknown)); }
    }
    workframe turn {
      repeat: true; priority: 2; when(knownval(current.command = Turn)) do { conclude((current.command = unknown)); }
    }
    workframe stop {
      priority: 2; when(knownval(current.command = Stop)) do { conclude((current.command = unknown)); pause(); }
    }
}
