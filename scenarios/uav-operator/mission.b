// A drone surveys three waypoints for an operator: every model file in this folder.
import *;
