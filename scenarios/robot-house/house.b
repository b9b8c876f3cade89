// An afternoon in the Robot House: every model file in this folder.
import *;
