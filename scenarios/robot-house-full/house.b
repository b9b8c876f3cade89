// All that the two rule sets share.
import geography;
import menus;
import timers;
import surroundings;
import person;
import body;
import screen;
import scheduler;
import urgent;
import everyday;
